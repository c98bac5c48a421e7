#include <algorithm>
#include <cmath>

#include "tests/image/resampling_trials.hpp"

namespace testing {
namespace {

using enum ap::interpolation;
using namespace formats;

void check_full_precision(const resampler_rig& rig) {
  const picture ramp{{2, 1}, 1, {0, 1000}};
  for (const method kind : {method::remap, method::remap_pairs, method::sampler, method::warp}) {
    const resampling asked{.size = {1, 1}, .matrix = {{1, 0, 0.001}}, .points = {{1, 1}, 2, {0.001, 0}}};
    CHECK(resample(rig, rig.find(kind, f32), asked, ramp)(0, 0) == 1);
  }
}
RESAMPLE_ON_EACH_EXECUTOR("[0, 1000] sampled at 0.001 is 1", check_full_precision)

void check_wild_points(const resampler_rig& rig) {
  const std::vector<double> wild{5e9,    -5e9,   HUGE_VAL, -HUGE_VAL, NAN,    3e38,  -3e38,
                                 0x1p31, 0x1p32, 0x1p51,   -0x1.8p52, 0x1p63, -100.3};
  picture points{{std::ssize(wild), 3}, 2};
  for (ap::index_t i = 0; const double x : wild) {
    points(i, 0, 0) = points(i, 1, 1) = points(i, 2, 0) = points(i, 2, 1) = x;
    points(i, 0, 1) = points(i, 1, 0) = 1.5;
    ++i;
  }
  for (const resampler& tested : rig.all) {
    if (tested.kind == method::resize) continue;
    picture flat{{9, 7}, tested.input.channels};
    std::ranges::fill(flat.values, 100);
    for (int i = 0; i < 5 * std::ssize(tested.filters); ++i) {
      const auto mode = static_cast<ap::border_mode>(i % 5);
      resampling asked{.size = points.size,
                       .filter = tested.filters[static_cast<std::size_t>(i / 5)],
                       .edge = {mode, 7},
                       .points = points};
      // The second overflows, and the third divides by 0.
      for (const ap::warp_matrix& matrix : {ap::warp_matrix{{5e9, 0, 5e9}},
                                            {{1e308, -1e308, 1e308}, {0, 1, -1e17}},
                                            {{1, 0, 0}, {0, 1, 0}, {0, 0, 0}}}) {
        asked.matrix = matrix;
        const picture output = resample(rig, tested, asked, flat);
        const bool constant = mode == ap::border_mode::constant;
        CHECK_MESSAGE(
            std::ranges::all_of(output.values, [&](double x) { return constant ? x == 7 : std::abs(x - 100) < 1e-4; }),
            describe(tested, asked, flat.size));
      }
    }
  }
}
RESAMPLE_ON_EACH_EXECUTOR("huge, infinite and NaN coordinates give the border", check_wild_points)

void check_far_borders(const resampler_rig& rig) {
  const format type{storage::f64, 4};
  random_source random(1);
  const picture input = random_picture(random, {7, 1}, type);
  // 5e9 is 2 more than a multiple of 7 and of 14, and 8 more than one of 12.
  for (const auto& [mode, column] : {std::pair{ap::border_mode::replicate, 6},
                                     {ap::border_mode::wrap, 2},
                                     {ap::border_mode::reflect, 2},
                                     {ap::border_mode::mirror, 4}}) {
    const resampling asked{.size = {1, 1}, .edge = {mode}, .points = {{1, 1}, 2, {5e9, 0}}};
    CHECK(resample(rig, rig.find(method::remap_double, type), asked, input).values ==
          input.crop({column, 0, 1, 1}).values);
  }
}
RESAMPLE_ON_EACH_EXECUTOR("borders repeat exactly at 5e9", check_far_borders)

void check_identity(const resampler_rig& rig) {
  random_source random(2);
  picture input = random_picture(random, {70, 40}, f32);
  input(30, 20) = NAN;
  input(50, 9) = INFINITY;
  const picture points = reference::projected_points({1, 0, 0, 0, 1, 0, 0, 0, 1}, {0, 0, 70, 40});
  for (const ap::interpolation filter : {nearest, linear, cubic, lanczos}) {
    const resampling asked{
        .size = input.size, .filter = filter, .edge = {ap::border_mode::constant, NAN}, .points = points};
    CHECK(largest_difference(resample(rig, rig.find(method::remap, f32), asked, input), input) == 0);
  }
  CHECK(largest_difference(resample(rig, rig.find(method::warp, f32), {input.size}, input), input) == 0);
}
RESAMPLE_ON_EACH_EXECUTOR("an identity remap of an image with one NaN has one NaN", check_identity)

void check_directions(const resampler_rig& rig) {
  random_source random(3);
  const picture input = random_picture(random, {90, 90}, rgb8);
  const resampler& tested = rig.find(method::warp, rgb8);
  const picture moved =
      resample(rig, tested, {.size = input.size, .matrix = {{1, 0, 5}, {0, 1, 2}}, .inverse = false}, input);
  CHECK(moved.crop({5, 2, 85, 88}).values == input.crop({0, 0, 85, 88}).values);
  CHECK(std::ranges::count(moved.crop({0, 0, 5, 90}).values, 0) == 5 * 90 * 3);

  // Anticlockwise, the right edge becomes the top.
  picture want{input.size, 3};
  for (int i = 0; i < 90 * 90 * 3; ++i) want(i / 3 % 90, i / 270, i % 3) = input(89 - i / 270, i / 3 % 90, i % 3);
  for (const ap::interpolation filter : tested.filters) {
    const resampling asked{
        .size = input.size, .filter = filter, .matrix = ap::rotation(90, {44.5, 44.5}), .inverse = false};
    CHECK(largest_difference(resample(rig, tested, asked, input), want) == 0);
  }
}
RESAMPLE_ON_EACH_EXECUTOR("a warp's matrix maps the input to the output", check_directions)

TEST_CASE("matrices compose and invert") {
  const ap::warp_matrix tilt{{2, 0.3, 5}, {-0.4, 1.5, -7}, {1e-3, -2e-3, 0.9}};
  const ap::point there = tilt({10, 20});
  CHECK(there.x == doctest::Approx(31 / 0.87).epsilon(1e-14));
  CHECK(there.y == doctest::Approx(19 / 0.87).epsilon(1e-14));
  CHECK(inverse(tilt)(there).x == doctest::Approx(10).epsilon(1e-14));
  CHECK(inverse(tilt)(there).y == doctest::Approx(20).epsilon(1e-14));
  CHECK((ap::warp_matrix{{1, 0, 3}} * tilt)({10, 20}).x == doctest::Approx(there.x + 3).epsilon(1e-14));
  for (int degrees = -730; degrees < 730; degrees += 37) {
    const ap::warp_matrix turn = ap::rotation(degrees, {3, 4}, 2);
    const double radians = degrees * std::acos(-1.) / 180;
    CHECK(turn({4, 4}).x == doctest::Approx(3 + 2 * std::cos(radians)).epsilon(1e-13));
    CHECK(turn({4, 4}).y == doctest::Approx(4 - 2 * std::sin(radians)).epsilon(1e-13));
    CHECK(inverse(turn).is_affine());
  }
}

}  // namespace
}  // namespace testing
