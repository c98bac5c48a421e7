#include "aperture/sar/coverage.hpp"

#include "aperture/sar/frequencies.hpp"
#include "aperture/sar/simulation.hpp"
#include "tests/support/testing.hpp"

namespace testing {
namespace {

namespace sar = ap::sar;

TEST_CASE("the suggested grid follows from the resolution and the unambiguous extent") {
  const auto pulses = sar::make_pulses({});
  const sar::ground_coverage found = sar::find_coverage(pulses, 384);
  CHECK(length(found.center) == 0);
  CHECK(found.spacing == 0.23);  // 0.25 m of range is 0.35 m of ground
  const double ground = 299792458 / (2 * 600e6 / 384) * std::sqrt(2);
  CHECK((found.side > 0.9 * ground && found.side < ground));

  const auto side = static_cast<ap::index_t>(found.side / found.spacing);
  CHECK(sar::share_outside_profiles(pulses, sar::ground_plane({side, side}, found.spacing)) == 0);
  CHECK(std::abs(sar::share_outside_profiles(pulses, sar::ground_plane({2 * side, 9}, found.spacing)) - 0.47) < 0.04);
  CHECK(sar::share_outside_profiles(pulses, sar::ground_plane({9, 9}, 1, {500, 0, 0})) == 1);

  // A tenth of the pulses leaves 17 m free of ambiguity in cross-range.
  CHECK(std::abs(sar::find_coverage(sar::make_pulses({.pulses = 51}), 384).side - 17) < 1);
}

TEST_CASE("a scene away from the origin is found") {
  const ap::vec3 scene{512'345, 4'321'000, 0};
  CHECK(length(sar::find_coverage(sar::make_pulses({.center = scene}), 384).center - scene) < 0.01);

  std::vector<sar::pulse> rail;
  for (int n = -100; n <= 100; ++n) rail.push_back({{n * 0.001, 0, 0}, 0, 77e9, 15e6});
  const sar::ground_coverage ahead = sar::find_coverage(rail, 256);
  CHECK(length(ahead.center - ap::vec3{0, 5, 0}) < 0.01);
  CHECK(ahead.side > 7);
  check_throws("no pulse", [] { sar::find_coverage({}, 10); });
}

TEST_CASE("frequencies are fitted by least squares") {
  std::vector<double> hertz(424);
  for (int k = 0; double& frequency : hertz) frequency = std::round((9.28808e9 - 1471301.6 * k++) / 1024) * 1024;
  const sar::frequency_ramp line = sar::fit_frequencies(hertz);
  CHECK(std::abs(line.step + 1471301.6) < 0.2);
  CHECK(std::abs(line.first - 9.28808e9) < 50);

  hertz[100] += 0.009 * line.step;
  CHECK_NOTHROW(sar::fit_frequencies(hertz));
  hertz[100] += 0.003 * line.step;
  check_throws("uneven: number 100", [&] { sar::fit_frequencies(hertz); });
  check_throws("at least 2", [] { sar::fit_frequencies(std::vector{1e9}); });
  check_throws("neither rise nor fall", [] { sar::fit_frequencies(std::vector{1e9, 1e9}); });
  check_throws("frequency 1 is inf", [] { sar::fit_frequencies(std::vector{1e9, HUGE_VAL}); });
}

}  // namespace
}  // namespace testing
