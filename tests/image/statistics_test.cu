#include "aperture/image/statistics.cuh"
#include "tests/image/statistics_checks.hpp"
#include "tests/support/stream.cuh"

TEST_CASE("statistics and histograms follow crops, and leave out NaN [gpu]") {
  if (testing::gpu_or_skip()) testing::check_statistics(testing::own_stream());
}
