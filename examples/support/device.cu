#include "aperture/core/gpu.cuh"
#include "examples/support/device.hpp"

namespace support {

std::optional<std::string> why_no_gpu() { return aperture::why_no_gpu(); }

std::string gpu_name() {
  cudaDeviceProp properties{};
  aperture::detail::check(cudaGetDeviceProperties(&properties, aperture::detail::current_device()), "name the device");
  return properties.name;
}

}  // namespace support
