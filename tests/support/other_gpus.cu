// With APERTURE_SHARED_KIB set, the GPU seems to have only that much shared memory, as an older or smaller one has.
// The library asks CUDA for no more than it is told of, so a kernel that needed more would fail to launch.
#include <algorithm>
#include <cstdlib>

#include "tests/support/other_gpus.hpp"

testing::pretence& testing::pretend() {
  thread_local pretence& state = *new pretence;  // Plans in static storage outlive a thread's own objects.
  return state;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names, for --wrap
extern "C" {

cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t status = __real_cudaDeviceGetAttribute(value, attribute, device);
  const char* kibibytes = std::getenv("APERTURE_SHARED_KIB");
  if (kibibytes != nullptr && (attribute == cudaDevAttrMaxSharedMemoryPerMultiprocessor ||
                               attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin))
    *value = std::min(*value, 1024 * static_cast<int>(std::strtol(kibibytes, nullptr, 10)));
  if (attribute == cudaDevAttrMemoryPoolsSupported && testing::pretend().no_memory_pools) *value = 0;
  return status;
}

cudaError_t __real_cudaGetDevice(int* device);
cudaError_t __wrap_cudaGetDevice(int* device) {
  const cudaError_t status = __real_cudaGetDevice(device);
  if (testing::pretend().second_device_is_current) *device = 1;
  return status;
}

cudaError_t __wrap_cudaSetDevice(int device) {
  testing::pretend().second_device_is_current = device == 1;
  return cudaSuccess;
}

cudaError_t __real_cudaDeviceSynchronize();
cudaError_t __wrap_cudaDeviceSynchronize() {
  testing::pretend().waited_for.push_back(testing::pretend().second_device_is_current ? 1 : 0);
  return __real_cudaDeviceSynchronize();
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
