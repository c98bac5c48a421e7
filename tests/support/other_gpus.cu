// With APERTURE_SHARED_KIB set, the GPU seems to have only that much shared memory, as an older or smaller one has.
// The library asks CUDA for no more than it is told of, so a kernel that needed more would fail to launch.
#include <algorithm>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names, for --wrap
extern "C" cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);

extern "C" cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t status = __real_cudaDeviceGetAttribute(value, attribute, device);
  const char* kibibytes = std::getenv("APERTURE_SHARED_KIB");
  if (kibibytes != nullptr && (attribute == cudaDevAttrMaxSharedMemoryPerMultiprocessor ||
                               attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin))
    *value = std::min(*value, 1024 * static_cast<int>(std::strtol(kibibytes, nullptr, 10)));
  return status;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
