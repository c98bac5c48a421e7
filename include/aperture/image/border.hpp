// What a stencil or a sampler sees beyond the edge of an image.
#pragma once

#include <optional>

#include "aperture/core/detail/math.hpp"
#include "aperture/core/view.hpp"

namespace aperture {

/// Each shows what lies left of `abcd`. They hold however far a kernel reaches.
enum class border_mode : unsigned char {
  constant,   ///< kkk|abcd, for a given k
  replicate,  ///< aaa|abcd
  reflect,    ///< cba|abcd
  mirror,     ///< dcb|abcd, OpenCV's REFLECT_101
  wrap,       ///< bcd|abcd
};

/// One number for every channel, or a number for each.
struct channel_values {
  double channel[4];

  constexpr channel_values(double all = 0) : channel{all, all, all, all} {}
  constexpr channel_values(double first, double second, double third = 0, double fourth = 0)
      : channel{first, second, third, fourth} {}
};

/// The options that every stencil has.
struct stencil_options {
  border_mode border = border_mode::mirror;
  /// For `border_mode::constant`. It is converted to the pixel type as `saturate_cast` does.
  channel_values border_value{};
  /// Computes only this part of the result, and the output has its size. Its neighbours are the input's real pixels,
  /// so parts show no seams. A cropped input, by contrast, is an image of its own.
  std::optional<rectangle> region = std::nullopt;
};

namespace detail {

template <class Pixel>
Pixel pixel_of(const channel_values& values) {
  Pixel result;
  for (int i = 0; i < channel_count<Pixel>; ++i)
    channel_at(result, i) = saturate_cast<channel_of<Pixel>>(values.channel[i]);
  return result;
}

template <class Options>
stencil_options stencil_options_of(const Options& options) {
  return {options.border, options.border_value, options.region};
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
