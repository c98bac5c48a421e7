// Images of more than 2^31 pixels and more than 2^32 bytes, for any executor.
#pragma once

#include "aperture/fourier/shift.hpp"
#include "aperture/image/derivatives.hpp"
#include "aperture/image/pointwise.hpp"
#include "aperture/image/resize.hpp"
#include "aperture/image/smoothing.hpp"
#include "aperture/image/statistics.hpp"
#include "aperture/image/warp.hpp"
#include "tests/reference/interpolation.hpp"
#include "tests/support/testing.hpp"

namespace testing {

/// The image is black but for `corner`, the picture at its far corner.
template <class Executor, class Image>
void check_far_resampling(const Executor& where, const Image& photo, const reference::picture& corner) {
  using enum ap::interpolation;
  const ap::index_t start = photo.width() - corner.size.width;
  const reference::source whole{photo.size(), 3, [&](ap::index_t x, ap::index_t y, int channel) {
                                  return x < start || y < start ? 0 : corner(x - start, y - start, channel);
                                }};
  auto result = ap::make_image<ap::rgb8>(where, {photo.width() + 3, photo.height() + 2});
  const auto check = [&](ap::rectangle part, const reference::picture& want) {
    const reference::picture levels = each_value(want, [](double x) { return std::clamp(x, 0., 255.); });
    CHECK(std::ranges::max(levels.values) > 0.6);
    CHECK(largest_difference(reference::decode(ap::copy_to_host(where, result.crop(part)).view()), levels) < 0.501);
  };
  const auto check_resize = [&](const reference::resizing& how, ap::index_t side) {
    ap::resize(where, photo, result.crop({0, 0, how.size.width, how.size.height}), {how.filter, how.antialias});
    const ap::rectangle part{how.size.width - side, how.size.height - side, side, side};
    check(part, resize(whole, how, part));
  };
  check_resize({result.size(), linear, false, 8}, 50);
  check_resize({result.size(), cubic}, 50);
  check_resize({{300, 300}, area}, 2);

  const ap::rectangle part{start, start, 63, 62};
  ap::warp(where, photo, result, {{0, 1, -0.25}, {1, 0, 0.5}}, {.inverse = true});
  check(part, sample(whole, reference::projected_points({0, 1, -0.25, 1, 0, 0.5, 0, 0, 1}, part), linear,
                     {ap::border_mode::constant}));
}

/// The far corner of an odd side lands just before the centre.
template <class Executor, class Image>
void check_far_shifts(const Executor& where, Image& photo, const reference::picture& corner) {
  const auto check = [&](const Image& image, ap::index_t end) {
    const auto part =
        image.crop({end - corner.size.width, end - corner.size.height, corner.size.width, corner.size.height});
    CHECK(largest_difference(reference::decode(ap::copy_to_host(where, part).view()), corner) == 0);
  };
  auto shifted = ap::make_image<ap::rgb8>(where, photo.size());
  ap::fftshift(where, photo, shifted);
  check(shifted, photo.width() / 2);
  ap::ifftshift(where, shifted);
  check(shifted, photo.width());
}

template <class Executor>
void check_many_pixels(const Executor& where) {
  using reference::storage;
  constexpr ap::index_t side = 46341;
  static_assert(side * side > INT32_MAX && 3 * side * side > UINT32_MAX);
  auto photo = ap::make_image<ap::rgb8>(where, {side, side});
  auto edges = ap::make_image<std::uint8_t>(where, photo.size());
  ap::fill(where, photo, {0, 0, 0});
  ap::fill(where, edges, 1);

  // The far corner is dark for 10 pixels, and then a pattern.
  const ap::rectangle corner{side - 60, side - 60, 60, 60};
  ap::host_image<ap::rgb8> pattern({60, 60});
  for (int i = 0; i < 3 * 3600; ++i)
    pattern.data()[i / 3][i % 3] = static_cast<std::uint8_t>(i % 180 < 30 || i < 1800 ? 0 : i * i % 97);
  ap::copy(where, pattern, photo.crop(corner));
  const reference::picture input = reference::decode(pattern.view());

  ap::apply(where, photo, edges, ap::stage::gray{} | ap::stage::gaussian<3>{} | ap::stage::sobel_magnitude{});
  const reference::picture want = reference::edges(input, storage::u8, 3, false, {});
  CHECK(largest_difference(reference::decode(ap::copy_to_host(where, edges.crop(corner)).view()), want) == 0);
  CHECK(ap::histogram(where, edges)[0] == side * side - 3600 + std::ranges::count(want.values, 0));

  check_far_resampling(where, photo, input);
  check_far_shifts(where, photo, input);

  ap::apply(where, photo, photo, ap::stage::gaussian<5>{});
  const auto blurred = ap::copy_to_host(where, photo.crop(corner));
  CHECK(largest_difference(reference::decode(blurred.view()), gaussian(input, 5, 0, storage::u8, {})) == 0);
}

}  // namespace testing
