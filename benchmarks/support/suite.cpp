#include "benchmarks/support/suite.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include "aperture/core/error.hpp"
#include "examples/support/device.hpp"

namespace benchmarks {
namespace {

bool failed = false;

}  // namespace

void add(const std::string& name, processor needs, benchmark::TimeUnit unit,
         const std::function<void(benchmark::State&)>& body) {
  if (needs == processor::gpu && support::why_no_gpu()) return;
  const auto guarded = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (const std::exception& failure) {
      failed = true;
      state.SkipWithError(failure.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)->Iterations(1)->UseManualTime()->Unit(unit);
}

void require_error_under(benchmark::State& state, double error_db, double limit_db) {
  aperture::detail::require(error_db < limit_db, "the error is ", error_db, " dB, but must be under ", limit_db);
  state.counters["error_db"] = error_db;
}

double report_median(benchmark::State& state, const std::function<double()>& sample, int calls) {
  sample();
  std::vector<double> seconds;
  double total = 0;
  while (seconds.size() < 5 || total < 0.1) total += seconds.emplace_back(sample());
  std::ranges::sort(seconds);
  const double median = seconds[seconds.size() / 2];
  while (state.KeepRunning()) state.SetIterationTime(median / calls);
  state.counters["spread"] = (seconds[seconds.size() * 3 / 4] - seconds[seconds.size() / 4]) / median;
  return median / calls;
}

double time_on_cpu(benchmark::State& state, const std::function<void()>& work, int calls) {
  const auto sample = [&] {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  return report_median(state, sample, calls);
}

bool any_failed() { return failed; }

}  // namespace benchmarks
