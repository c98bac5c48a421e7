// Moves the zero frequency to the centre of a spectrum, and back, as NumPy does.
//
//     fftshift    rolls each chosen axis by floor(n / 2):  0 1 2 3 4  ->  3 4 0 1 2
//     ifftshift   rolls it by ceil(n / 2):                 0 1 2 3 4  ->  2 3 4 0 1
//
// The elements may be of any type. The tunings are `tune::block`, `tune::pixels_per_thread` (which counts loads of up
// to 16 bytes), `tune::resident_blocks`, and out of place `tune::global_pixels` (the default), `tune::shared_pixels`
// and `tune::texture_pixels`.
#pragma once

#include "aperture/fourier/detail/shift/launch.hpp"

namespace aperture {

/// The axes to shift.
struct shift_axes {
  bool x = true;  ///< along each row
  bool y = true;  ///< down each column
  bool frames = false;
};

namespace detail {

template <class View>
per_axis<index_t> shift_of(const View& image, const shift_axes& axes, bool inverse) {
  const auto half = [&](bool chosen, index_t count) { return chosen && count > 1 ? (count + int{inverse}) / 2 : 0; };
  return {half(axes.x, image.width()), half(axes.y, image.height()), half(axes.frames, image.frames())};
}

template <class Executor, class T, class Space>
APERTURE_HIDDEN void shift_in_place(const Executor& where, const image_view<T, Space>& image, const shift_axes& axes,
                                    bool inverse) {
  static_assert(shift_memory_of<Executor> == pixel_memory::global, "a shift in place reads only global memory");
  if constexpr (memory_check<Executor, image_view<T, Space>, image_view<T, Space>>::passed)
    roll_in_place(where, image, shift_of(image, axes, inverse));
}

}  // namespace detail

/// In place, with no other memory. It takes one pass over the image, or two if a chosen axis is odd.
template <executor Executor, image_like Image>
APERTURE_HIDDEN void fftshift(const Executor& where, Image&& image, const shift_axes& axes = {}) {
  detail::shift_in_place(where, as_view(image), axes, false);
}

template <executor Executor, image_like Image>
APERTURE_HIDDEN void ifftshift(const Executor& where, Image&& image, const shift_axes& axes = {}) {
  detail::shift_in_place(where, as_view(image), axes, true);
}

/// In one pass. Throws `argument_error` if the shapes differ, or if the images overlap without being the same.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void fftshift(const Executor& where, const In& input, Out&& output, const shift_axes& axes = {}) {
  if constexpr (detail::memory_check<Executor, In, Out>::passed)
    detail::roll("fftshift", where, input, as_view(output), detail::shift_of(as_view(input), axes, false));
}

template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void ifftshift(const Executor& where, const In& input, Out&& output, const shift_axes& axes = {}) {
  if constexpr (detail::memory_check<Executor, In, Out>::passed)
    detail::roll("ifftshift", where, input, as_view(output), detail::shift_of(as_view(input), axes, true));
}

}  // namespace aperture
