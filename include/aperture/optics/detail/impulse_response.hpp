// Far propagation. There the transfer function turns too fast for any canvas to sample it, and the impulse response
// turns slowly. So Rayleigh and Sommerfeld's kernel is sampled, and its transform is the transfer function.
//
// The kernel is even, so only a quadrant is worked out: the offsets from 0 to the field's width and height. No two
// pixels of the field are a whole width apart, so the last column stands for that offset and all beyond it, which only
// ever meet the border. So does the last row.
#pragma once

#include "aperture/optics/detail/waves.hpp"

namespace aperture::optics::detail {

/// Lengths are in pixels, and the phase of the wave along the axis is dropped, as in `free_space`.
struct rayleigh_sommerfeld {
  double distance;  // above 0
  double wavenumber;

  /// The field of a point.
  [[nodiscard]] APERTURE_INLINE complex<double> of_point(double x, double y) const {
    const double aside_squared = x * x + y * y;
    const double range = square_root(aside_squared + distance * distance);
    const complex<double> strength{1 / (2 * pi * range), -wavenumber};
    return strength * turned(wavenumber * aside_squared / (range + distance)) *
           (distance / (range * range) * passed(x, range) * passed(y, range));
  }

  /// The field of an endless line of points, which is a Hankel function.
  [[nodiscard]] APERTURE_INLINE complex<double> of_line(double x) const {
    const double range = square_root(x * x + distance * distance);
    const double radians = 2 * pi * wavenumber * range;
    return complex<double>{-::y1(radians), ::j1(radians)} * turned(-wavenumber * distance) *
           (pi * wavenumber * distance / range * passed(x, range));
  }

 private:
  APERTURE_INLINE static complex<double> turned(double turns) { return precise_phasor(wrapped_radians<double>(turns)); }

  /// Fades the kernel out where it turns by half a cycle a pixel, beyond which it would alias. A sharp cut would
  /// diffract, so the fade is about a Fresnel zone wide.
  [[nodiscard]] APERTURE_INLINE double passed(double offset, double range) const {
    if (wavenumber <= 0.5) return 1;
    return ::erfc((wavenumber * offset / range - 0.5) * square_root(range / wavenumber) / fade_in_zones) / 2;
  }

  static constexpr double fade_in_zones = 1;
};

/// The last row and column start as half of all that lies along their lines, and `lump_tail` takes off the rest.
template <real T, class Space>
struct sample_response {
  rayleigh_sommerfeld kernel;
  bool has_tails;  // A dark border needs none.
  image_view<complex<T>, Space> quadrant;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const bool beyond_x = x == quadrant.width() - 1;
    const bool beyond_y = y == quadrant.height() - 1;
    complex<double> value{};
    if (!beyond_x && !beyond_y) {
      value = kernel.of_point(static_cast<double>(x), static_cast<double>(y));
    } else if (has_tails) {
      value =
          beyond_x && beyond_y ? complex<double>{0.25, 0} : kernel.of_line(static_cast<double>(beyond_x ? y : x)) * 0.5;
    }
    quadrant(x, y) = complex_cast<T>(value);
  }
};

/// Leaves at the end of one column, or of one row, the sum of the kernel from there to infinity.
template <real T, class Space>
struct lump_tail {
  image_view<complex<T>, Space> quadrant;
  bool down;

  APERTURE_INLINE void operator()(index_t line, index_t /*y*/) const {
    const auto at = [&](index_t i) -> complex<T>& { return down ? quadrant(line, i) : quadrant(i, line); };
    const index_t last = (down ? quadrant.height() : quadrant.width()) - 1;
    complex<double> near = complex_cast<double>(at(0)) * 0.5;
    APERTURE_UNROLL_BY(16)
    for (index_t i = 1; i < last; ++i) near = near + complex_cast<double>(at(i));
    at(last) = complex_cast<T>(complex_cast<double>(at(last)) - near);
  }
};

/// The whole kernel, with its centre at the canvas's first pixel. Going back conjugates it.
template <real T, class Space>
struct unfold_response {
  image_view<const complex<T>, Space> quadrant;
  bool backwards;
  image_view<complex<T>, Space> canvas;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const index_t column = smaller(x, canvas.width() - x);
    const index_t row = smaller(y, canvas.height() - y);
    complex<T> value{};
    if (column < quadrant.width() && row < quadrant.height()) {
      // Half way round the canvas, an offset and its opposite are one pixel.
      const int offsets = (2 * x == canvas.width() ? 2 : 1) * (2 * y == canvas.height() ? 2 : 1);
      value = quadrant(column, row) * static_cast<T>(offsets);
    }
    store_aligned(&canvas(x, y), backwards ? conj(value) : value);
  }
};

/// For a canvas of at least twice the field's sides.
template <real T, executor Executor>
class APERTURE_HIDDEN impulse_response {
  using space = memory_space_of<Executor>;

 public:
  impulse_response(const Executor& where, extent size, extent canvas, bool has_tails)
      : where_(where),
        has_tails_(has_tails),
        quadrant_(where, {size.width + 1, size.height + 1}),
        gains_(where, canvas),
        transform_(where, canvas) {}

  /// In FFT order. It lasts until the next call.
  image_view<const complex<T>, space> transfer_of(const free_space& travel) {
    const auto quadrant = quadrant_.view();
    const rayleigh_sommerfeld kernel{absolute(travel.distance), travel.wavenumber};
    backend<space>::for_each(where_, quadrant.size(), sample_response<T, space>{kernel, has_tails_, quadrant}, 64);
    if (has_tails_) {
      backend<space>::for_each(where_, {quadrant.width(), 1}, lump_tail<T, space>{quadrant, true}, quadrant.height());
      backend<space>::for_each(where_, {quadrant.height(), 1}, lump_tail<T, space>{quadrant, false}, quadrant.width());
    }
    backend<space>::for_each(where_, gains_.size(),
                             unfold_response<T, space>{quadrant, travel.distance < 0, gains_.view()});
    transform_.forward(gains_);
    return gains_.view();
  }

  [[nodiscard]] index_t bytes() const { return quadrant_.bytes() + gains_.bytes() + transform_.bytes(); }

 private:
  Executor where_;
  bool has_tails_;
  image<complex<T>, space> quadrant_;
  image<complex<T>, space> gains_;
  fft_plan<T, Executor> transform_;
};

}  // namespace aperture::optics::detail
