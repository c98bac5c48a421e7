// A kernel to start from. Copy this file, change it, and run `benchmarks/run --kernel FILE`.
#include "benchmarks/study/plain_kernel.hpp"

namespace {

__global__ void sobel(const std::uint8_t* input, std::uint8_t* output, int width, int height) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || y >= height) return;
  const auto at = [&](int dx, int dy) -> int {  // Beyond the edge is the pixel at the edge.
    return input[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
  };
  const int along_x = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const int along_y = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  output[y * width + x] = static_cast<std::uint8_t>(min(abs(along_x) + abs(along_y), 255));
}

void launch(const std::uint8_t* input, std::uint8_t* output, int width, int height) {
  sobel<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(input, output, width, height);
}

const bool entered = benchmarks::study::enter("sobel/u8", launch);

}  // namespace
