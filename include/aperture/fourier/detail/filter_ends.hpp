// What a frequency filter does by default as it loads and stores a pixel, and how it reads a gain.
#pragma once

#include "aperture/fourier/detail/canvas.hpp"
#include "aperture/fourier/frequencies.hpp"

namespace aperture::detail {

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
  T scale = 1 / static_cast<T>(canvas.area());

  APERTURE_INLINE complex<T> operator()(index_t x, index_t y) const {
    if constexpr (requires { transfer.pitch(); }) {
      return plain_load<T>{}(transfer(x, y)) * scale;
    } else {
      return plain_load<T>{}(
                 call_user(transfer, frequency{frequency_of(x, canvas.width), frequency_of(y, canvas.height)})) *
             scale;
    }
  }
};

}  // namespace aperture::detail
