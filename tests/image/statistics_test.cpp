#include "tests/image/statistics_checks.hpp"

TEST_CASE("statistics and histograms follow crops, and leave out NaN [cpu]") { testing::check_statistics(ap::cpu{}); }
