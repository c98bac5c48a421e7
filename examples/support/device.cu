#include "aperture/core/gpu.cuh"
#include "examples/support/device.hpp"
#include "examples/support/text.hpp"

namespace support {

std::optional<std::string> why_no_gpu() { return aperture::why_no_gpu(); }

/// A failure here is one that `why_no_gpu` explains.
void select_gpu(int number) {
  if (int count = 0; cudaGetDeviceCount(&count) == cudaSuccess && count > 0) cudaSetDevice(number % count);
  cudaGetLastError();
}

device current_gpu() {
  int number = 0;
  int count = 0;
  cudaDeviceProp properties{};
  std::size_t free = 0;
  std::size_t total = 0;
  for (const cudaError_t status : {cudaGetDevice(&number), cudaGetDeviceCount(&count),
                                   cudaGetDeviceProperties(&properties, number), cudaMemGetInfo(&free, &total)})
    require<aperture::device_error>(status == cudaSuccess,
                                    "CUDA cannot describe the device: ", cudaGetErrorString(status));
  return {true, properties.name, static_cast<double>(free), count};
}

}  // namespace support
