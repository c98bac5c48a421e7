// Convolution with the user's own taps.
//
//     sum          = sum over i, j of  taps[j][i] input(x + i - anchor.x, y + j - anchor.y)
//     output(x, y) = saturate_cast(scale sum + offset)
//
// The kernel is not flipped, as in OpenCV's `filter2D`. Channels are filtered apart. Sums are in `float` unless either
// image is `double`, and have the same bits on every processor.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <vector>

#include "aperture/image/chain.hpp"
#include "aperture/image/detail/stencil/ops/gaussian_taps.hpp"
#include "aperture/image/detail/stencil/ops/linear.hpp"

namespace aperture {

/// The tap that lies on the output's pixel.
struct anchor_point {
  int x = 0;
  int y = 0;
};

struct kernel_options {
  double scale = 1;
  double offset = 0;
  /// By default (floor(width / 2), floor(height / 2)). Taps of a fixed size cannot have another.
  std::optional<anchor_point> anchor = std::nullopt;
};

/// The fields of `stencil_options`, and those of `kernel_options`.
struct convolution_options {
  border_mode border = border_mode::mirror;
  channel_values border_value{};
  std::optional<rectangle> region = std::nullopt;
  double scale = 1;
  double offset = 0;
  std::optional<anchor_point> anchor = std::nullopt;
};

/// An array, `std::array`, vector or span of numbers in host memory. Where its type gives the size, that is fixed.
template <class Taps>
concept tap_list = std::ranges::sized_range<const Taps> && std::is_arithmetic_v<std::ranges::range_value_t<const Taps>>;

/// `Number taps[height][width]`, whose size is fixed, or an image or view of numbers in host memory.
template <class Taps>
concept tap_grid = (std::rank_v<Taps> == 2 && std::is_arithmetic_v<std::remove_all_extents_t<Taps>>) ||
                   (image_like<const Taps> && std::is_arithmetic_v<typename view_of<const Taps>::value_type> &&
                    std::same_as<typename view_of<const Taps>::memory_space, host_memory>);

namespace detail {

template <class Taps>
inline constexpr int fixed_length = static_cast<int>(std::extent_v<Taps>);
template <class Number, std::size_t Count>
inline constexpr int fixed_length<std::array<Number, Count>> = static_cast<int>(Count);

/// Throws, with the name, for a stack of frames.
template <tap_grid Taps>
extent size_of_grid([[maybe_unused]] const char* name, [[maybe_unused]] const Taps& taps) {
  if constexpr (std::is_array_v<Taps>) {
    return {std::extent_v<Taps, 1>, std::extent_v<Taps, 0>};
  } else {
    require_shape(name, as_view(taps), as_view(taps).size());
    return as_view(taps).size();
  }
}

/// Row by row.
template <tap_grid Taps>
std::vector<double> values_of_grid(const Taps& taps) {
  std::vector<double> all;
  if constexpr (std::is_array_v<Taps>) {
    for (const auto& row : taps) all.insert(all.end(), std::begin(row), std::end(row));
  } else {
    const auto view = as_view(taps);
    for (index_t y = 0; y < view.height(); ++y) all.insert(all.end(), view.row(y), view.row(y) + view.width());
  }
  return all;
}

/// Either all the taps, row by row, or a row's followed by a column's.
struct kernel {
  std::vector<double> taps;
  cell size;
  kernel_options options;

  kernel(std::vector<double> all, extent shape, const kernel_options& given) : taps(std::move(all)), options(given) {
    require(shape.width > 0 && shape.height > 0 && taps.size() <= most_taps, "convolve: the kernel is ", shape,
            ", but must have from 1 to ", most_taps, " taps");
    size = {static_cast<int>(shape.width), static_cast<int>(shape.height)};
    for (const double tap : taps) require(is_finite(tap), "convolve: a tap is ", tap, ", but must be finite");
    const cell at = anchor();
    require(at.column >= 0 && at.column < size.column && at.row >= 0 && at.row < size.row, "convolve: the anchor (",
            at.column, ", ", at.row, ") is not inside a kernel of ", shape);
  }

  [[nodiscard]] cell anchor() const {
    return options.anchor ? cell{options.anchor->x, options.anchor->y} : cell{size.column / 2, size.row / 2};
  }
  [[nodiscard]] bool is_centred() const { return anchor().column == size.column / 2 && anchor().row == size.row / 2; }
};

/// `Width` and `Height` are 0 where only the run knows them.
template <int Width, int Height, bool Separable>
struct convolution_stage {
  kernel weights;

  using is_stage = void;
  template <class In>
  using result = In;
  static constexpr bool is_linear = true;

  void check_complex() const {
    require(weights.options.offset == 0, "convolve: complex pixels take no offset; `convert` adds one");
  }

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    assert_pixel_types<In, Out>();
    require(Width == 0 || Height == 0 || weights.is_centred(),
            "convolve: taps of a fixed size are anchored at their centre; pass a view or a vector for another anchor");
    const real_arithmetic<In, Out> finish{weights.options.scale, weights.options.offset};
    const std::span<const double> taps = weights.taps;
    if constexpr (Separable) {
      const auto width = static_cast<std::size_t>(weights.size.column);
      return bind_separable<In, Out, Width, Height>(context, taps.first(width), taps.subspan(width), weights.anchor(),
                                                    finish);
    } else {
      return bind_dense<In, Out, Width, Height>(context, taps, weights.size, weights.anchor(), finish);
    }
  }
};

/// Calls `run.operator()<Size>()` with the size of a small square kernel, which is worth unrolling, or else with 0.
/// Those sizes are the odd ones from 3 to `Largest`.
template <int Largest, class Group>
void with_usual_size([[maybe_unused]] index_t width, [[maybe_unused]] index_t height, const Group& run) {
  if constexpr (Largest < 3) {
    run.template operator()<0>();
  } else if (width == Largest && height == Largest) {
    run.template operator()<Largest>();
  } else {
    with_usual_size<Largest - 2>(width, height, run);
  }
}

template <class Executor, class In, class Out, int Width, int Height, bool Separable>
APERTURE_HIDDEN void run_convolution(const Executor& where, const In& input, Out& output,
                                     const convolution_stage<Width, Height, Separable>& given,
                                     const stencil_options& options) {
  if constexpr (Width > 0 && Height > 0) {
    run_chain("convolve", where, input, output, given, options);
  } else {
    const kernel& weights = given.weights;
    with_usual_size<Separable ? 9 : 7>(
        weights.is_centred() ? weights.size.column : 0, weights.size.row, [&]<int Size>() {
          run_chain("convolve", where, input, output, convolution_stage<Size, Size, Separable>{weights}, options);
        });
  }
}

}  // namespace detail

namespace stage {

/// As `aperture::convolve`.
template <tap_grid Taps>
auto convolve(const Taps& taps, const kernel_options& options = {}) {
  const extent size = detail::size_of_grid("convolve: the kernel", taps);
  return detail::convolution_stage<std::extent_v<Taps, 1>, std::extent_v<Taps, 0>, false>{
      {detail::values_of_grid(taps), size, options}};
}

/// As `aperture::convolve_separable`.
template <tap_list RowTaps, tap_list ColumnTaps>
auto convolve_separable(const RowTaps& row_taps, const ColumnTaps& column_taps, const kernel_options& options = {}) {
  std::vector<double> all(std::begin(row_taps), std::end(row_taps));
  all.insert(all.end(), std::begin(column_taps), std::end(column_taps));
  return detail::convolution_stage<detail::fixed_length<RowTaps>, detail::fixed_length<ColumnTaps>, true>{
      {std::move(all), {std::ssize(row_taps), std::ssize(column_taps)}, options}};
}

}  // namespace stage

/// The output may have another channel type than the input. Throws `argument_error` as `apply` does, and for a kernel
/// that is empty, is not finite, or does not hold its anchor.
template <executor Executor, image_like In, image_like Out, tap_grid Taps>
APERTURE_HIDDEN void convolve(const Executor& where, const In& input, Out&& output, const Taps& taps,
                              const convolution_options& options = {}) {
  detail::run_convolution(where, input, output, stage::convolve(taps, {options.scale, options.offset, options.anchor}),
                          detail::stencil_options_of(options));
}

/// The same for taps[j][i] = column_taps[j] row_taps[i]. Rows are summed first, and not rounded to the pixel type.
template <executor Executor, image_like In, image_like Out, tap_list RowTaps, tap_list ColumnTaps>
APERTURE_HIDDEN void convolve_separable(const Executor& where, const In& input, Out&& output, const RowTaps& row_taps,
                                        const ColumnTaps& column_taps, const convolution_options& options = {}) {
  detail::run_convolution(
      where, input, output,
      stage::convolve_separable(row_taps, column_taps, {options.scale, options.offset, options.anchor}),
      detail::stencil_options_of(options));
}

}  // namespace aperture
