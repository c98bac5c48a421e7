// The steps of phase-gradient autofocus (PGA) that run on the executor. A scatterer's phase history is what each pulse
// adds to its pixel.
#pragma once

#include "aperture/sar/detail/backprojection/direct_kernel.hpp"

namespace aperture::sar::detail {

/// Sums over the pixels that are finite.
struct power_sums {
  double count;
  double power;
  double squared_power;

  friend APERTURE_INLINE power_sums operator+(const power_sums& a, const power_sums& b) {
    return {a.count + b.count, a.power + b.power, a.squared_power + b.squared_power};
  }
  [[nodiscard]] double sharpness() const { return power > 0 ? count * (squared_power / power) / power : 0; }
};

template <real T>
APERTURE_INLINE double power_of(const complex<T>& value) {
  return is_finite(value) ? norm(complex_cast<double>(value)) : 0;
}

template <real T>
struct pixel_power {
  const complex<T>* pixels;

  APERTURE_INLINE power_sums operator()(index_t pixel) const {
    const double power = power_of(pixels[pixel]);
    return {is_finite(pixels[pixel]) ? 1. : 0., power, power * power};
  }
};

/// Finds the brightest pixel of each 16 x 16 square, so that one scatterer is not picked many times over.
template <real T, class Space>
struct find_brightest {
  static constexpr index_t side = 16;

  image_view<const complex<T>, Space> image;
  image_view<complex<T>, Space> values;
  image_view<pixel_index, Space> places;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    pixel_index best{x * side, y * side};
    double most = 0;
    for (index_t row = y * side; row < smaller((y + 1) * side, image.height()); ++row) {
      for (index_t column = x * side; column < smaller((x + 1) * side, image.width()); ++column) {
        if (const double power = power_of(image(column, row)); power > most) {
          most = power;
          best = {column, row};
        }
      }
    }
    values(x, y) = image(best.column, best.row);
    places(x, y) = best;
  }
};

template <real T>
struct is_bright {
  const complex<T>* values;
  double least_power;

  APERTURE_INLINE bool operator()(index_t square) const { return power_of(values[square]) > least_power; }
};

/// Writes one block's share of the histories, a row for each scatterer.
template <real T, class Space>
struct take_history {
  // `accumulate_pulse` reads these four.
  image_view<const complex<T>, Space> bins;
  const projection_pulse* pulses;
  int bin_count;
  bool periodic;

  const vec3* receivers;  // or null
  pixel_grid grid;
  const pixel_index* places;
  const index_t* picks;
  T scale;  // that keeps sums of squares in range
  image_view<complex<T>, Space> histories;

  APERTURE_INLINE void operator()(index_t pulse, index_t scatterer) const {
    const pixel_index place = places[picks[scatterer]];
    const vec3 point = grid.position(place.column, place.row);
    double range = length(point - pulses[pulse].position);
    if (receivers != nullptr) range = (range + length(point - receivers[pulse])) / 2;
    complex<T> term{};
    accumulate_pulse<1>(*this, static_cast<int>(pulse), range, term);
    histories(pulse, scatterer) = is_finite(term) ? term * scale : complex<T>{};
  }
};

/// Pads the histories, and corrects them by what has been found so far.
template <real T, class Space>
struct load_history {
  image_view<const complex<T>, Space> histories;
  const double* phases;
  image_view<complex<T>, Space> padded;

  APERTURE_INLINE void operator()(index_t pulse, index_t scatterer) const {
    padded(pulse, scatterer) =
        pulse < histories.width()
            ? histories(pulse, scatterer) * precise_phasor(wrapped_radians<T>(phases[pulse] / (2 * pi)))
            : complex<T>{};
  }
};

/// The spectrum of a phase history is the image in cross-range. This is PGA's centre shift: it finds the peak within
/// `reach` of the last centre.
template <real T, class Space>
struct find_center {
  image_view<const complex<T>, Space> spectra;
  index_t reach;
  double* centers;  // in bins

  APERTURE_INLINE void operator()(index_t scatterer, index_t /*y*/) const {
    const auto magnitude = [&](index_t bin) APERTURE_INLINE_LAMBDA {
      return static_cast<double>(square_root(norm(spectra(wrap_index(bin, spectra.width()), scatterer))));
    };
    const auto before = static_cast<index_t>(::rint(centers[scatterer]));
    index_t peak = before;
    double top = magnitude(peak);
    for (index_t bin = before - reach; bin <= before + reach; ++bin) {
      if (const double here = magnitude(bin); here > top) {
        top = here;
        peak = bin;
      }
    }
    const double fall = 2 * top - magnitude(peak - 1) - magnitude(peak + 1);
    const double vertex = fall > 0 ? (magnitude(peak + 1) - magnitude(peak - 1)) / (2 * fall) : 0;
    centers[scatterer] = static_cast<double>(peak) + smaller(larger(vertex, -0.5), 0.5);
  }
};

/// PGA's window: it zeroes all beyond `reach` of the centre, which is clutter and other scatterers.
template <real T, class Space>
struct window_spectrum {
  image_view<complex<T>, Space> spectra;
  index_t reach;
  const double* centers;

  APERTURE_INLINE void operator()(index_t bin, index_t scatterer) const {
    const auto first = static_cast<index_t>(::rint(centers[scatterer])) - reach;
    if (wrap_index(bin - first, spectra.width()) > 2 * reach) spectra(bin, scatterer) = {};
  }
};

/// Removes the linear phase that a scatterer has for being off its pixel's centre.
template <real T, class Space>
struct remove_doppler_offset {
  image_view<complex<T>, Space> padded;
  const double* centers;

  APERTURE_INLINE void operator()(index_t pulse, index_t scatterer) const {
    const double cycles = -centers[scatterer] * static_cast<double>(pulse) / static_cast<double>(padded.width());
    padded(pulse, scatterer) = padded(pulse, scatterer) * precise_phasor(wrapped_radians<T>(cycles));
  }
};

/// One product of two histories. After a narrow window every `stride`th pulse is enough.
template <real T, class Space>
struct correlate_histories {
  image_view<const complex<T>, Space> histories;
  index_t stride;
  image_view<complex<double>, Space> products;

  APERTURE_INLINE void operator()(index_t column, index_t row) const {
    if (column > row) return;
    complex<double> sum{};
    for (index_t pulse = 0; pulse < histories.width(); pulse += stride)
      sum = sum + complex_cast<double>(histories(pulse, row) * conj(histories(pulse, column)));
    products(row, column) = conj(sum);
    products(column, row) = sum;
  }
};

template <real T, class Space>
struct combine_histories {
  image_view<const complex<T>, Space> histories;
  const complex<double>* weights;
  complex<double>* common;

  APERTURE_INLINE void operator()(index_t pulse, index_t /*y*/) const {
    complex<double> sum{};
    for (index_t row = 0; row < histories.height(); ++row)
      sum = sum + complex_cast<double>(histories(pulse, row)) * conj(weights[row]);
    common[pulse] = sum;
  }
};

/// The gradient of the sharpness, sum
/// spectrum
/// ^4, with respect to each bin.
template <real T, class Space>
struct sharpness_gradient {
  image_view<complex<T>, Space> spectra;

  APERTURE_INLINE void operator()(index_t bin, index_t scatterer) const {
    spectra(bin, scatterer) = spectra(bin, scatterer) * norm(spectra(bin, scatterer));
  }
};

/// Correlates each pulse with that gradient. The result's phase is the correction that would raise the sharpness most.
template <real T, class Space>
struct compare_histories {
  image_view<const complex<T>, Space> histories;
  const double* phases;
  image_view<const complex<T>, Space> stressed;
  complex<double>* common;

  APERTURE_INLINE void operator()(index_t pulse, index_t /*y*/) const {
    complex<double> sum{};
    for (index_t row = 0; row < histories.height(); ++row)
      sum = sum + complex_cast<double>(histories(pulse, row)) * conj(complex_cast<double>(stressed(pulse, row)));
    common[pulse] = sum * precise_phasor(wrapped_radians<double>(phases[pulse] / (2 * pi)));
  }
};

}  // namespace aperture::sar::detail
