// Timing by CUDA events.
#pragma once

#include "aperture/core/gpu.cuh"
#include "benchmarks/support/suite.hpp"

namespace benchmarks {

/// The stream that all timed work is on. Unlike the default one, it can be captured.
inline cudaStream_t timed_stream() { return cudaStreamPerThread; }

/// Reports and returns the median time of `enqueue()`, which stands for `calls` calls.
inline double time_on_gpu(benchmark::State& state, const std::function<void()>& enqueue, int calls = 1) {
  using aperture::detail::check;
  const auto make_event = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "create an event");
    return aperture::detail::cuda_owner<cudaEvent_t, cudaEventDestroy>(event);
  };
  const auto start = make_event();
  const auto stop = make_event();
  const auto sample = [&] {
    check(cudaEventRecord(start.get(), timed_stream()), "record an event");
    enqueue();
    check(cudaEventRecord(stop.get(), timed_stream()), "record an event");
    check(cudaEventSynchronize(stop.get()), "wait for an event");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "read a time");
    return milliseconds / 1e3;
  };
  return report_median(state, sample, calls);
}

/// The same for `enqueue(0)` to `enqueue(calls - 1)`, recorded once and replayed. That leaves the host's time out.
inline double time_as_graph(benchmark::State& state, int calls, const std::function<void(int)>& enqueue) {
  using aperture::detail::check;
  check(cudaStreamBeginCapture(timed_stream(), cudaStreamCaptureModeRelaxed), "begin a capture");
  for (int call = 0; call < calls; ++call) enqueue(call);
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(timed_stream(), &graph), "end a capture");
  const aperture::detail::cuda_owner<cudaGraph_t, cudaGraphDestroy> recorded(graph);
  cudaGraphExec_t runnable = nullptr;
  check(cudaGraphInstantiate(&runnable, graph), "instantiate a graph");
  const aperture::detail::cuda_owner<cudaGraphExec_t, cudaGraphExecDestroy> owner(runnable);
  return time_on_gpu(state, [&] { check(cudaGraphLaunch(runnable, timed_stream()), "launch a graph"); }, calls);
}

}  // namespace benchmarks
