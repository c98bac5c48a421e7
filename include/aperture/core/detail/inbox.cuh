// The GPU's inbox. Host rows go through pinned memory and a stream of their own, so the copy engine moves them while
// the executor's stream is busy with earlier rows.
#pragma once

#include "aperture/core/detail/inbox.hpp"
#include "aperture/core/gpu.cuh"

namespace aperture::detail {

template <class T>
class inbox<T, device_memory> {
 public:
  inbox(stream_ref where, extent size) : work_{where.stream}, rows_(work_, size) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    transfers_.reset(stream);
  }

  /// The rows are consumed before this returns.
  void put(host_view<const T> rows, index_t first) {
    if (!pinned_) {
      void* memory = nullptr;
      check(cudaMallocHost(&memory, static_cast<std::size_t>(rows_.bytes())), "pin ", rows_.bytes(), " bytes");
      pinned_.reset(memory);
    }
    const auto staged = host_view<T>{static_cast<T*>(pinned_.get()), rows_.size()}.rows(first, rows.height());
    aperture::copy(cpu{}, rows, staged);
    aperture::copy(gpu{transfers_.get()}, staged, rows_.view().rows(first, rows.height()));
  }

  /// The rows are read in the order of the executor's stream.
  void put(device_view<const T> rows, index_t first) {
    aperture::copy(work_, rows, rows_.view().rows(first, rows.height()));
  }

  [[nodiscard]] device_view<const T> open() const {
    check(cudaEventRecord(arrived_.get(), transfers_.get()), "record an event");
    check(cudaStreamWaitEvent(work_.stream, arrived_.get()), "make a stream wait");
    return rows_.view();
  }
  void close() const { check(cudaEventRecord(consumed_.get(), work_.stream), "record an event"); }
  void wait() const { check(cudaEventSynchronize(consumed_.get()), "finish a block of work"); }

  [[nodiscard]] index_t bytes() const { return rows_.bytes(); }

 private:
  using event = cuda_owner<cudaEvent_t, cudaEventDestroy>;

  static event make_event() {
    cudaEvent_t handle = nullptr;
    check(cudaEventCreateWithFlags(&handle, cudaEventDisableTiming), "create an event");
    return event(handle);
  }

  gpu work_;
  cuda_owner<void*, cudaFreeHost> pinned_;
  device_image<T> rows_;  // Freed before `pinned_`, which waits for any transfer between them.
  cuda_owner<cudaStream_t, cudaStreamDestroy> transfers_;
  event arrived_ = make_event();
  event consumed_ = make_event();
};

}  // namespace aperture::detail
