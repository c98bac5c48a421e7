// B-splines of degree 1 (linear interpolation) and 3, for complex samples.
#pragma once

#include "aperture/core/complex.hpp"
#include "aperture/core/detail/math.hpp"

namespace aperture::detail {

/// The spline between two neighbouring samples, as a polynomial in the distance from the point midway between them.
/// Centring it there lets rounding to nearest pick the interval, which is cheaper than a floor.
template <class V, int Degree>
struct spline_piece {
  static_assert(Degree == 1 || Degree == 3);

  /// A piece depends on this many samples, of which `taps_before` come before its interval's first.
  static constexpr int taps = Degree + 1;
  static constexpr int taps_before = Degree / 2;

  complex<V> term[taps];

  /// `tap(i)` gives the sample i places after the interval's first.
  template <class Tap>
  static APERTURE_INLINE spline_piece through(const Tap& tap) {
    const complex<V> left = tap(0);
    const complex<V> right = tap(1);
    const complex<V> inner_rise = right - left;
    if constexpr (Degree == 1) {
      return {{multiply_add(inner_rise, V(0.5), left), inner_rise}};
    } else {
      const complex<V> before = tap(-1);
      const complex<V> after = tap(2);
      const complex<V> inner_sum = right + left;
      const complex<V> outer_sum = after + before;
      const complex<V> outer_rise = after - before;
      return {{multiply_add(outer_sum, V(1. / 48), inner_sum * V(23. / 48)),
               multiply_add(outer_rise, V(1. / 8), inner_rise * V(5. / 8)), (outer_sum - inner_sum) * V(1. / 4),
               multiply_add(outer_rise, V(1. / 6), inner_rise * V(-1. / 2))}};
    }
  }

  [[nodiscard]] APERTURE_INLINE complex<V> at(const V& distance) const {
    if constexpr (Degree == 1) {
      return multiply_add(term[1], distance, term[0]);
    } else {
      return multiply_add(multiply_add(multiply_add(term[3], distance, term[2]), distance, term[1]), distance, term[0]);
    }
  }
};

/// The gain of a B-spline at a frequency in cycles per sample: sinc^(degree + 1).
inline double spline_response(int degree, double frequency) {
  return frequency == 0 ? 1 : std::pow(std::sin(pi * frequency) / (pi * frequency), degree + 1);
}

/// Samples farther away than this do not change a coefficient of the cubic B-spline, in precision `T`.
template <real T>
inline constexpr int spline_reach = sizeof(T) == 4 ? 12 : 27;

/// Finds `Count` coefficients of the cubic B-spline that passes through the samples. The filter is sqrt(3) z^|k|, with
/// z = sqrt(3) - 2: one recursion forwards and one backwards, each started so far away that its start is forgotten.
/// `sample(i)` is called for i from `-spline_reach<T>` to `Count - 1 + spline_reach<T>`.
template <real T, int Count, class Sample>
APERTURE_INLINE void cubic_spline_coefficients(const Sample& sample, complex<T> (&coefficients)[Count]) {
  constexpr auto root_three = static_cast<T>(1.7320508075688772);
  constexpr auto pole = static_cast<T>(1.7320508075688772 - 2);
  complex<T> forwards{};
  APERTURE_UNROLL
  for (int i = -spline_reach<T>; i < Count; ++i) {
    forwards = multiply_add(forwards, pole, sample(i));
    if (i >= 0) coefficients[i] = forwards;
  }
  complex<T> backwards{};
  APERTURE_UNROLL
  for (int i = Count - 1 + spline_reach<T>; i >= 0; --i) {
    if (i < Count) coefficients[i] = multiply_add(backwards, pole, coefficients[i]) * root_three;
    backwards = multiply_add(backwards, pole, sample(i));
  }
}

}  // namespace aperture::detail
