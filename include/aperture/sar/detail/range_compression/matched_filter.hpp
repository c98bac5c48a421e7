// What turns echoes in time into frequency samples: an FFT, and a weight for each frequency that is kept.
#pragma once

#include <vector>

#include "aperture/core/detail/math.hpp"
#include "aperture/sar/pulses.hpp"

namespace aperture::sar::detail {

struct matched_filter {
  index_t echo_samples = 0;
  /// Of the FFT. It has room for every delay at which a pulse overlaps the echo, so the correlation does not wrap.
  index_t length = 0;
  /// The reference range, in samples after the echo's first.
  double reference = 0;
  bool real_echoes = false;
  bool removes_mean = false;

  /// The frequencies that may be used are `count` points of the FFT from `first`, which may be negative.
  sample_band passband{};
  /// Those of them that the pulse fills, likewise. They are the collection's samples.
  sample_band pulse_band{};
  /// The pulse's own, over the passband. It is empty for one that is already short.
  std::vector<complex<double>> spectrum{};

  /// A window spans the pulse's band. With none, the filter takes in the spectrum's tails too, as a correlation in time
  /// does.
  [[nodiscard]] sample_band band_under(const window& taper) const {
    return taper.shape == window_shape::none ? passband : pulse_band;
  }

  /// The first row holds the weights, which under that window give a target its own amplitude. The second holds what a
  /// sum of 1 over the echo, evenly spread, adds to each frequency; or zeros, if the mean stays.
  template <real T>
  [[nodiscard]] host_image<complex<T>> table_for(const window& taper) const {
    const sample_band band = band_under(taper);
    const auto pulse_at = [&](index_t k) {
      return spectrum.empty() ? complex<double>{1, 0}
                              : spectrum[static_cast<std::size_t>(band.first - passband.first + k)];
    };
    const window_weights weights(taper, band.count);
    double weight = 0;
    double power = 0;
    for (index_t k = 0; k < band.count; ++k) weight += weights(k), power += weights(k) * norm(pulse_at(k));
    const auto points = static_cast<double>(length);
    const auto samples = static_cast<double>(echo_samples);
    const double gain =
        spectrum.empty() ? (real_echoes ? 2 : 1) * static_cast<double>(band.count) / points : weight / power;

    host_image<complex<T>> table({band.count, 2});
    for (index_t k = 0; k < band.count; ++k) {
      const double cycles = static_cast<double>(band.first + k) / points;  // for each sample
      const auto delayed = [&](double by) { return precise_phasor(wrapped_radians<double>(cycles * by)); };
      const double dirichlet = cycles == 0 ? 1 : std::sin(pi * cycles * samples) / (samples * std::sin(pi * cycles));
      table(k, 0) = complex_cast<T>(conj(pulse_at(k)) * delayed(reference) * gain);
      table(k, 1) = complex_cast<T>(delayed((1 - samples) / 2) * (removes_mean ? dirichlet : 0));
    }
    return table;
  }
};

/// One frequency sample, from the FFT of an echo.
template <real T, class Space>
struct filter_echo {
  image_view<const complex<T>, Space> spectra;
  index_t first_point;
  image_view<const complex<T>, Space> table;
  image_view<complex<T>, Space> samples;

  APERTURE_INLINE void operator()(index_t sample, index_t pulse) const {
    const index_t point = first_point + sample + (first_point + sample < 0 ? spectra.width() : 0);
    const complex<T> value = load_aligned(&spectra(point, pulse)) - spectra(0, pulse) * table(sample, 1);
    store_aligned(&samples(sample, pulse), value * table(sample, 0));
  }
};

}  // namespace aperture::sar::detail
