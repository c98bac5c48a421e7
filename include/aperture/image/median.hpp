// The median filter.
#pragma once

#include "aperture/image/chain.hpp"
#include "aperture/image/detail/stencil/ops/rank.hpp"

namespace aperture {

/// The fields of `stencil_options`, with the border that OpenCV's `medianBlur` has.
struct median_options {
  border_mode border = border_mode::replicate;
  channel_values border_value{};
  std::optional<rectangle> region = std::nullopt;
};

namespace stage {

/// As `median_blur`.
template <int Size>
struct median {
  static_assert(Size == 3 || Size == 5, "a median is of 3 x 3 or 5 x 5 pixels");

  using is_stage = void;
  template <class In>
  using result = In;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    detail::assert_pixel_types<In, Out>();
    return std::tuple{context.linked(detail::median_op<In, Out, Size>{})};
  }
};

}  // namespace stage

/// The median of each channel over `Size` x `Size` pixels, where `Size` is 3 or 5. NaN counts as the largest value.
/// Throws `argument_error` as `apply` does.
template <int Size = 3, executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void median_blur(const Executor& where, const In& input, Out&& output,
                                 const median_options& options = {}) {
  detail::run_chain("median_blur", where, input, output, stage::median<Size>{}, detail::stencil_options_of(options));
}

}  // namespace aperture
