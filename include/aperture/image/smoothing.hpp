// Gaussian and box filters.
#pragma once

#include "aperture/image/convolution.hpp"
#include "aperture/image/detail/stencil/running_box.hpp"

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

namespace detail {

template <class In, class Out, int Size>
inline constexpr bool has_binomial_op =
    std::same_as<In, Out> && std::same_as<channel_of<In>, std::uint8_t> && (Size == 3 || Size == 5);

/// Beyond this size the tensor cores are faster than packed pairs.
inline constexpr int largest_packed_gaussian = 5;

/// `Size` is 0, or the size on both axes.
template <int Size>
struct gaussian_stage {
  double sigma = 0;
  int size = Size;
  std::optional<double> sigma_y = std::nullopt;
  std::optional<int> size_y = std::nullopt;

  using is_stage = void;
  template <class In>
  using result = In;
  static constexpr bool is_linear = true;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    assert_pixel_types<In, Out>();
    using channel = channel_of<In>;
    auto row = gaussian_taps<channel>(size, sigma);
    auto column = gaussian_taps<channel>(size_y.value_or(size), sigma_y.value_or(sigma));
    const cell centre{static_cast<int>(row.size() / 2), static_cast<int>(column.size() / 2)};
    if constexpr (std::integral<channel> && std::same_as<In, Out>) {
      for (auto* taps : {&row, &column}) quantise_taps(*taps, sizeof(channel) == 1 ? 256 : 65536);
      if constexpr (binds_banded<Binder, In, Out> && (Size == 0 || Size > largest_packed_gaussian)) {
        return bind_banded<In>(context, row, column, fixed_point_byte{});
      } else {
        return bind_separable<In, Out, Size, Size>(context, row, column, centre, fixed_point_arithmetic<channel>{});
      }
    } else {
      return bind_separable<In, Out, Size, Size>(context, row, column, centre, real_arithmetic<In, Out>{});
    }
  }
};

/// `Size` is 0, or the size on both axes, which is then under 8. Sliding windows take so few terms in the same order.
template <int Size>
struct box_stage {
  cell size;

  using is_stage = void;
  template <class In>
  using result = In;
  static constexpr bool is_linear = true;

  [[nodiscard]] double weight() const { return 1 / (static_cast<double>(size.column) * size.row); }

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    assert_pixel_types<In, Out>();
    const real_arithmetic<In, Out> finish{weight()};
    const auto ones = [](int count) { return std::vector<double>(static_cast<std::size_t>(count), 1); };
    if constexpr (binds_banded<Binder, In, Out>) {
      return bind_banded<In>(context, ones(size.column), ones(size.row), mean_byte{finish.scale});
    } else if constexpr (Size > 0) {
      return bind_separable<In, Out, Size, Size>(context, ones(Size), ones(Size), {}, finish);
    } else {
      return bind_box(context, size, finish);
    }
  }

  template <class Out, class Executor, class In>
    requires(Size == 0 && sizeof(channel_of<In>) == 1 && !runs_gpu_tiles<Executor>)
  [[nodiscard]] APERTURE_HIDDEN bool run_unstaged(const Executor& where, const memory_reader<In, host_memory>& reader,
                                                  const chain_job& job, const channel_values& border) const {
    if (index_t{size.column} * size.row < least_running_area || !has_int_sum(size)) return false;
    // A mean of bytes is within a byte's range, so it needs no clamp.
    using finish = std::conditional_t<std::same_as<In, Out>, mean_byte, real_arithmetic<In, Out>>;
    launch_running_box<Out>(where, reader.image, job, size, pixel_of<In>(border),
                            finish{real_arithmetic<In, Out>{weight()}.scale});
    return true;
  }
};

/// Whether an executor filters these images on its tensor cores.
template <class Executor, class In, class Out>
inline constexpr bool filters_banded =
    binds_banded<binder<Executor, tap_memory_of<Executor>>, typename view_of<const In>::value_type,
                 typename view_of<Out>::value_type>;

}  // namespace detail

namespace stage {

/// As `gaussian_blur`, with a size that is fixed: `gaussian<5>{}`, or `gaussian<5>::with_sigma(1.2)`.
template <int Size>
struct gaussian {
  static_assert(Size > 0 && Size % 2 == 1, "a Gaussian has an odd number of taps");

  static detail::gaussian_stage<Size> with_sigma(double sigma) { return {sigma}; }

  using is_stage = void;
  template <class In>
  using result = In;
  static constexpr bool is_linear = true;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    if constexpr (detail::has_binomial_op<In, Out, Size> && Binder::memory == detail::tap_memory::automatic) {
      return std::tuple{context.linked(detail::binomial_op<In, Size>{})};
    } else {
      return with_sigma(0).template bind<In, Out>(context);
    }
  }
};

/// As `gaussian_blur`, with a size that only the run knows: `gaussian_blur{.sigma = 2.5}`. Its fields are those of
/// `gaussian_options`.
using gaussian_blur = detail::gaussian_stage<0>;

/// As `box_blur`. Throws `argument_error` for a size that is not positive.
inline auto box(extent size) {
  detail::require(size.width > 0 && size.height > 0 && std::max(size.width, size.height) <= detail::most_taps / 2,
                  "box: the size is ", size, ", but each side must be from 1 to ", detail::most_taps / 2);
  return detail::box_stage<0>{{static_cast<int>(size.width), static_cast<int>(size.height)}};
}

}  // namespace stage

/// Between images of one integer type it uses OpenCV's fixed-point arithmetic, and gives its pixels. For 8 bits those
/// can be a few levels from a true Gaussian's; an output of `float` gets the accurate taps.
///
/// Throws `argument_error` as `apply` does, for an even size or a negative sigma, and if both are 0.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void gaussian_blur(const Executor& where, const In& input, Out&& output,
                                   const gaussian_options& options) {
  using in = typename view_of<const In>::value_type;
  const double sigma_y = options.sigma_y.value_or(options.sigma);
  const int width = detail::gaussian_size<channel_of<in>>(options.size, options.sigma);
  const int height = detail::gaussian_size<channel_of<in>>(options.size_y.value_or(options.size), sigma_y);
  const auto run = [&](const auto& chosen) {
    detail::run_chain("gaussian_blur", where, input, output, chosen, detail::stencil_options_of(options));
  };
  constexpr int largest = detail::filters_banded<Executor, In, Out> ? detail::largest_packed_gaussian : 9;
  detail::with_usual_size<largest>(width, height, [&]<int Size>() {
    if constexpr (detail::has_binomial_op<in, typename view_of<Out>::value_type, Size>) {
      if (options.sigma == 0 && sigma_y == 0) return run(stage::gaussian<Size>{});
    }
    run(detail::gaussian_stage<Size>{options.sigma, width, sigma_y, height});
  });
}

/// The mean of a window of `size`, anchored at (floor(width / 2), floor(height / 2)). Its cost hardly grows with
/// the size. Throws `argument_error` as `apply` does, and for a size that is not positive.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void box_blur(const Executor& where, const In& input, Out&& output, extent size,
                              const stencil_options& options = {}) {
  const detail::cell sides = stage::box(size).size;
  detail::with_usual_size<detail::filters_banded<Executor, In, Out> ? 0 : 5>(size.width, size.height, [&]<int Size>() {
    detail::run_chain("box_blur", where, input, output, detail::box_stage<Size>{sides}, options);
  });
}

}  // namespace aperture
