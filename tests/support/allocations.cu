#include <atomic>
#include <cstddef>

#include "tests/support/allocations.hpp"

namespace {

std::atomic<int> live = 0;
std::atomic<int> successes_left = -1;

/// An allocation fails by asking CUDA for more than any device has, so it leaves the state that a real failure would.
std::size_t asked(std::size_t bytes) {
  if (successes_left < 0) return bytes;
  return successes_left.fetch_sub(1) == 0 ? std::size_t{1} << 44 : bytes;
}

cudaError_t count(cudaError_t status, int change, const void* memory) {
  if (status == cudaSuccess && memory != nullptr) live += change;
  return status;
}

}  // namespace

int testing::live_allocations() { return live; }
void testing::fail_allocation_after(int successes) { successes_left = successes; }
int testing::allocations_before_failure() { return successes_left; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names, for --wrap
extern "C" {

cudaError_t __real_cudaMalloc(void** memory, std::size_t bytes);
cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  const cudaError_t status = __real_cudaMalloc(memory, asked(bytes));
  return count(status, 1, *memory);
}

cudaError_t __real_cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream);
cudaError_t __wrap_cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream) {
  const cudaError_t status = __real_cudaMallocAsync(memory, asked(bytes), stream);
  return count(status, 1, *memory);
}

cudaError_t __real_cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream);
cudaError_t __wrap_cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  const cudaError_t status = __real_cudaMallocFromPoolAsync(memory, asked(bytes), pool, stream);
  return count(status, 1, *memory);
}

cudaError_t __real_cudaFree(void* memory);
cudaError_t __wrap_cudaFree(void* memory) { return count(__real_cudaFree(memory), -1, memory); }

cudaError_t __real_cudaFreeAsync(void* memory, cudaStream_t stream);
cudaError_t __wrap_cudaFreeAsync(void* memory, cudaStream_t stream) {
  return count(__real_cudaFreeAsync(memory, stream), -1, memory);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
