// The weights that make a window follow the aperture.
#include "aperture/sar/weights.hpp"

#include <numbers>

#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

using enum sar::aperture_shape;

std::vector<sar::pulse> track_of(int count, const std::function<ap::vec3(double)>& position_at) {
  std::vector<sar::pulse> pulses;
  for (int n = 0; n < count; ++n) pulses.push_back({position_at(n / (count - 1.)), 0, 1e10, 1e6});
  return pulses;
}

ap::vec3 round_the_origin(double turns) {
  return {900 * std::cos(2 * std::numbers::pi * turns), 900 * std::sin(2 * std::numbers::pi * turns), 500};
}

TEST_CASE("weights: an even track has the window by number, even with pulses missing") {
  auto pulses = sar::make_pulses({.pulses = 301});
  pulses[0].position.x = pulses[150].reference_range = not_a_number;
  const sar::aperture_weights found = sar::find_weights(pulses, {}, ap::window{ap::window_shape::hamming});
  CHECK(found.shape == even);
  for (const std::size_t n : {1U, 77U, 300U})
    CHECK(found.weights[n] ==
          doctest::Approx(0.54 - 0.46 * std::cos(2 * std::numbers::pi * static_cast<double>(n) / 300)));
}

TEST_CASE("weights: an uneven track has the window by place, times the length that each pulse stands for") {
  const auto place = [](double t) { return (t + t * t) / 2; };
  const sar::aperture_weights found =
      sar::find_weights(track_of(401, [&](double t) { return ap::vec3{60 * place(t), -4000, 3000}; }), {},
                        ap::window{ap::window_shape::hamming});
  CHECK(found.shape == uneven);
  for (const std::size_t n : {40U, 200U, 390U}) {
    const double t = static_cast<double>(n) / 400;
    CHECK(found.weights[n] ==
          doctest::Approx((0.5 + t) * (0.54 - 0.46 * std::cos(2 * std::numbers::pi * place(t)))).epsilon(0.01));
  }
}

TEST_CASE("weights: a circle and a raster have no taper") {
  const sar::aperture_weights circle =
      sar::find_weights(track_of(720, [](double t) { return round_the_origin(0.3 + 0.998 * t); }), {});
  CHECK((circle.shape == closed && std::ranges::count(circle.weights, 1) == 720));
  CHECK(sar::find_weights(track_of(720, [](double t) { return round_the_origin(0.8 * t); }), {}).shape == even);
  const auto raster =
      track_of(900, [](double t) { return ap::vec3{std::fmod(std::round(899 * t), 30), std::floor(29.99 * t), 40}; });
  const sar::aperture_weights scan = sar::find_weights(raster, {15, 15, 0});
  CHECK((scan.shape == two_dimensional && std::ranges::count(scan.weights, 1) == 900));
  check_throws("the centre", [&] { sar::find_weights(raster, {not_a_number}); });
}

TEST_ON_EACH_RIG("weights: a pulse's weight multiplies the window, and a negative one is refused") {
  const sar::plane small = sar::ground_plane({9, 7}, 0.3);
  history data = clutter({.pulses = 20, .samples_per_pulse = 32});
  for (sar::pulse& one : data.pulses) one.weight = 3;
  data.pulses[4].weight = data.pulses[11].weight = 0;
  CHECK(error_db(on.form(data, small, options_for(data)).image, exact_image(data, small, options_for(data), {4, 11})) <
        -70);
  data.pulses[2].weight = -1;
  check_throws("the weight of pulse 2", [&] { static_cast<void>(on.form(data, small, options_for(data))); });
}

}  // namespace
}  // namespace testing
