#include <algorithm>
#include <cmath>

#include "tests/image/resampling_trials.hpp"

namespace testing {
namespace {

using enum ap::interpolation;
using values = std::vector<double>;

values resize_row(const resampler_rig& rig, storage type, const values& row, ap::index_t width,
                  ap::interpolation filter = linear, bool antialias = false) {
  const resampler& tested = rig.find(method::resize, {type});
  const picture across = resample(rig, tested, {{width, 1}, filter, antialias}, {{std::ssize(row), 1}, 1, row});
  const picture down = resample(rig, tested, {{1, width}, filter, antialias}, {{1, std::ssize(row)}, 1, row});
  CHECK(largest_difference(across, {across.size, 1, down.values}) == 0);
  return across.values;
}

void check_known_values(const resampler_rig& rig) {
  for (const storage type : {storage::u8, storage::u16, storage::i16, storage::f16, storage::f32, storage::f64}) {
    CHECK(resize_row(rig, type, {0, 100}, 4) == values{0, 25, 75, 100});
    CHECK(resize_row(rig, type, {0, 10, 20, 30}, 2) == values{5, 25});
    CHECK(resize_row(rig, type, {1, 2, 3, 4, 5, 6}, 3, nearest) == values{2, 4, 6});
    CHECK(resize_row(rig, type, {1, 2}, 5, nearest) == values{1, 1, 2, 2, 2});
  }
  CHECK(resize_row(rig, storage::u8, {0, 0, 255, 255}, 8, cubic) == values{0, 0, 0, 58, 197, 255, 255, 255});
  const values stripes{0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0};
  CHECK(resize_row(rig, storage::u8, stripes, 4) == values(4, 255));
  CHECK(resize_row(rig, storage::u8, stripes, 4, area) == values(4, 85));
  CHECK(resize_row(rig, storage::u8, stripes, 4, linear, true) == values{96, 85, 85, 96});
}
RESAMPLE_ON_EACH_EXECUTOR("resize gives the known rows", check_known_values)

void check_white(const resampler_rig& rig) {
  random_source random(1);
  for (const auto& [type, white] : {std::pair{storage::u8, 255.}, {storage::u16, 65535}, {storage::f16, 1}}) {
    const resampler& tested = rig.find(method::resize, {type});
    for (int trial = 0; trial < 60; ++trial) {
      // The largest ratios that stay in `float` are here, and so are ratios far beyond.
      const int most = trial % 3 == 0 ? 4 : 300;
      picture input{{between(random, 1, trial % 2 == 0 ? 260 : 5000), between(random, 1, trial % 2 == 0 ? 260 : 9)}};
      std::ranges::fill(input.values, white);
      const resampling asked{{between(random, 1, most), between(random, 1, most)},
                             static_cast<ap::interpolation>(trial % 5),
                             trial % 7 < 4};
      CHECK_MESSAGE(std::ranges::count(resample(rig, tested, asked, input).values, white) == asked.size.area(),
                    describe(tested, asked, input.size));
    }
  }
}
RESAMPLE_ON_EACH_EXECUTOR("white stays white at any size and filter", check_white)

void check_wide_rows(const resampler_rig& rig) {
  random_source random(2);
  for (const storage type : {storage::u8, storage::f32, storage::f64}) {
    const resampler& tested = rig.find(method::resize, {type});
    const picture input = random_picture(random, {100000, 1}, {type});
    for (const ap::interpolation filter : tested.filters) {
      for (const ap::index_t width : {100003, 33331, 7}) {
        const resampling asked{{width, 1}, filter, width == 7 && filter != linear};
        check_result(tested, asked, input, resample(rig, tested, asked, input));
      }
    }
  }
}
RESAMPLE_ON_EACH_EXECUTOR("resize at a width of 100,000", check_wide_rows)

void check_not_finite(const resampler_rig& rig) {
  const auto count_nan = [](const values& row) {
    return std::ranges::count_if(row, [](double x) { return std::isnan(x); });
  };
  const values spoilt{1, 2, 3, 4, NAN, 6, 7, 8, 9};
  for (int filter = 0; filter < 10; ++filter) {
    CHECK(count_nan(resize_row(rig, storage::f32, spoilt, 9, static_cast<ap::interpolation>(filter / 2),
                               filter % 2 == 1)) == 1);
  }
  CHECK(count_nan(resize_row(rig, storage::f16, spoilt, 18)) == 4);
  CHECK(count_nan(resize_row(rig, storage::f32, spoilt, 3, area)) == 1);
  CHECK(resize_row(rig, storage::f32, {1, INFINITY, INFINITY}, 6) ==
        values{1, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY});
  CHECK(resize_row(rig, storage::f32, {0x1p127, -0x1p127}, 3) == values{0x1p127, 0, -0x1p127});
  CHECK(resize_row(rig, storage::f64, values(7, 0.1), 23) == values(23, 0.1));
}
RESAMPLE_ON_EACH_EXECUTOR("resize keeps a NaN to its taps, and keeps infinities and flat areas", check_not_finite)

}  // namespace
}  // namespace testing
