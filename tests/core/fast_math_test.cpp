// This source is built with -ffast-math, which may reorder the sums that the library rounds with.
#include <doctest/doctest.h>

#include "aperture/core/detail/simd/intrinsics.hpp"

TEST_CASE_TEMPLATE("a position keeps its fraction under fast-math", T, float, double) {
  for (int eighths = -40; eighths <= 40; ++eighths) {
    const volatile T position = static_cast<T>(eighths) / 8;
    const auto split = aperture::detail::floor_of<T>(position);
    CHECK(split.whole == eighths >> 3);
    CHECK(split.fraction == static_cast<T>(eighths & 7) / 8);
  }
}
