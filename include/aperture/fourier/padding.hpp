// Padding and cropping about the centre. Pixel (floor(width / 2), floor(height / 2)) of each image is the same one, so
// the zero of a centred spectrum stays the zero, whichever sides are odd.
#pragma once

#include "aperture/core/detail/arguments.hpp"
#include "aperture/fourier/detail/filter/canvas.hpp"

namespace aperture {
namespace detail {

template <class Pixel, class Space>
struct pad_pixel {
  padded_image<Pixel, Space> padded;
  Pixel beyond;
  image_view<Pixel, Space> output;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const index_t column = padded.column(x);
    const index_t row = padded.row(y);
    for (index_t frame = 0; frame < output.frames(); ++frame) {
      output(x, y, frame) = column < 0 || row < 0 ? beyond : padded.image(column, row, frame);
    }
  }
};

}  // namespace detail

template <class Pixel>
struct pad_options {
  border_mode border = border_mode::constant;
  Pixel border_value{};
};

/// Throws `argument_error` if the input is empty, is larger than the output or overlaps it, or if their frames differ.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void pad_centered(const Executor& where, const In& input, Out&& output,
                                  const pad_options<typename view_of<Out>::value_type>& options = {}) {
  using namespace detail;
  using space = memory_space_of<Executor>;
  using element = typename view_of<Out>::value_type;
  assert_memory<Executor, In, Out>();
  static_assert(image_of<const In, const element, space>, "the two images must have one element type");
  const auto from = readable(input);
  const auto to = as_view(output);
  require(from.size().area() > 0 && from.width() <= to.width() && from.height() <= to.height(),
          "pad_centered: the input is ", from.size(), ", but must be from 1 x 1 to ", to.size());
  require_shape("pad_centered: the output", to, to.size(), from.frames());
  require(!may_overlap(from, to), "pad_centered: the output overlaps the input");
  require_border("pad_centered", options.border);
  backend<space>::for_each(where, to.size(),
                           pad_pixel<element, space>{{from, to.size(), options.border}, options.border_value, to});
}

/// A view of the middle of every frame. Throws `argument_error` if it does not fit.
template <image_like Image>
auto crop_centered(Image& image, extent size) {
  const auto whole = as_view(image);
  return whole.crop({detail::centered_offset(size.width, whole.width()),
                     detail::centered_offset(size.height, whole.height()), size.width, size.height});
}

template <class T, class Space>
image_view<T, Space> crop_centered(image_view<T, Space>&& view, extent size) {
  return aperture::crop_centered(view, size);
}

}  // namespace aperture
