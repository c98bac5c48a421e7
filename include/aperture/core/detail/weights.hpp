// The weights that interpolate images. Backprojection's cubic is another one: see spline.hpp.
//
// They have the same bits on every processor. So they call no mathematical library, and no product meets a sum except
// in `fused_multiply_add` or after `rounded_product`: a compiler would be free to fuse the two, or not.
#pragma once

#include "aperture/core/detail/math.hpp"
#include "aperture/core/interpolation.hpp"

namespace aperture::detail {

/// How far a filter reaches to either side, in samples.
APERTURE_HOST_DEVICE constexpr int radius_of(interpolation filter) {
  return filter == interpolation::lanczos ? 3 : filter == interpolation::cubic ? 2 : 1;
}

/// Keys' A. OpenCV and PyTorch interpolate with the first; Pillow, and so antialiasing, uses the second.
inline constexpr double sharp_keys = -0.75;
inline constexpr double smooth_keys = -0.5;

/// Keys' cubic at a distance d in [0, 1].
template <real T>
APERTURE_INLINE T keys_near(T d, T a) {
  return fused_multiply_add(fused_multiply_add(a + 2, d, -(a + 3)), d * d, T{1});
}

/// Keys' cubic at a distance of 1 + d, for d in [0, 1].
template <real T>
APERTURE_INLINE T keys_far(T d, T a) {
  return rounded_product(a * d, (1 - d) * (1 - d));
}

/// sin(pi x / 3) / (pi x / 3), from the first `Terms` of its series in `square` = x^2.
template <int Terms, int Term = 0, real T>
APERTURE_INLINE T third_sinc(T square, double coefficient = 1) {
  if constexpr (Term + 1 == Terms) {
    return static_cast<T>(coefficient);
  } else {
    const double next = coefficient * -(pi * pi / 9) / ((2 * Term + 2) * (2 * Term + 3));
    return fused_multiply_add(third_sinc<Terms, Term + 1>(square, next), square, static_cast<T>(coefficient));
  }
}

/// sinc(d) sinc(d / 3) for d in [0, 3]. The first comes from the second, as sin 3t = 3 sin t - 4 sin^3 t.
template <real T>
APERTURE_INLINE T lanczos(T d) {
  if (d == 1 || d == 2) return 0;
  const T window = third_sinc<sizeof(T) == 4 ? 9 : 15>(d * d);
  const T gain = window * window;
  return rounded_product(gain, fused_multiply_add(gain * d * d, static_cast<T>(-4 * pi * pi / 27), T{1}));
}

/// The weight of a sample at a distance d >= 0, for `linear`, `cubic` or `lanczos`.
template <real T>
APERTURE_INLINE T weight_at(interpolation filter, T d, T keys_a) {
  if (d >= static_cast<T>(radius_of(filter))) return 0;
  if (filter == interpolation::linear) return 1 - d;
  if (filter == interpolation::lanczos) return lanczos(d);
  return d < 1 ? keys_near(d, keys_a) : keys_far(d - 1, keys_a);
}

/// The samples that one point depends on, along an axis. The first is `before` places ahead of floor(point).
template <interpolation Filter>
struct footprint {
  static constexpr int taps = Filter == interpolation::nearest ? 1 : 2 * radius_of(Filter);
  static constexpr int before = radius_of(Filter) - 1;
};

/// All six of Lanczos-3's weights for a point that lies f after one sample and g before the next. Their sin(pi d) is
/// the same but for its sign, so it drops out when they are scaled to sum to 1. Their sin(pi d / 3) are a = sin(pi f /
/// 3), b = sin(pi g / 3) and a + b. With a common denominator, that leaves two short series and one division.
template <real T>
APERTURE_INLINE void lanczos_weights(T f, T g, T (&weight)[6]) {
  constexpr int terms = sizeof(T) == 4 ? 5 : 9;
  const T sinc_f = third_sinc<terms>(f * f);
  const T sinc_g = third_sinc<terms>(g * g);
  const T both = -fused_multiply_add(f, sinc_f, g * sinc_g);
  const T square[4] = {(f + 2) * (f + 2), (f + 1) * (f + 1), (g + 1) * (g + 1), (g + 2) * (g + 2)};
  const T left = square[0] * square[1] * f;
  const T right = square[2] * square[3] * g;
  const T near[6] = {g * sinc_g * square[1],         both * square[0], sinc_f * square[0] * square[1],
                     sinc_g * square[2] * square[3], both * square[3], f * sinc_f * square[2]};
  const T far[6] = {right * f, right * f, right, left, left * g, left * g};
  T others = 0;
  APERTURE_UNROLL
  for (int k = 0; k < 6; ++k) others = k == 2 ? others : fused_multiply_add(near[k], far[k], others);
  const T scale = exact_quotient(T{1}, fused_multiply_add(near[2], far[2], others));
  APERTURE_UNROLL
  for (int k = 0; k < 6; ++k) weight[k] = near[k] * far[k] * scale;
  weight[2] = fused_multiply_add(-others, scale, T{1});  // exactly 1 at a sample
}

/// The weights of a footprint, for a point `fraction` of the way from one sample to the next.
template <interpolation Filter, real T>
APERTURE_INLINE void weights_between(T fraction, T (&weight)[footprint<Filter>::taps]) {
  const T rest = 1 - fraction;
  if constexpr (Filter == interpolation::nearest) {
    weight[0] = 1;
  } else if constexpr (Filter == interpolation::linear) {
    weight[0] = rest;
    weight[1] = fraction;
  } else if constexpr (Filter == interpolation::cubic) {
    constexpr auto a = static_cast<T>(sharp_keys);
    weight[0] = keys_far(fraction, a);
    weight[1] = keys_near(fraction, a);
    weight[2] = keys_near(rest, a);
    weight[3] = keys_far(rest, a);
  } else {
    lanczos_weights(fraction, rest, weight);
  }
}

/// A fraction under 1 in precision `T`. Rounding it up to 1 would give a sample that counts a weight of 0.
template <real T, real From>
APERTURE_INLINE T proper_fraction(From fraction) {
  using bits = signed_bits<T>;
  return bits_as<T>(smaller(bits_as<bits>(static_cast<T>(fraction)), bits_as<bits>(T{1}) - 1));
}

// A sample whose weight is 0 does not count, even if it is NaN or infinite. `Finite` says that none can be.

/// sum + weight value.
template <bool Finite, real T>
APERTURE_INLINE T add_weighted(T sum, T weight, T value) {
  return fused_multiply_add(weight, Finite ? value : choose(weight != 0, value, 0), sum);
}

/// The value `fraction` of the way from a to b. Between equal values it is exactly theirs.
template <bool Finite, real T>
APERTURE_INLINE T between(T a, T b, T fraction) {
  if constexpr (Finite) {
    return fused_multiply_add(fraction, b - a, a);
  } else {
    return choose((fraction == 0) | (a == b), a, fused_multiply_add(fraction, b, (1 - fraction) * a));
  }
}

}  // namespace aperture::detail
