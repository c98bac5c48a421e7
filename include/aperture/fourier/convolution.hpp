// Convolution through the frequency domain, whose cost does not grow with the kernel.
#pragma once

#include "aperture/fourier/filter.hpp"

namespace aperture {

struct convolution_filter_options {
  border_mode border = border_mode::mirror;
  /// For `border_mode::constant`.
  double border_value = 0;
  /// As in `frequency_filter_options`.
  index_t frames = 1;
};

/// A filter whose `apply` gives what `convolve` gives, to rounding, for images of one channel and of `size`: the taps
/// are not flipped, and are anchored at (floor(width / 2), floor(height / 2)). A pixel that is not finite spoils its
/// whole frame. It waits for the executor. Throws `argument_error` if the taps are empty or not finite.
template <real T, executor Executor, image_like Taps>
APERTURE_HIDDEN frequency_filter<T, Executor> make_convolution_filter(const Executor& where, extent size,
                                                                      const Taps& taps,
                                                                      const convolution_filter_options& options = {}) {
  using namespace detail;
  static_assert(std::same_as<typename view_of<const Taps>::memory_space, host_memory>,
                "the taps must be in host memory");
  const auto kernel = readable(taps);
  require(!kernel.empty() && kernel.frames() == 1,
          "make_convolution_filter: the kernel must be one frame of at least one tap");
  require(size.width > 0 && size.height > 0, "make_convolution_filter: the size ", size, " is empty");
  const extent reach{kernel.width() / 2, kernel.height() / 2};
  const extent canvas = next_fast_canvas({size.width + 2 * reach.width, size.height + 2 * reach.height});
  frequency_filter<T, Executor> filter(where, size,
                                       {canvas, options.border, {options.border_value, 0}, options.frames});

  // The response to one pixel at the origin, which is the taps turned about their anchor.
  host_image<complex<T>> response(canvas);
  std::fill_n(response.data(), canvas.area(), complex<T>{});
  for (index_t y = 0; y < kernel.height(); ++y) {
    for (index_t x = 0; x < kernel.width(); ++x) {
      const complex<T> tap = plain_load<T>{}(kernel(x, y));
      require(is_finite(tap), "make_convolution_filter: the tap at (", x, ", ", y, ") is not finite");
      response(wrap_index(reach.width - x, canvas.width), wrap_index(reach.height - y, canvas.height)) = tap;
    }
  }
  auto gains = make_copy(where, response);
  fft_plan<T, Executor> transform(where, canvas);
  transform.forward(gains);
  filter.set_transfer(gains);
  where.wait();
  return filter;
}

}  // namespace aperture
