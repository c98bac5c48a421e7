// What lies beyond the edge of an image.
#pragma once

#include <string_view>

#include "aperture/core/detail/math.hpp"
#include "aperture/core/error.hpp"

namespace aperture {

/// Each shows what lies left of `abcd`. They hold however far a kernel reaches.
enum class border_mode : unsigned char {
  constant,   ///< kkk|abcd, for a given k
  replicate,  ///< aaa|abcd
  reflect,    ///< cba|abcd
  mirror,     ///< dcb|abcd, OpenCV's REFLECT_101
  wrap,       ///< bcd|abcd
};

namespace detail {

inline void require_border(std::string_view name, border_mode border) {
  require(border <= border_mode::wrap, name, ": border is ", static_cast<int>(border), ", which is no border_mode");
}

/// It is kept out of line, because 64-bit division is long code on a GPU.
APERTURE_HOST_DEVICE __attribute__((noinline)) inline index_t far_border_index(index_t index, index_t count,
                                                                               border_mode mode) {
  if (mode == border_mode::wrap) return wrap_index(index, count);
  if (mode == border_mode::mirror) return mirror_index(index, count);
  const index_t folded = wrap_index(index, 2 * count);
  return folded < count ? folded : 2 * count - 1 - folded;
}

/// The index in [0, count) that stands for `index`, or -1 where the constant does.
APERTURE_INLINE index_t border_index(index_t index, index_t count, border_mode mode) {
  if (index >= 0 && index < count) return index;
  if (mode == border_mode::constant) return -1;
  const index_t edge = index < 0 ? 0 : count - 1;
  if (mode == border_mode::replicate) return edge;
  const index_t outward = index < 0 ? -1 : 1;
  const index_t near = mode == border_mode::wrap ? index - outward * count
                                                 : 2 * edge - index + (mode == border_mode::reflect ? outward : 0);
  return near >= 0 && near < count ? near : far_border_index(index, count, mode);
}

}  // namespace detail
}  // namespace aperture
