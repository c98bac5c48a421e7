// Google Benchmark's runner. The exit status is not 0 if any row gave a wrong result.
#include <iostream>

#include "aperture/core/cpu.hpp"
#include "benchmarks/support/rows.hpp"
#include "benchmarks/support/suite.hpp"
#include "examples/support/device.hpp"

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const support::device device = support::choose_device("auto");
  if (device.is_gpu) benchmark::AddCustomContext("GPU", device.name);
  benchmark::AddCustomContext("threads", std::to_string(aperture::cpu{}.thread_count()));
  benchmark::AddCustomContext("compiler", __VERSION__);

#if APERTURE_HAS_CUDA
  benchmarks::add_backprojection_on_gpu();
  benchmarks::add_filters_on_gpu();
  benchmarks::add_resampling_on_gpu();
  benchmarks::add_statistics_on_gpu();
  benchmarks::add_fourier_on_gpu();
  benchmarks::add_study_on_gpu();
#endif
  benchmarks::add_backprojection_on_cpu();
  benchmarks::add_filters_on_cpu();
  benchmarks::add_resampling_on_cpu();
  benchmarks::add_fourier_on_cpu();
  benchmarks::add_study_on_cpu();

  const std::size_t rows = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return rows == 0 || benchmarks::any_failed() ? 1 : 0;
} catch (const aperture::error& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
