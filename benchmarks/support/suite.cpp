#include "benchmarks/support/suite.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include "aperture/core/error.hpp"
#include "examples/support/device.hpp"

namespace benchmarks {
namespace {

using aperture::detail::message;

bool failed = false;

}  // namespace

void add(const std::string& name, processor needs, benchmark::TimeUnit unit,
         const std::function<void(benchmark::State&)>& body) {
  static const bool has_gpu = !support::why_no_gpu();
  if (needs == processor::gpu && !has_gpu) return;
  const auto guarded = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (const not_applicable& reason) {
      state.SkipWithError(message("skipped: ", reason.what()).c_str());
    } catch (const aperture::memory_error& reason) {
      state.SkipWithError(message("skipped: ", reason.what()).c_str());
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

timing median_time(const std::function<double()>& sample, double least_seconds) {
  constexpr double too_slow_to_feel_cold = 0.2;
  std::vector<double> seconds{sample()};
  if (seconds[0] < too_slow_to_feel_cold) seconds.clear();
  double total = seconds.empty() ? 0 : seconds[0];
  while (seconds.size() < (total < 1 ? 5U : 3U) || total < least_seconds) total += seconds.emplace_back(sample());
  std::ranges::sort(seconds);
  const double median = seconds[seconds.size() / 2];
  return {median, (seconds[seconds.size() * 3 / 4] - seconds[seconds.size() / 4]) / median};
}

double report_median(benchmark::State& state, const std::function<double()>& sample, int calls, double least_seconds) {
  const timing median = median_time(sample, least_seconds);
  while (state.KeepRunning()) state.SetIterationTime(median.seconds / calls);
  state.counters["spread"] = median.spread;
  return median.seconds / calls;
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
