// A filter of six taps that shifts a profile by a fraction of a bin.
#pragma once

#include <algorithm>
#include <cmath>

#include "aperture/core/detail/spline.hpp"
#include "aperture/sar/pulses.hpp"

namespace aperture::sar::detail {

inline constexpr int shift_taps = 6;
inline constexpr int shift_taps_before = 2;

/// The taps as polynomials in the distance from the middle of the interval. The two taps that are equally far from
/// that middle share an even part and an odd part.
template <real T>
struct range_shift {
  static constexpr int pairs = shift_taps / 2;
  static constexpr int powers = 8;

  T coefficient[powers][pairs];

  APERTURE_INLINE void find_taps(T distance, T* taps) const {
    const T square = distance * distance;
    APERTURE_UNROLL
    for (int pair = 0; pair < pairs; ++pair) {
      T even = coefficient[powers - 2][pair];
      T odd = coefficient[powers - 1][pair];
      APERTURE_UNROLL
      for (int power = powers - 4; power >= 0; power -= 2) {
        even = multiply_add(even, square, coefficient[power][pair]);
        odd = multiply_add(odd, square, coefficient[power + 1][pair]);
      }
      taps[pairs + pair] = multiply_add(odd, distance, even);
      taps[pairs - 1 - pair] = multiply_add(odd, -distance, even);
    }
  }
};

/// The profiles' spectrum. Its window is taken as a raised cosine.
struct profile_band {
  static constexpr int steps = 8;

  double half_width;  // in cycles for each bin
  double edge = 1;    // the window's weight there

  static profile_band of(double upsample, const window& taper) {
    return {0.5 / upsample, std::clamp(window_weights(taper, 1000)(0), 0.1, 1.)};
  }

  /// The root mean square of an error that is `power_at(frequency)` times the signal's power there.
  template <class Power>
  [[nodiscard]] double mean_error(const Power& power_at) const {
    double sum = 0;
    double total = 0;
    for (int step = 0; step < steps; ++step) {
      const double share =
          (step + 0.55) / steps;  // The errors rise steeply, so the middle of each step would read low.
      const double weight = std::pow((1 + edge) / 2 + (1 - edge) / 2 * std::cos(pi * share), 2);
      sum += weight * power_at(half_width * share);
      total += weight;
    }
    return std::sqrt(sum / total);
  }

  /// The cubic B-spline's error is the two nearest aliases of each frequency.
  [[nodiscard]] double cubic_error() const {
    return mean_error([](double f) { return std::pow(f / (1 - f), 8) + std::pow(f / (1 + f), 8); });
  }
};

/// What a shift must do, besides shifting.
struct shift_task {
  profile_band band;
  /// It has the gain sinc^power. That takes off one interpolator's compensation, or puts on another's.
  int sinc_power;

  [[nodiscard]] double gain(double frequency) const { return spline_response(sinc_power - 1, frequency); }

  /// The filter is exact at three Chebyshev frequencies of the band. They are drawn in a little, and more under a
  /// window, which makes the mean error nearly the least.
  template <real T>
  [[nodiscard]] range_shift<T> design() const {
    const double highest = std::max(band.half_width * (0.83 + 0.1 * band.edge), 0.02);
    double radians[3];
    for (int node = 0; node < 3; ++node) radians[node] = 2 * pi * highest * std::cos((2 * node + 1) * pi / 12);
    const auto at_nodes = [&](const auto& value) {
      return vec3{value(radians[0]), value(radians[1]), value(radians[2])};
    };

    range_shift<T> shift{};
    double taylor = 1;  // of the cosine and the sine, in turn
    for (int power = 0; power < range_shift<T>::powers; ++power) {
      vec3 response[3];
      for (int pair = 0; pair < 3; ++pair)
        response[pair] = at_nodes([&](double w) { return 2 * std::cos(w * (pair + 0.5) - power % 2 * pi / 2); });
      const vec3 wanted = at_nodes([&](double w) { return gain(w / (2 * pi)) * taylor * std::pow(w, power); });
      for (int pair = 0; pair < 3; ++pair) {  // Cramer's rule
        const vec3 others = cross(response[(pair + 1) % 3], response[(pair + 2) % 3]);
        shift.coefficient[power][pair] = static_cast<T>(dot(wanted, others) / dot(response[pair], others));
      }
      taylor *= (power % 2 == 0 ? 1. : -1.) / (power + 1);
    }
    return shift;
  }

  /// The root mean square over the band and the interval, as a share of the signal.
  [[nodiscard]] APERTURE_OUT_OF_LINE double error() const {
    constexpr int distances = 3;
    const range_shift<double> shift = design<double>();
    return band.mean_error([&](double frequency) {
      double sum = 0;
      for (int place = 0; place < distances; ++place) {
        const double distance = (place + 0.5) / (2 * distances);
        double taps[shift_taps];
        shift.find_taps(distance, taps);
        complex<double> miss{-gain(frequency), 0};
        for (int tap = 0; tap < shift_taps; ++tap)
          miss = miss + precise_phasor(2 * pi * frequency * (tap - 2.5 - distance)) * taps[tap];
        sum += norm(miss) / (gain(frequency) * gain(frequency));
      }
      return sum / distances;
    });
  }
};

}  // namespace aperture::sar::detail
