// What every benchmark does: it registers, checks its result, and then reports the median of repeated timings.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <stdexcept>
#include <string>

namespace benchmarks {

enum class processor : unsigned char { cpu, gpu };

/// Says why a row cannot run here.
struct not_applicable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Adds a row. It is skipped if it throws `not_applicable` or runs out of memory, and any other exception fails it and
/// the run. A row for the GPU is left out where there is none.
void add(const std::string& name, processor needs, benchmark::TimeUnit unit,
         const std::function<void(benchmark::State&)>& body);

/// Reports the error as the counter `error_db`, and throws unless it is under `limit_db`.
void require_error_under(benchmark::State& state, double error_db, double limit_db);

inline constexpr double usual_seconds = 0.1;

struct timing {
  double seconds;
  double spread;  // the interquartile range over the median
};

/// Calls `sample`, which returns seconds, for at least `least_seconds`: at least 5 times, or 3 if those have taken a
/// second. The first call only warms up, unless it is slow.
timing median_time(const std::function<double()>& sample, double least_seconds = usual_seconds);

/// Returns the median for each of a sample's `calls`, and reports it as the row's time, with the counter `spread`.
double report_median(benchmark::State& state, const std::function<double()>& sample, int calls = 1,
                     double least_seconds = usual_seconds);

/// The same for work on the CPU, by the wall clock.
double time_on_cpu(benchmark::State& state, const std::function<void()>& work, int calls = 1);

bool any_failed();

}  // namespace benchmarks
