#include "tests/large/many_samples.hpp"

#include "aperture/sar.hpp"

TEST_CASE("more than 2^31 samples [cpu]") {
  if (testing::memory_or_skip(HUGE_VAL)) testing::check_many_samples(ap::cpu{});
}
