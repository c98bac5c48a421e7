#include "tests/image/statistics_checks.hpp"
#include "tests/support/rehearsal.hpp"

TEST_CASE("statistics and histograms follow crops, and leave out NaN [cpu]") { testing::check_statistics(ap::cpu{}); }

TEST_CASE("variances and the places of extremes are right for each frame [cpu]") {
  testing::check_summaries(ap::cpu{});
}

TEST_CASE("the GPU's statistics are right when the CPU plays them") {
  testing::check_summaries(testing::rehearsal<>{});
}
