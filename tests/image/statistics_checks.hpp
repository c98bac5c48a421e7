// Statistics, for any executor.
#pragma once

#include <cmath>

#include "aperture/core/copy.hpp"
#include "aperture/image/statistics.hpp"
#include "tests/support/testing.hpp"

namespace testing {

template <class Executor>
void check_statistics(const Executor& where) {
  ap::host_image<ap::rgb8> photo({401, 300}, 2);
  for (int i = 0; i < 401 * 300 * 2; ++i)
    photo.data()[i] = {static_cast<std::uint8_t>(i * 7 % 251), 9, static_cast<std::uint8_t>(i % 401 / 2)};
  const ap::rectangle part{20, 1, 380, 298};
  std::vector<ap::index_t> counts(256);
  double sum = 0;
  for (int i = 0; i < 380 * 298 * 2; ++i) {
    const std::uint8_t red = photo.crop(part)(i % 380, i / 380 % 298, i / (380 * 298))[0];
    ++counts[red];
    sum += red;
  }

  const auto image = ap::make_copy(where, photo);
  const auto found = ap::statistics(where, image.crop(part));
  CHECK(found[0].mean == sum / (380 * 298 * 2));
  CHECK((found[1].minimum == 9 && found[1].maximum == 9 && found[1].count == 380 * 298 * 2));
  CHECK((found[2].minimum == 10 && found[2].maximum == 199));
  CHECK(ap::histogram(where, image.crop(part)) == counts);
  CHECK(ap::histogram(where, image, {.bins = 3, .low = 0, .high = 27, .channel = 1}) ==
        std::vector<ap::index_t>{0, 401L * 300 * 2, 0});
  check_throws("channel is 3", [&] { ap::histogram(where, image, {.channel = 3}); });
  check_throws("bins is 0", [&] { ap::histogram(where, image, {.bins = 0}); });
  check_throws("the range is 5 to 5", [&] { ap::histogram(where, image, {.low = 5, .high = 5}); });

  const float values[] = {0.25F, NAN, -2, 1, 0.5F, 0};
  const auto real = ap::make_copy(where, ap::make_host_view(values, {3, 2}));
  const ap::channel_statistics all = ap::statistics(where, real)[0];
  CHECK((all.minimum == -2 && all.maximum == 1 && all.mean == -0.05 && all.count == 5));
  CHECK(ap::histogram(where, real, {.bins = 2}) == std::vector<ap::index_t>{2, 2});
  CHECK(std::isnan(ap::statistics(where, real.crop({1, 0, 1, 1}))[0].maximum));
  CHECK(ap::statistics(where, real.crop({0, 0, 0, 0}))[0].count == 0);
  CHECK(ap::histogram(where, real.crop({0, 0, 0, 0}), {.bins = 1}) == std::vector<ap::index_t>{0});
}

}  // namespace testing
