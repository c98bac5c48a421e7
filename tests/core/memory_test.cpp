#include "tests/core/memory_checks.hpp"

TEST_CASE("copy and fill follow crops and frames [cpu]") { testing::check_copy_and_fill(ap::cpu{}); }
TEST_CASE("a failed allocation is an error that leaves the executor usable [cpu]") {
  testing::check_allocation_failure(ap::cpu{});
}
