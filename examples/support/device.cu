#include "aperture/core/gpu.cuh"
#include "examples/support/device.hpp"

namespace support {

std::optional<std::string> why_no_gpu() { return aperture::why_no_gpu(); }

/// A failure here is one that `why_no_gpu` explains.
void select_gpu(int number) {
  if (int count = 0; cudaGetDeviceCount(&count) == cudaSuccess && count > 0) cudaSetDevice(number % count);
  cudaGetLastError();
}

device current_gpu() {
  cudaDeviceProp properties{};
  aperture::detail::check(cudaGetDeviceProperties(&properties, aperture::detail::current_device()), "name the device");
  std::size_t free = 0;
  std::size_t total = 0;
  aperture::detail::check(cudaMemGetInfo(&free, &total), "measure the device's memory");
  int count = 0;
  aperture::detail::check(cudaGetDeviceCount(&count), "count the devices");
  return {true, properties.name, static_cast<double>(free), count};
}

}  // namespace support
