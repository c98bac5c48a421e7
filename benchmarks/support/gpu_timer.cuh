// Timing by CUDA events.
#pragma once

#include "aperture/core/detail/launch/stopwatch.cuh"
#include "aperture/core/gpu.cuh"
#include "benchmarks/support/suite.hpp"

namespace benchmarks {

/// The stream that all timed work is on. Unlike the default one, it can be captured.
inline cudaStream_t timed_stream() { return cudaStreamPerThread; }

/// A function that gives the seconds of `enqueue()` each time.
inline std::function<double()> timed(const std::function<void()>& enqueue) {
  return
      [enqueue, watch = std::make_shared<aperture::detail::stopwatch>(timed_stream())] { return watch->time(enqueue); };
}

/// The same for `enqueue(0)` to `enqueue(calls - 1)`, recorded once and replayed. That leaves the host's time out.
inline std::function<double()> replay_of(int calls, const std::function<void(int)>& enqueue) {
  using aperture::detail::check;
  check(cudaStreamBeginCapture(timed_stream(), cudaStreamCaptureModeRelaxed), "begin a capture");
  std::exception_ptr failure;
  try {
    for (int call = 0; call < calls; ++call) enqueue(call);
  } catch (...) {
    failure = std::current_exception();  // The capture must end, or every later row would fail too.
  }
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(timed_stream(), &graph), "end a capture");
  const aperture::detail::cuda_owner<cudaGraph_t, cudaGraphDestroy> recorded(graph);
  if (failure) std::rethrow_exception(failure);
  cudaGraphExec_t runnable = nullptr;
  check(cudaGraphInstantiate(&runnable, graph), "instantiate a graph");
  return timed([owner = std::shared_ptr<CUgraphExec_st>(runnable, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(owner.get(), timed_stream()), "launch a graph");
  });
}

/// Reports and returns the median time of `enqueue()`, which stands for `calls` calls.
inline double time_on_gpu(benchmark::State& state, const std::function<void()>& enqueue, int calls = 1,
                          double least_seconds = usual_seconds) {
  return report_median(state, timed(enqueue), calls, least_seconds);
}

inline double time_as_graph(benchmark::State& state, int calls, const std::function<void(int)>& enqueue,
                            double least_seconds = usual_seconds) {
  return report_median(state, replay_of(calls, enqueue), calls, least_seconds);
}

}  // namespace benchmarks
