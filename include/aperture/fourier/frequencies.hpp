// The frequencies of a transform's bins, and masks made from them. Every frame of an output gets the same values.
#pragma once

#include "aperture/core/detail/arguments.hpp"
#include "aperture/core/detail/math.hpp"

namespace aperture {

enum class frequency_order : unsigned char {
  fft,       ///< as a transform gives them: zero first, and the negative frequencies last
  centered,  ///< as `fftshift` leaves them: rising, with zero at index floor(n / 2)
};

struct frequency {
  double x;
  double y;
};

/// In cycles per pixel, as NumPy's `fftfreq`: from -floor(n / 2) / n, in steps of 1 / n.
APERTURE_INLINE double frequency_of(index_t bin, index_t count, frequency_order order = frequency_order::fft) {
  const index_t from_zero = order == frequency_order::centered ? bin - count / 2 : bin - (2 * bin >= count ? count : 0);
  return static_cast<double>(from_zero) / static_cast<double>(count);
}

struct frequency_options {
  /// The distance between pixels. Frequencies and radii are in cycles per unit of it.
  double spacing = 1;
  frequency_order order = frequency_order::centered;
};

namespace detail {

/// A bin on the circle is outside it, however its frequencies were rounded.
APERTURE_INLINE bool is_within(const frequency& at, double radius) {
  return at.x * at.x + at.y * at.y < radius * radius * (1 - 1e-14);
}

struct frequency_part {
  bool is_y;
  APERTURE_INLINE double operator()(const frequency& at) const { return is_y ? at.y : at.x; }
};

struct frequency_radius {
  APERTURE_INLINE double operator()(const frequency& at) const { return square_root(at.x * at.x + at.y * at.y); }
};

struct ring_mask {
  double inner;
  double outer;
  APERTURE_INLINE double operator()(const frequency& at) const {
    return is_within(at, outer) && !is_within(at, inner) ? 1 : 0;
  }
};

template <class Pixel, class Space, class Function>
struct tabulate_frequencies {
  image_view<Pixel, Space> output;
  frequency_options options;
  Function function;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const auto value =
        saturate_cast<Pixel>(function({frequency_of(x, output.width(), options.order) / options.spacing,
                                       frequency_of(y, output.height(), options.order) / options.spacing}));
    for (index_t frame = 0; frame < output.frames(); ++frame) output(x, y, frame) = value;
  }
};

template <class Executor, class Pixel, class Space, class Function>
APERTURE_HIDDEN void tabulate(const char* name, const Executor& where, const image_view<Pixel, Space>& output,
                              const frequency_options& options, const Function& function) {
  assert_memory<Executor, image_view<Pixel, Space>, image_view<Pixel, Space>>();
  static_assert(channel_type<Pixel>, "the output must have one real channel");
  require_positive(name, "spacing", options.spacing);
  backend<Space>::for_each(where, output.size(),
                           tabulate_frequencies<Pixel, Space, Function>{output, options, function}, 4);
}

}  // namespace detail

/// Each bin's frequency along x and along y. Throws `argument_error` if the shapes differ, and like the rest of these
/// calls unless the spacing is positive and finite.
template <executor Executor, image_like X, image_like Y>
APERTURE_HIDDEN void frequency_grid(const Executor& where, X&& along_x, Y&& along_y,
                                    const frequency_options& options = {}) {
  detail::require_shape("frequency_grid: the image for y", as_view(along_y), as_view(along_x).size(),
                        as_view(along_x).frames());
  detail::tabulate("frequency_grid", where, as_view(along_x), options, detail::frequency_part{false});
  detail::tabulate("frequency_grid", where, as_view(along_y), options, detail::frequency_part{true});
}

/// Each bin's distance from zero.
template <executor Executor, image_like Out>
APERTURE_HIDDEN void radial_frequency(const Executor& where, Out&& output, const frequency_options& options = {}) {
  detail::tabulate("radial_frequency", where, as_view(output), options, detail::frequency_radius{});
}

/// 1 where inner <= the radial frequency < outer, and 0 elsewhere. Throws `argument_error` unless 0 <= inner <= outer.
template <executor Executor, image_like Out>
APERTURE_HIDDEN void annular_mask(const Executor& where, Out&& output, double inner, double outer,
                                  const frequency_options& options = {}) {
  detail::require(inner >= 0 && outer >= inner, "annular_mask: the radii ", inner, " and ", outer,
                  " are not 0 <= inner <= outer");
  detail::tabulate("annular_mask", where, as_view(output), options, detail::ring_mask{inner, outer});
}

/// The same with no hole.
template <executor Executor, image_like Out>
APERTURE_HIDDEN void circular_mask(const Executor& where, Out&& output, double radius,
                                   const frequency_options& options = {}) {
  detail::require(radius >= 0, "circular_mask: the radius is ", radius, ", but must not be negative");
  detail::tabulate("circular_mask", where, as_view(output), options, detail::ring_mask{0, radius});
}

}  // namespace aperture
