// CUDA's runtime in C++: status codes become exceptions, and handles get owners.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <type_traits>
#include <utility>

#include "aperture/core/error.hpp"

namespace aperture::detail {

template <class... Parts>
void check(cudaError_t status, const Parts&... action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // The exception reports it; the next call must not meet it again.
  if (status == cudaErrorMemoryAllocation) throw_parts<memory_error>({"out of memory: CUDA cannot ", action...});
  throw_parts<device_error>({"CUDA cannot ", action..., ": ", cudaGetErrorString(status)});
}

template <auto Destroy>
struct cuda_deleter {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    Destroy(handle);
  }
};

template <class Handle, auto Destroy>
using cuda_owner = std::unique_ptr<std::remove_pointer_t<Handle>, cuda_deleter<Destroy>>;

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "find the current device");
  return device;
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, current_device()), "read a property of the device");
  return value;
}

/// Nothing that queued work may use is destroyed before this. The wait is for the whole device, as that of `cudaFree`
/// is, because the user may have destroyed the stream by now, or made another device current.
inline void wait_for_device(int device) noexcept {
  int current = device;
  cudaGetDevice(&current);
  if (current != device) cudaSetDevice(device);
  cudaDeviceSynchronize();
  if (current != device) cudaSetDevice(current);
}

/// Owns a handle that is a number, such as a texture object or a cuFFT plan, and waits before it destroys it.
template <class Handle, auto Destroy>
class device_handle {
 public:
  device_handle() = default;
  device_handle(Handle handle, int device) : handle_(handle), device_(device) {}
  device_handle(device_handle&& other) noexcept : handle_(other.handle_), device_(std::exchange(other.device_, -1)) {}
  device_handle& operator=(device_handle other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(device_, other.device_);
    return *this;
  }
  ~device_handle() {
    if (device_ < 0) return;
    wait_for_device(device_);
    Destroy(handle_);
  }

  explicit operator bool() const { return device_ >= 0; }
  [[nodiscard]] Handle get() const { return handle_; }

 private:
  Handle handle_{};
  int device_ = -1;
};

/// The stream of an executor of any tuning. What stream 0 means is chosen when a unit is compiled, so here it gets the
/// name that means the same to cuFFT and to every other unit.
struct stream_ref {
  template <class Gpu>
  __attribute__((always_inline)) stream_ref(const Gpu& where) : stream(where.stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
    if (stream == nullptr) stream = cudaStreamPerThread;
#else
    if (stream == nullptr) stream = cudaStreamLegacy;
#endif
  }
  cudaStream_t stream;
};

}  // namespace aperture::detail
