// Gradients and Laplacians. Channels are filtered apart, integers are exact until they saturate to the output's type,
// and every call throws as `apply` does.
//
//     Size     derivative             smoothing
//     3        -1 0 1                 1 2 1
//     5        -1 -2 0 2 1            1 4 6 4 1
//     7        -1 -4 -5 0 5 4 1       1 6 15 20 15 6 1
//     scharr   -1 0 1                 3 10 3
#pragma once

#include "aperture/image/chain.hpp"
#include "aperture/image/detail/stencil/ops/derivative.hpp"

namespace aperture {

/// A `Size` that stands for Scharr's 3 x 3 taps, which favour no direction as much as Sobel's do.
inline constexpr int scharr = detail::scharr_size;

enum class gradient_norm : unsigned char {
  l1,  ///< |gx| + |gy|
  l2,  ///< sqrt(gx^2 + gy^2)
};

struct magnitude_options {
  gradient_norm norm = gradient_norm::l1;
  /// As in `stencil_options`.
  border_mode border = border_mode::mirror;
  channel_values border_value{};
  std::optional<rectangle> region = std::nullopt;
};

namespace stage {

/// A magnitude hands on its input's type. From integers, the signed results hand on `int16_t` where that holds them,
/// and otherwise `float`.
template <int Size = 3, gradient_norm Norm = gradient_norm::l1>
struct sobel_magnitude
    : detail::derivative_stage<Size, Norm == gradient_norm::l1 ? detail::derivative::l1 : detail::derivative::l2> {};

template <int Size = 3>
struct sobel_x : detail::derivative_stage<Size, detail::derivative::x> {};

template <int Size = 3>
struct sobel_y : detail::derivative_stage<Size, detail::derivative::y> {};

template <int Size = 1>
struct laplacian : detail::derivative_stage<Size, detail::derivative::laplacian> {};

}  // namespace stage

/// The derivative along x: positive where the image brightens to the right.
template <int Size = 3, executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void sobel_x(const Executor& where, const In& input, Out&& output,
                             const stencil_options& options = {}) {
  detail::run_chain("sobel_x", where, input, output, stage::sobel_x<Size>{}, options);
}

/// The derivative along y: positive where the image brightens towards later rows.
template <int Size = 3, executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void sobel_y(const Executor& where, const In& input, Out&& output,
                             const stencil_options& options = {}) {
  detail::run_chain("sobel_y", where, input, output, stage::sobel_y<Size>{}, options);
}

/// The length of the gradient, in one pass.
template <int Size = 3, executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void sobel_magnitude(const Executor& where, const In& input, Out&& output,
                                     const magnitude_options& options = {}) {
  detail::require(options.norm <= gradient_norm::l2, "sobel_magnitude: norm is ", static_cast<int>(options.norm),
                  ", which is no gradient_norm");
  const stencil_options common = detail::stencil_options_of(options);
  if (options.norm == gradient_norm::l1) {
    detail::run_chain("sobel_magnitude", where, input, output, stage::sobel_magnitude<Size>{}, common);
  } else {
    detail::run_chain("sobel_magnitude", where, input, output, stage::sobel_magnitude<Size, gradient_norm::l2>{},
                      common);
  }
}

/// The sum of the second derivatives, as in OpenCV. `Size` 1 is the cross of five taps; 3, 5 and 7 smooth as Sobel
/// does.
template <int Size = 1, executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void laplacian(const Executor& where, const In& input, Out&& output,
                               const stencil_options& options = {}) {
  detail::run_chain("laplacian", where, input, output, stage::laplacian<Size>{}, options);
}

}  // namespace aperture
