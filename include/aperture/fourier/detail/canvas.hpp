// The two ends of a frequency-domain filter: from an image to the canvas, and back.
#pragma once

#include "aperture/core/border.hpp"
#include "aperture/core/view.hpp"

namespace aperture::detail {

/// Where the first of `count` pixels lies on a centred canvas. Index floor(n / 2) of each then coincides.
APERTURE_HOST_DEVICE constexpr index_t centered_offset(index_t count, index_t canvas) { return canvas / 2 - count / 2; }

/// An image on a larger canvas, with a border around it.
template <class Pixel, class Space>
struct padded_image {
  image_view<const Pixel, Space> image;
  extent canvas;
  border_mode border;

  /// The image's column or row for one of the canvas, or -1 for a constant border.
  [[nodiscard]] APERTURE_INLINE index_t column(index_t x) const {
    return border_index(x - centered_offset(image.width(), canvas.width), image.width(), border);
  }
  [[nodiscard]] APERTURE_INLINE index_t row(index_t y) const {
    return border_index(y - centered_offset(image.height(), canvas.height), image.height(), border);
  }
};

/// A padded image, and the way from its pixels to the field that is transformed.
template <real T, class Pixel, class Space, class Load>
struct field_source {
  padded_image<Pixel, Space> padded;
  Load load;
  complex<T> beyond;  // for a constant border

  [[nodiscard]] APERTURE_INLINE complex<T> field_of(const Pixel& pixel) const { return call_user(load, pixel); }
};

/// The output, and the way from the filtered field to its pixels.
template <real T, class Pixel, class Space, class Store>
struct field_target {
  image_view<Pixel, Space> image;
  extent canvas;
  Store store;

  [[nodiscard]] APERTURE_INLINE index_t left() const { return centered_offset(image.width(), canvas.width); }
  [[nodiscard]] APERTURE_INLINE index_t top() const { return centered_offset(image.height(), canvas.height); }

  APERTURE_INLINE void put(const complex<T>& value, Pixel* pixel) const {
    if constexpr (std::is_invocable_v<const Store&, complex<T>, Pixel*>) {
      call_user(store, value, pixel);
    } else {
      *pixel = call_user(store, value);
    }
  }
};

}  // namespace aperture::detail
