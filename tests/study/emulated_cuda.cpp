// Enough of CUDA for a kernel whose threads share nothing to run on the CPU. test_kernels.py puts it before one.
#include <vector_types.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "benchmarks/study/plain_kernel.hpp"

inline int max(int a, int b) { return std::max(a, b); }
inline int min(int a, int b) { return std::min(a, b); }

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
inline dim3 blockIdx, blockDim, threadIdx;
inline constexpr int cudaStreamPerThread = 0, cudaSuccess = 0;

template <class T>
int cudaMallocAsync(T** memory, std::size_t bytes, int /*stream*/) {
  *memory = static_cast<T*>(std::malloc(bytes));
  return cudaSuccess;
}
inline void cudaFreeAsync(void* memory, int /*stream*/) { std::free(memory); }
// NOLINTEND(readability-identifier-naming)

inline void sincospif(float x, float* sine, float* cosine) { sincosf(x * std::numbers::pi_v<float>, sine, cosine); }

template <class Thread>
void emulate(dim3 blocks, dim3 threads, const Thread& thread) {
  blockDim = threads;
  for (unsigned y = 0; y < blocks.y * threads.y; ++y) {
    for (unsigned x = 0; x < blocks.x * threads.x; ++x) {
      blockIdx = {x / threads.x, y / threads.y};
      threadIdx = {x % threads.x, y % threads.y};
      thread();
    }
  }
}

inline benchmarks::study::plain_kernel entered_kernel;

bool benchmarks::study::enter(const plain_kernel& kernel) {
  entered_kernel = kernel;
  return true;
}

extern "C" void on_images(const void* input, void* output, int width, int height) {
  entered_kernel.on_images(input, output, width, height);
}
extern "C" void on_pulses(const benchmarks::study::sar_problem* problem, void* image) {
  entered_kernel.on_pulses(*problem, image);
}
