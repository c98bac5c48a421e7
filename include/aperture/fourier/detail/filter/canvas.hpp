// The two ends of a frequency-domain filter: from an image to the canvas, and back.
#pragma once

#include "aperture/core/border.hpp"
#include "aperture/core/view.hpp"
#include "aperture/fourier/frequencies.hpp"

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

/// A complex pixel as it is, and a real one as the real part.
template <real T>
struct plain_load {
  template <class Pixel>
  APERTURE_INLINE complex<T> operator()(const Pixel& pixel) const {
    if constexpr (channel_type<Pixel>) {
      return {saturate_cast<T>(pixel), 0};
    } else {
      return complex_cast<T>(pixel);
    }
  }
};

struct plain_store {
  template <real T, class Pixel>
  APERTURE_INLINE void operator()(const complex<T>& value, Pixel* pixel) const {
    if constexpr (channel_type<Pixel>) {
      *pixel = saturate_cast<Pixel>(value.re);
    } else {
      *pixel = complex_cast<typename Pixel::value_type>(value);
    }
  }
};

/// The gain of a bin, with the inverse transform's 1 / n in it.
template <real T, class Transfer>
struct scaled_gain {
  Transfer transfer;
  extent canvas;
  frequency_order order;  // of an image of gains
  T scale = 1 / static_cast<T>(canvas.area());

  APERTURE_INLINE complex<T> operator()(index_t x, index_t y) const {
    if constexpr (requires { transfer.pitch(); }) {
      return plain_load<T>{}(transfer(place_of(x, canvas.width), place_of(y, canvas.height))) * scale;
    } else {
      return plain_load<T>{}(
                 call_user(transfer, frequency{frequency_of(x, canvas.width), frequency_of(y, canvas.height)})) *
             scale;
    }
  }

  [[nodiscard]] APERTURE_INLINE index_t place_of(index_t bin, index_t count) const {
    const index_t place = order == frequency_order::centered ? bin + count / 2 : bin;
    return place < count ? place : place - count;
  }
};

}  // namespace aperture::detail
