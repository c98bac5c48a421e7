#include <algorithm>

#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

TEST_ON_EACH_RIG("a picture is linear in decibels, and black where there is no level") {
  const double infinity = std::numeric_limits<double>::infinity();
  for (const double gain : {1e-25, 1., 1e25}) {
    const std::vector<std::complex<double>> pixels{{6 * gain, 8 * gain}, {0, -gain}, 0.1 * gain, 1e-3 * gain, 0,
                                                   not_a_number,         infinity};
    const displayed got = on.display({pixels.data(), {7, 1}}, {.dynamic_range_db = 51});
    CHECK(std::vector<int>(got.picture.data(), got.picture.data() + 7) == std::vector{255, 155, 55, 0, 0, 0, 0});
    CHECK(std::abs(got.range.white_db - 20 * std::log10(10 * gain)) < 1e-3);
    CHECK(got.range.black_db == got.range.white_db - 51);
  }
}

TEST_ON_EACH_RIG("white leaves the stated share of pixels above it") {
  complex_image image = noise({300, 200});
  for (ap::index_t glint = 0; glint < 30; ++glint) image(7 * glint, 5 * glint) = {1000, 0};
  std::vector<double> levels;
  for (const auto& pixel : values_of(image.view())) levels.push_back(10 * std::log10(std::norm(pixel)));
  std::ranges::sort(levels, std::greater{});
  CHECK(std::abs(on.display(image.view(), {.saturated_share = 0.01}).range.white_db - levels[600]) < 0.06);
  CHECK(std::abs(on.display(image.view(), {.saturated_share = 0}).range.white_db - 60) < 1e-4);
  CHECK(on.display(image.view(), {.dynamic_range_db = 51, .white_db = 70}).picture(0, 0) == 205);
}

TEST_ON_EACH_RIG("a blank image is black, a lone target is white, and a bad option is named") {
  complex_image image({100, 100});
  ap::fill(ap::cpu{}, image, {});
  const displayed blank = on.display(image.view(), {});
  CHECK(std::count(blank.picture.data(), blank.picture.data() + 10000, 0) == 10000);
  image(3, 4) = {0, 0.01};
  CHECK(on.display(image.view(), {}).range.white_db == doctest::Approx(-40));
  check_throws("dynamic_range_db is 0", [&] { static_cast<void>(on.display(image.view(), {.dynamic_range_db = 0})); });
  check_throws("saturated_share is 1", [&] { static_cast<void>(on.display(image.view(), {.saturated_share = 1})); });
}

}  // namespace
}  // namespace testing
