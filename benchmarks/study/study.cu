#include "benchmarks/study/study.cuh"

#include <cstdlib>

#include "benchmarks/support/rows.hpp"

// The toolkit's header for these two is an optional package, but they are part of the runtime.
extern "C" cudaError_t cudaProfilerStart();  // NOLINT(readability-identifier-naming)
extern "C" cudaError_t cudaProfilerStop();   // NOLINT(readability-identifier-naming)

namespace benchmarks {
namespace study {

__global__ void row_begins() {}

void show_to_profiler(const std::function<void()>& call) {
  if (std::getenv("APERTURE_PROFILE") == nullptr) return;
  ap::detail::check(cudaProfilerStart(), "start the profiler");
  row_begins<<<1, 1, 0, timed_stream()>>>();
  call();
  ap::gpu{timed_stream()}.wait();
  ap::detail::check(cudaProfilerStop(), "stop the profiler");
}

kept_fixture& last_fixture() {
  static kept_fixture only;
  return only;
}

}  // namespace study

void add_study_on_gpu() {
  benchmark::AddCustomContext("CUDA", ap::detail::message(CUDART_VERSION / 1000, ".", CUDART_VERSION % 1000 / 10));
  study::add_sar_rows();
  study::add_image_rows();
}

}  // namespace benchmarks
