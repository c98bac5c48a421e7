#include "tests/core/memory_checks.hpp"
#include "tests/support/stream.cuh"

TEST_CASE("copy and fill follow crops and frames [gpu]") {
  if (testing::gpu_or_skip()) testing::check_copy_and_fill(testing::own_stream());
}
TEST_CASE("a failed allocation is an error that leaves the executor usable [gpu]") {
  if (testing::gpu_or_skip()) testing::check_allocation_failure(testing::own_stream());
}
