#include "examples/support/device.hpp"
#include "examples/support/text.hpp"

#include <iostream>

#include "aperture/core/cpu.hpp"

namespace support {

#if !APERTURE_HAS_CUDA
std::optional<std::string> why_no_gpu() { return "this program was built without CUDA"; }
#endif

device choose_device(const std::string& wanted, [[maybe_unused]] int number) {
  if (wanted != "cpu") {
#if APERTURE_HAS_CUDA
    select_gpu(number);
#endif
    const std::optional<std::string> obstacle = why_no_gpu();
#if APERTURE_HAS_CUDA
    if (!obstacle) return current_gpu();
#endif
    require(wanted != "gpu", "--device gpu: ", obstacle.value_or(""));
    std::cout << "Running on the CPU: " << obstacle.value_or("") << ".\n";
  }
  const int threads = aperture::cpu{}.thread_count();
  return {false, message("the CPU (", threads, threads == 1 ? " thread)" : " threads)")};
}

}  // namespace support
