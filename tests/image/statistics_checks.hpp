// Statistics, for any executor.
#pragma once

#include <algorithm>
#include <cmath>

#include "aperture/core/copy.hpp"
#include "aperture/image/statistics.hpp"
#include "tests/image/oracle.hpp"

namespace testing {

/// Against two plain passes in `long double`. `frames` are consecutive, and the first has the number `first_frame`.
inline void check_summary(const ap::channel_statistics& got, std::span<const picture> frames, ap::index_t first_frame,
                          int channel) {
  std::vector<std::pair<double, ap::pixel_place>> values;
  for (ap::index_t frame = first_frame; const picture& one : frames) {
    for (ap::index_t i = 0; i < one.size.area(); ++i) {
      const ap::pixel_place at{i % one.size.width, i / one.size.width, frame};
      if (!std::isnan(one(at.x, at.y, channel))) values.emplace_back(one(at.x, at.y, channel), at);
    }
    ++frame;
  }
  REQUIRE(got.count == std::ssize(values));
  if (values.empty()) return;
  long double sum = 0;
  long double squares = 0;
  for (const auto& one : values) sum += one.first;
  for (const auto& one : values) squares += (one.first - sum / got.count) * (one.first - sum / got.count);
  const auto value_of = [](const auto& one) { return one.first; };
  CHECK((std::pair{got.minimum, got.minimum_at} == *std::ranges::min_element(values, {}, value_of)));
  CHECK((std::pair{got.maximum, got.maximum_at} == *std::ranges::max_element(values, {}, value_of)));
  CHECK(std::abs(got.mean - sum / got.count) <= 1e-13 * std::max(-got.minimum, got.maximum));
  CHECK(std::abs(got.variance - squares / got.count) <= 1e-9 * squares / got.count);
}

/// `shift` is added to values that are not integers. A large one defeats a plain sum of squares.
template <class Pixel, class Executor>
void check_random_statistics(const Executor& where, double shift = 0) {
  constexpr format type = reference::format_of<Pixel>();
  random_source random{5};
  for (const ap::extent size : {ap::extent{1, 1}, {7, 3}, {64, 48}, {331, 257}, {70'001, 2}}) {
    ap::host_image<Pixel> stack(size, 3);
    for (int frame = 0; frame < 3; ++frame) {
      const auto spoil = [&](double value) { return between(random, 0, 20) == 0 ? NAN : value + shift; };
      const picture values = random_picture(random, size, type);
      encode(type.is_integer() ? values : each_value(values, spoil), &stack(0, 0, frame), stack.view().pitch(),
             type.type);
    }
    const auto image = ap::make_copy(where, stack);
    for (const ap::index_t margin : {0, 1}) {
      const ap::rectangle part{margin, 0, size.width - margin, size.height};
      INFO(size, " less ", margin);
      std::vector<picture> frames;
      for (const int frame : {0, 1, 2}) frames.push_back(reference::decode(stack.crop(part).frame(frame)));
      const auto all = ap::statistics(where, image.crop(part));
      const auto each = ap::frame_statistics(where, image.crop(part));
      REQUIRE(each.size() == 3);
      for (std::size_t c = 0; c < all.size(); ++c) {
        check_summary(all[c], frames, 0, static_cast<int>(c));
        check_summary(each[2][c], std::span(frames).last(1), 2, static_cast<int>(c));
      }
    }
  }
}

template <class Executor>
void check_summaries(const Executor& where) {
  check_random_statistics<ap::rgb8>(where);
  check_random_statistics<std::uint16_t>(where);
  check_random_statistics<ap::pixel<std::int16_t, 2>>(where);
  check_random_statistics<ap::half>(where);
  check_random_statistics<float>(where, 1e6);
  check_random_statistics<ap::pixel<double, 3>>(where, 1e7);

  const float values[] = {INFINITY, INFINITY, NAN, NAN};
  const auto image = ap::make_copy(where, ap::make_host_view(values, {2, 1}, 0, {2}));
  auto results = ap::make_image<ap::channel_statistics>(where, {1, 2});
  ap::statistics(where, image, results);
  const auto found = ap::copy_to_host(where, results);
  CHECK((std::isinf(found(0, 0).minimum) && std::isnan(found(0, 0).variance)));
  CHECK((found(0, 0).minimum_at == ap::pixel_place{0, 0, 0} && found(0, 1).maximum_at == ap::pixel_place{}));
  check_throws("results is 1 x 2, but must be 1 x 1", [&] { ap::statistics(where, image.view().frame(0), results); });
}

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
