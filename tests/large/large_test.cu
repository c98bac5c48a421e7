#include "aperture/image/statistics.cuh"
#include "aperture/sar.cuh"
#include "tests/large/many_pixels.hpp"
#include "tests/large/many_samples.hpp"

namespace {

bool large_gpu_or_skip() {
  if (!testing::gpu_or_skip()) return false;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  REQUIRE(cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess);
  return testing::memory_or_skip(static_cast<double>(free_bytes));
}

}  // namespace

TEST_CASE("more than 2^31 samples [gpu]") {
  if (large_gpu_or_skip()) testing::check_many_samples(ap::gpu{});
}

TEST_CASE("more than 2^31 pixels and 2^32 bytes [gpu]") {
  if (large_gpu_or_skip()) testing::check_many_pixels(ap::gpu{});
}
