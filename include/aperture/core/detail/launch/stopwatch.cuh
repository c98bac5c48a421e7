// Times a stream's work by CUDA events.
#pragma once

#include "aperture/core/detail/launch/runtime.cuh"

namespace aperture::detail {

class stopwatch {
 public:
  explicit stopwatch(cudaStream_t stream) : stream_(stream) {}

  /// The seconds that the work of `enqueue()` takes. It waits for that work.
  template <class Enqueue>
  double time(Enqueue&& enqueue) const {
    check(cudaEventRecord(start_.get(), stream_), "record an event");
    enqueue();
    check(cudaEventRecord(stop_.get(), stream_), "record an event");
    check(cudaEventSynchronize(stop_.get()), "wait for an event");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "read a time");
    return milliseconds / 1e3;
  }

 private:
  using timed_event = cuda_owner<cudaEvent_t, cudaEventDestroy>;

  static timed_event make_event() {
    cudaEvent_t handle = nullptr;
    check(cudaEventCreate(&handle), "create an event");
    return timed_event(handle);
  }

  cudaStream_t stream_;
  timed_event start_ = make_event();
  timed_event stop_ = make_event();
};

}  // namespace aperture::detail
