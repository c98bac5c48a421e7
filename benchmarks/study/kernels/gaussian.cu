// A wide Gaussian as it is defined: each pixel sums its whole window.
#include "benchmarks/study/gaussian_taps.cuh"
#include "benchmarks/study/plain_kernel.hpp"

namespace {

using namespace benchmarks::study;

__global__ void gaussian(const std::uint8_t* input, std::uint8_t* output, int width, int height) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || y >= height) return;
  int sum = 0;
  for (int dy = -reach; dy <= reach; ++dy) {
    const int row = min(max(y + dy, 0), height - 1) * width;
    for (int dx = -reach; dx <= reach; ++dx)
      sum += taps[reach + dy] * taps[reach + dx] * input[row + min(max(x + dx, 0), width - 1)];
  }
  output[y * width + x] = static_cast<std::uint8_t>((sum + 32768) >> 16);
}

void launch(const std::uint8_t* input, std::uint8_t* output, int width, int height) {
  gaussian<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(input, output, width, height);
}

const bool entered = enter("sigma5/u8", launch);

}  // namespace
