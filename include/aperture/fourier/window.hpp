// Windows, which trade resolution for lower sidelobes.
#pragma once

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "aperture/core/detail/math.hpp"
#include "aperture/core/error.hpp"

namespace aperture {

enum class window_shape : unsigned char { none, hamming, taylor };

struct window {
  window_shape shape = window_shape::taylor;
  /// Taylor's window holds `nbar - 1` sidelobes on each side near `sidelobe_db`, and lets the rest fall away.
  int nbar = 4;
  double sidelobe_db = -35;
};

namespace detail {

/// Taylor moves the first zeros of a sinc to those of a Chebyshev pattern. The weight of cosine m is twice that
/// pattern at the whole frequency m.
inline std::vector<double> taylor_cosines(const window& kind) {
  require(kind.nbar >= 1 && kind.nbar <= 100, "window: nbar is ", kind.nbar, ", but must be from 1 to 100");
  require(kind.sidelobe_db >= -300 && kind.sidelobe_db <= -13, "window: sidelobe_db is ", kind.sidelobe_db,
          ", but must be from -300 to -13");
  const double a = std::acosh(std::pow(10, -kind.sidelobe_db / 20)) / pi;
  const auto zero_squared = [&](int n) {
    return kind.nbar * kind.nbar * (a * a + (n - 0.5) * (n - 0.5)) / (a * a + (kind.nbar - 0.5) * (kind.nbar - 0.5));
  };
  std::vector<double> cosines{1};
  for (int m = 1; m < kind.nbar; ++m) {
    double weight = m % 2 == 1 ? 1 : -1;
    for (int n = 1; n < kind.nbar; ++n) {
      weight *= 1 - m * m / zero_squared(n);
      if (n != m) weight /= 1 - static_cast<double>(m * m) / (n * n);
    }
    cosines.push_back(weight);
  }
  return cosines;
}

/// A window is the sum over m of these times cos(m angle). They add up to 1.
inline std::vector<double> cosines_of(const window& kind) {
  if (kind.shape == window_shape::hamming) return {0.54, 0.46};
  if (kind.shape == window_shape::none) return {1};
  require(kind.shape == window_shape::taylor, "window: there is no shape ", static_cast<int>(kind.shape));
  std::vector<double> cosines = taylor_cosines(kind);
  const double at_middle = std::accumulate(cosines.begin(), cosines.end(), 0.);
  for (double& one : cosines) one /= at_middle;
  return cosines;
}

/// The angle turns once in the count of points, less this.
inline int period_shortening(window_shape shape) { return shape == window_shape::hamming ? 1 : 0; }

}  // namespace detail

/// The weights of a symmetric window of `count` points, as SciPy defines them. The middle weight is 1.
class window_weights {
 public:
  /// Throws `argument_error` for a negative count, an `nbar` outside 1 to 100, or a `sidelobe_db` outside -300 to -13.
  window_weights(const window& kind, index_t count)
      : cosines_(detail::cosines_of(kind)),
        middle_(0.5 * static_cast<double>(count - 1)),
        period_(static_cast<double>(count - detail::period_shortening(kind.shape))) {
    detail::require(count >= 0, "window: the count ", count, " is negative");
    if (count <= 1) cosines_ = {1};
  }

  double operator()(index_t point) const {
    double sum = cosines_[0];
    if (cosines_.size() == 1) return sum;
    // The harmonics follow from the first by Chebyshev's recurrence.
    const double first = std::cos(2 * detail::pi * (static_cast<double>(point) - middle_) / period_);
    double before = 1;
    double harmonic = first;
    for (std::size_t m = 1; m < cosines_.size(); ++m) {
      sum += cosines_[m] * harmonic;
      before = std::exchange(harmonic, 2 * first * harmonic - before);
    }
    return sum;
  }

 private:
  std::vector<double> cosines_;
  double middle_;
  double period_;
};

}  // namespace aperture
