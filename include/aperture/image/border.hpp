// The options that say what a stencil or a sampler sees beyond the edge of an image.
#pragma once

#include <optional>

#include "aperture/core/border.hpp"
#include "aperture/core/view.hpp"

namespace aperture {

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

}  // namespace detail
}  // namespace aperture
