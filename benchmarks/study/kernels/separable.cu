// A wide Gaussian as one pass along the rows and one down the columns, with an image of sums between them.
#include "benchmarks/study/gaussian_taps.cuh"
#include "benchmarks/study/plain_kernel.hpp"

namespace {

using namespace benchmarks::study;

template <bool Down, class In, class Out>
__global__ void one_axis(const In* input, Out* output, int width, int height) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || y >= height) return;
  int sum = 0;
  for (int d = -reach; d <= reach; ++d) {
    const int place = Down ? min(max(y + d, 0), height - 1) * width + x : y * width + min(max(x + d, 0), width - 1);
    sum += taps[reach + d] * input[place];
  }
  output[y * width + x] = static_cast<Out>(Down ? (sum + 32768) >> 16 : sum);
}

void launch(const std::uint8_t* input, std::uint8_t* output, int width, int height) {
  const dim3 blocks((width + 31) / 32, (height + 7) / 8);
  std::uint16_t* sums = nullptr;
  if (cudaMallocAsync(&sums, sizeof *sums * width * height, cudaStreamPerThread) != cudaSuccess) return;
  one_axis<false><<<blocks, dim3(32, 8)>>>(input, sums, width, height);
  one_axis<true><<<blocks, dim3(32, 8)>>>(sums, output, width, height);
  cudaFreeAsync(sums, cudaStreamPerThread);
}

const bool entered = enter("sigma5/u8", launch);

}  // namespace
