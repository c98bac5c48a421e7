// What every benchmark does: it registers, checks its result, and then reports the median of repeated timings.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace benchmarks {

enum class processor : unsigned char { cpu, gpu };

/// Adds a row. An exception fails it, and the run. A row for the GPU is left out where there is none.
void add(const std::string& name, processor needs, benchmark::TimeUnit unit,
         const std::function<void(benchmark::State&)>& body);

/// Reports the error as the counter `error_db`, and throws unless it is under `limit_db`.
void require_error_under(benchmark::State& state, double error_db, double limit_db);

/// Calls `sample`, which returns seconds, once to warm up and then at least 5 times and for at least 0.1 s. Returns
/// the median for each of a sample's `calls`, and reports it as the row's time. The counter `spread` is the
/// interquartile range over the median.
double report_median(benchmark::State& state, const std::function<double()>& sample, int calls = 1);

/// The same for work on the CPU, by the wall clock.
double time_on_cpu(benchmark::State& state, const std::function<void()>& work, int calls = 1);

bool any_failed();

}  // namespace benchmarks
