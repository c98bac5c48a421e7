// Turns CUDA's status codes into exceptions, and its handles into owners.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <type_traits>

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

}  // namespace aperture::detail
