"""Runs the benchmarks, and turns their results into a report."""
