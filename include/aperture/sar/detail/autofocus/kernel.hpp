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
  index_t first_row;  // of `image`, in the whole grid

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
    places(x, y) = {best.column, first_row + best.row};
  }
};

template <real T>
struct is_bright {
  const complex<T>* values;
  double least_power;

  APERTURE_INLINE bool operator()(index_t square) const { return power_of(values[square]) > least_power; }
};

/// The scatterers' phase histories, a row for each, in the whole band or in one of two looks.
///
/// `center` is the profile at the scatterer, and `slope` is j times its difference across two bins, which weights the
/// band by an odd function. So center + mix slope leans to one half of the band, and center - mix slope to the other.
/// Their noise is uncorrelated if mix^2 is the ratio of the two parts' powers.
template <real T, class Space>
struct phase_histories {
  image_view<complex<T>, Space> center;
  image_view<complex<T>, Space> slope;
  T mix = 0;

  [[nodiscard]] phase_histories look(double signed_mix) const { return {center, slope, static_cast<T>(signed_mix)}; }
  [[nodiscard]] APERTURE_INLINE extent size() const { return center.size(); }
  [[nodiscard]] APERTURE_INLINE index_t width() const { return center.width(); }
  [[nodiscard]] APERTURE_INLINE index_t height() const { return center.height(); }
  APERTURE_INLINE complex<T> operator()(index_t pulse, index_t row) const {
    return center(pulse, row) + slope(pulse, row) * mix;
  }
};

struct part_powers {
  double center;
  double slope;

  friend APERTURE_INLINE part_powers operator+(const part_powers& a, const part_powers& b) {
    return {a.center + b.center, a.slope + b.slope};
  }
};

/// The powers of those two parts at one bin of every `stride`th profile.
template <real T, class Space>
struct look_powers {
  image_view<const complex<T>, Space> bins;
  index_t stride;

  APERTURE_INLINE part_powers operator()(index_t item) const {
    constexpr T fraction = 0.2113F;  // Linear interpolation here loses as much power as it does on average.
    const complex<T>* first = bins.row(item / (bins.width() - 3) * stride) + item % (bins.width() - 3);
    const auto at = [&](int bin) { return first[bin] * (1 - fraction) + first[bin + 1] * fraction; };
    return {power_of(at(1)), power_of(at(2) - at(0))};
  }
};

/// Writes one block's share of the histories.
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
  phase_histories<T, Space> histories;
  index_t marked_pulse;  // Each scatterer's bin in this pulse goes to `marked_bins`.
  double* marked_bins;

  APERTURE_INLINE void operator()(index_t pulse, index_t scatterer) const {
    const pixel_index place = places[picks[scatterer]];
    const vec3 point = grid.position(place.column, place.row);
    const double range = pulses[pulse].range_to(point, receivers == nullptr ? nullptr : receivers + pulse);
    if (pulse == marked_pulse) marked_bins[scatterer] = pulses[pulse].bin_at(range - pulses[pulse].reference_range);

    const auto term = [&](int bins_away) {
      const double metres = bins_away / pulses[pulse].bins_per_metre;
      complex<T> sum{};
      accumulate_pulse<1>(*this, static_cast<int>(pulse), range + metres, sum);
      return is_finite(sum) ? sum * scale * phasor(wrapped_radians<T>(-metres * pulses[pulse].cycles_per_metre))
                            : complex<T>{};
    };
    histories.center(pulse, scatterer) = term(0);
    histories.slope(pulse, scatterer) = (term(1) - term(-1)) * complex<T>{0, 1};
  }
};

/// Pads the histories, and corrects them by what has been found so far.
template <real T, class Space>
struct load_history {
  phase_histories<T, Space> histories;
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
  phase_histories<T, Space> histories;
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

/// Sums over a spectrum of |bin|^4, |bin|^6 and log |bin|^2.
struct spectrum_moments {
  double fourth;
  double sixth;
  double logarithms;
};

/// Each call sums every `results.width()`th bin.
template <real T, class Space>
struct sum_moments {
  image_view<const complex<T>, Space> spectra;
  image_view<spectrum_moments, Space> results;

  APERTURE_INLINE void operator()(index_t first, index_t scatterer) const {
    spectrum_moments sums{};
    for (index_t bin = first; bin < spectra.width(); bin += results.width()) {
      const double power = power_of(spectra(bin, scatterer));
      sums = {sums.fourth + power * power, sums.sixth + power * power * power, sums.logarithms + ::log(power + 1e-30)};
    }
    results(first, scatterer) = sums;
  }
};

/// A few pulses of a corrected history, moved to zero Doppler and summed; and the weights of those that hold anything.
struct history_block {
  complex<double> sum;
  double weight;
};

template <real T, class Space>
struct sum_history_block {
  phase_histories<T, Space> histories;
  const double* phases;
  const double* weights;
  const double* centers;
  double cycles_per_bin;
  index_t pulses_each;
  image_view<history_block, Space> blocks;

  APERTURE_INLINE void operator()(index_t block, index_t scatterer) const {
    history_block total{};
    for (index_t pulse = block * pulses_each; pulse < smaller((block + 1) * pulses_each, histories.width()); ++pulse) {
      const double cycles = phases[pulse] / (2 * pi) - centers[scatterer] * cycles_per_bin * static_cast<double>(pulse);
      const complex<T> value = histories(pulse, scatterer);
      total.sum = total.sum + complex_cast<double>(value * precise_phasor(wrapped_radians<T>(cycles)));
      if (value.re != 0 || value.im != 0) total.weight += weights[pulse];
    }
    blocks(block, scatterer) = total;
  }
};

}  // namespace aperture::sar::detail
