// Streams and events of the library's own, for work that overlaps the executor's.
#pragma once

#include "aperture/core/detail/launch/runtime.cuh"

namespace aperture::detail {

using owned_stream = cuda_owner<cudaStream_t, cudaStreamDestroy>;

/// It does not wait for the default stream.
inline owned_stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return owned_stream(stream);
}

/// A point in a stream's work. Until it is first recorded, nothing waits for it.
class event {
 public:
  event() {
    cudaEvent_t handle = nullptr;
    check(cudaEventCreateWithFlags(&handle, cudaEventDisableTiming), "create an event");
    handle_.reset(handle);
  }

  void record(cudaStream_t stream) const { check(cudaEventRecord(handle_.get(), stream), "record an event"); }
  void hold_back(cudaStream_t stream) const { check(cudaStreamWaitEvent(stream, handle_.get()), "make a stream wait"); }
  void wait() const { check(cudaEventSynchronize(handle_.get()), "finish a block of work"); }

 private:
  cuda_owner<cudaEvent_t, cudaEventDestroy> handle_;
};

}  // namespace aperture::detail
