// Timing by CUDA events.
#pragma once

#include "aperture/core/gpu.cuh"
#include "benchmarks/support/suite.hpp"

namespace benchmarks {

/// Reports and returns the median time of `enqueue(call)`, which uses the default stream. Each sample is `calls`
/// of them in a row, so that a short kernel is not charged for the gap before a launch.
inline double time_on_gpu(benchmark::State& state, int calls, const std::function<void(int)>& enqueue) {
  using aperture::detail::check;
  const auto make_event = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "create an event");
    return aperture::detail::cuda_owner<cudaEvent_t, cudaEventDestroy>(event);
  };
  const auto start = make_event();
  const auto stop = make_event();
  return report_median(state, [&] {
    check(cudaEventRecord(start.get()), "record an event");
    for (int call = 0; call < calls; ++call) enqueue(call);
    check(cudaEventRecord(stop.get()), "record an event");
    check(cudaEventSynchronize(stop.get()), "wait for an event");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "read a time");
    return milliseconds / 1e3 / calls;
  });
}

}  // namespace benchmarks
