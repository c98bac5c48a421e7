#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

TEST_ON_EACH_RIG("simulated echoes follow their definition") {
  const std::vector<sar::point_target> targets{{{3, -4, 0}}, {{-31, 20, 2}, {0.5, -2}}, {{0, 0, 0}, {0, 1}}};
  for (const ap::index_t samples : {1, 65, 200}) {
    for (const auto sign : {sar::phase_sign::negative, sar::phase_sign::positive}) {
      const auto pulses = sar::make_pulses({.pulses = 37, .samples_per_pulse = samples});
      const double error =
          error_db(on.simulate(pulses, samples, targets, sign), echoes(pulses, samples, targets, sign).samples);
      CHECK(error < (on.is_double() ? -170 : -110));
    }
  }
  const auto silence = on.simulate(sar::make_pulses({.pulses = 2}), 3, {}, sar::phase_sign::negative);
  CHECK(values_of(silence.view()) == std::vector<reference::value>(6));
}

TEST_CASE("a spotlight's antenna flies the stated arc") {
  const auto pulses = sar::make_pulses({3, 5, 1e9, 5e6, 200, 30, 0, 90, {1, 2, 3}});
  REQUIRE(pulses.size() == 3);
  CHECK(length(pulses[0].position - ap::vec3{1 + 100 * std::sqrt(3), 2, 103}) < 1e-12);
  CHECK(length(pulses[2].position - ap::vec3{1, 2 + 100 * std::sqrt(3), 103}) < 1e-12);
  CHECK(pulses[1].reference_range == 200);
  CHECK(pulses[1].first_frequency == 998e6);
  CHECK(pulses[1].frequency_step == 1e6);
  check_throws("0 pulses", [] { sar::make_pulses({.pulses = 0}); });
}

}  // namespace
}  // namespace testing
