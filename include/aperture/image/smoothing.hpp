// Gaussian and box filters.
#pragma once

#include "aperture/image/convolution.hpp"

namespace aperture {

struct gaussian_options {
  /// In pixels. With 0 it follows from the size: OpenCV's tables up to 9 taps, and 0.15 size + 0.35 beyond.
  double sigma = 0;
  /// The taps on each axis, an odd number. With 0 they reach 3 sigma to each side for 8-bit pixels, and otherwise 4.
  int size = 0;
  /// As in `stencil_options`.
  border_mode border = border_mode::mirror;
  channel_values border_value{};
  std::optional<rectangle> region = std::nullopt;
  /// For the vertical axis, where it differs.
  std::optional<double> sigma_y = std::nullopt;
  std::optional<int> size_y = std::nullopt;
};

namespace stage {

/// As `gaussian_blur`. A `Size` of up to 9 is unrolled, and is faster; with 0 the field `size` decides.
template <int Size = 0>
struct gaussian {
  static_assert(Size == 0 || (Size > 0 && Size % 2 == 1), "a Gaussian has an odd number of taps");

  double sigma = 0;
  int size = Size;
  std::optional<double> sigma_y = std::nullopt;
  std::optional<int> size_y = std::nullopt;

  using is_stage = void;
  template <class In>
  using result = In;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    static_assert(pixel_type<In> && pixel_type<Out>, "a channel is uint8_t, uint16_t, int16_t, half, float or double");
    using channel = channel_of<In>;
    detail::require(Size == 0 || (size == Size && size_y.value_or(size) == Size), "gaussian: the size is ",
                    extent{size, size_y.value_or(size)}, ", but the type fixes it at ", Size);
    auto row = detail::gaussian_taps<channel>(size, sigma);
    auto column = detail::gaussian_taps<channel>(size_y.value_or(size), sigma_y.value_or(sigma));
    const detail::cell centre{static_cast<int>(row.size() / 2), static_cast<int>(column.size() / 2)};
    if constexpr (std::integral<channel> && std::same_as<In, Out>) {
      for (auto* taps : {&row, &column}) detail::quantise_taps(*taps, sizeof(channel) == 1 ? 256 : 65536);
      return detail::bind_separable<In, Out, Size, Size>(context, row, column, centre,
                                                         detail::fixed_point_arithmetic<channel>{});
    } else {
      return detail::bind_separable<In, Out, Size, Size>(context, row, column, centre,
                                                         detail::real_arithmetic<In, Out>{});
    }
  }
};

/// As `box_blur`. Throws `argument_error` for a size that is not positive.
inline auto box(extent size) {
  detail::require(size.width > 0 && size.height > 0 && std::max(size.width, size.height) <= detail::most_taps / 2,
                  "box: the size is ", size, ", but each side must be from 1 to ", detail::most_taps / 2);
  const auto ones = [](index_t count) { return std::vector<double>(static_cast<std::size_t>(count), 1); };
  return convolve_separable(ones(size.width), ones(size.height), {.scale = 1 / static_cast<double>(size.area())});
}

}  // namespace stage

/// Between images of one integer type it uses OpenCV's fixed-point arithmetic, and gives its pixels. For 8 bits those
/// can be a few levels from a true Gaussian's; an output of `float` gets the accurate taps.
///
/// Throws `argument_error` as `apply` does, for an even size or a negative sigma, and if both are 0.
template <executor Executor, image_like In, image_like Out>
void gaussian_blur(const Executor& where, const In& input, Out&& output, const gaussian_options& options) {
  using channel = channel_of<typename view_of<const In>::value_type>;
  const int width = detail::gaussian_size<channel>(options.size, options.sigma);
  const int height =
      detail::gaussian_size<channel>(options.size_y.value_or(options.size), options.sigma_y.value_or(options.sigma));
  detail::with_usual_size(width, height, [&]<int Size>() {
    detail::run_chain("gaussian_blur", where, input, output,
                      stage::gaussian<Size>{options.sigma, width, options.sigma_y, height},
                      detail::stencil_options_of(options));
  });
}

/// The mean of a window of `size`, anchored at (floor(width / 2), floor(height / 2)). Its cost grows with width +
/// height. Throws `argument_error` as `apply` does, and for a size that is not positive.
template <executor Executor, image_like In, image_like Out>
void box_blur(const Executor& where, const In& input, Out&& output, extent size, const stencil_options& options = {}) {
  detail::run_convolution(where, input, output, stage::box(size), options);
}

}  // namespace aperture
