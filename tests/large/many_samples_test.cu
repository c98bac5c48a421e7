#include "aperture/sar.cuh"
#include "tests/large/many_samples.hpp"

TEST_CASE("more than 2^31 samples [gpu]") {
  if (!testing::gpu_or_skip()) return;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  REQUIRE(cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess);
  if (testing::memory_or_skip(static_cast<double>(free_bytes))) testing::check_many_samples(ap::gpu{});
}
