// Images of more than 2^31 pixels and more than 2^32 bytes, for any executor.
#pragma once

#include "aperture/image/derivatives.hpp"
#include "aperture/image/pointwise.hpp"
#include "aperture/image/smoothing.hpp"
#include "aperture/image/statistics.hpp"
#include "tests/reference/filters.hpp"
#include "tests/support/testing.hpp"

namespace testing {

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

  ap::apply(where, photo, photo, ap::stage::gaussian<5>{});
  const auto blurred = ap::copy_to_host(where, photo.crop(corner));
  CHECK(largest_difference(reference::decode(blurred.view()), gaussian(input, 5, 0, storage::u8, {})) == 0);
}

}  // namespace testing
