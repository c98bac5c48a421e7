// The textbook's pixels on the GPU: a thread for each, or all of them on one thread.
#include "benchmarks/study/plain_kernel.hpp"
#include "benchmarks/study/textbook.hpp"
#include "benchmarks/support/gpu_timer.cuh"

namespace benchmarks::study {
namespace {

template <class Textbook>
__global__ void on_one_thread(Textbook pixel) {
  for (int y = 0; y < pixel.height; ++y) {
    for (int x = 0; x < pixel.width; ++x) pixel(x, y);
  }
}

template <class Textbook>
__global__ void on_a_grid(Textbook pixel) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x < pixel.width && y < pixel.height) pixel(x, y);
}

template <class Textbook, class Pixel = std::remove_pointer_t<decltype(Textbook::output)>>
void launch(const Pixel* input, Pixel* output, int width, int height) {
  const dim3 blocks((width + 31) / 32, (height + 7) / 8);
  on_a_grid<<<blocks, dim3(32, 8), 0, timed_stream()>>>(Textbook{{input, output, width, height}});
}

void launch_one_thread(const void* input, void* output, int width, int height) {
  on_one_thread<<<1, 1, 0, timed_stream()>>>(
      textbook_sobel{{static_cast<const std::uint8_t*>(input), static_cast<std::uint8_t*>(output), width, height}});
}

const bool entered = enter("sobel/u8", &launch<textbook_sobel>, "textbook") &&
                     enter("resize/u8", &launch<textbook_resize>, "textbook") &&
                     enter("fftshift/c64", &launch<textbook_shift>, "textbook") &&
                     enter({"sobel/u8", "one_thread", __FILE__, 1, launch_one_thread, {}, true});

}  // namespace
}  // namespace benchmarks::study
