// Small mathematics for both processors and every lane type. The standard library's cannot be called in kernels.
#pragma once

#include <bit>
#include <cmath>
#include <numbers>

#include "aperture/core/complex.hpp"
#include "aperture/core/detail/simd/lanes.hpp"

namespace aperture::detail {

inline constexpr double pi = std::numbers::pi;

template <class T>
  requires std::is_arithmetic_v<T>
APERTURE_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
  requires std::is_arithmetic_v<T>
APERTURE_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <std::integral T>
APERTURE_HOST_DEVICE constexpr T divide_up(T count, std::type_identity_t<T> each) {
  return (count + each - 1) / each;
}

template <std::integral T>
APERTURE_HOST_DEVICE constexpr T round_up(T count, std::type_identity_t<T> multiple) {
  return divide_up(count, multiple) * multiple;
}

/// Division of numbers under 2^31 by a multiplication. A GPU has no instruction for it, and would go through `float`.
class divisor {
 public:
  divisor() = default;
  explicit divisor(std::uint32_t value)
      : value_(value),
        shift_(31 + static_cast<unsigned>(std::bit_width(value - 1))),
        factor_(static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + value - 1) / value)) {}

  [[nodiscard]] APERTURE_INLINE std::uint32_t quotient_of(std::uint32_t number) const {
    return static_cast<std::uint32_t>(std::uint64_t{number} * factor_ >> shift_);
  }
  [[nodiscard]] APERTURE_INLINE std::uint32_t remainder_of(std::uint32_t number) const {
    return number - quotient_of(number) * value_;
  }

 private:
  std::uint32_t value_ = 1;
  unsigned shift_ = 0;
  std::uint32_t factor_ = 1;
};

/// The remainder in [0, period), for negative numbers too.
template <std::signed_integral T>
APERTURE_HOST_DEVICE constexpr T wrap_index(T index, T period) {
  const T remainder = index % period;
  return remainder < 0 ? remainder + period : remainder;
}

/// Reflects about the first and the last element without repeating them: `dcb|abcd|cba`.
template <std::signed_integral T>
APERTURE_HOST_DEVICE constexpr T mirror_index(T index, T count) {
  if (count == 1) return 0;
  const T folded = wrap_index(index, 2 * count - 2);
  return folded < count ? folded : 2 * count - 2 - folded;
}

/// first + x (second + x (...)).
template <class V, class... Rest>
APERTURE_INLINE V polynomial(const V& x, double first, Rest... rest) {
  const V constant(static_cast<scalar_of<V>>(first));
  if constexpr (sizeof...(Rest) == 0) {
    return constant;
  } else {
    return multiply_add(polynomial(x, rest...), x, constant);
  }
}

/// a b + c for a complex a and a real b.
template <class V>
APERTURE_INLINE complex<V> multiply_add(const complex<V>& a, const V& b, const complex<V>& c) {
  return {multiply_add(a.re, b, c.re), multiply_add(a.im, b, c.im)};
}

/// a b + c in four multiply-adds.
template <class V>
APERTURE_INLINE complex<V> multiply_add(const complex<V>& a, const complex<V>& b, const complex<V>& c) {
  return {multiply_add(-a.im, b.im, multiply_add(a.re, b.re, c.re)),
          multiply_add(a.im, b.re, multiply_add(a.re, b.im, c.im))};
}

/// exp(j radians) to the last place or two, for |radians| < 10^5. It has no branch, so it serves every lane type.
/// The polynomials are Chebyshev fits on [-pi/2, pi/2]; each half turn beyond changes both signs.
template <class V>
APERTURE_INLINE complex<V> precise_phasor(const V& radians) {
  using T = scalar_of<V>;
  // pi in two parts, the first so short that its product with the count is exact.
  constexpr double pi_head = sizeof(T) == 4 ? 3.140625 : 3.14159262180328369140625;
  constexpr double pi_tail = sizeof(T) == 4 ? 9.67653589793e-4 : 3.1786509547056393e-8;
  const rounded<V> half_turns(radians * V(T(1 / pi)));
  const V count = half_turns.value();
  const V x = multiply_add(count, V(T(-pi_tail)), multiply_add(count, V(T(-pi_head)), radians));
  const V square = x * x;

  complex<V> near;
  if constexpr (sizeof(T) == 4) {
    near.re = polynomial(square, 1, -0.49999999963, 0.041666659243, -1.3888648817e-3, 2.4774366196e-5, -2.6292584e-7);
    near.im = polynomial(square, 1, -0.16666665953, 8.3332410467e-3, -1.9822592925e-4, 2.6342825179e-6) * x;
  } else {
    near.re = polynomial(square, 1, -0.5, 0.041666666666666326, -1.3888888888860029e-3, 2.4801587292262676e-5,
                         -2.7557317743994211e-7, 2.0876629358102243e-9, -1.1464641794203368e-11, 4.62707754269527e-14);
    near.im = polynomial(square, 1, -1. / 6, 8.3333333333333154e-3, -1.9841269841254614e-4, 2.7557319219066356e-6,
                         -2.5052107604683422e-8, 1.6058976515758236e-10, -7.643944910988918e-13, 2.7311288666722e-15) *
              x;
  }
  return {half_turns.negate_if_odd(near.re), half_turns.negate_if_odd(near.im)};
}

/// exp(j radians), by the fastest means. In `float` on the GPU it errs by 4e-7, plus the rounding of its argument.
template <class V>
APERTURE_INLINE complex<V> phasor(const V& radians) {
  if constexpr (std::same_as<V, float>) {
    if (complex<float> result{}; hardware_phasor(radians, result)) return result;
  }
  return precise_phasor(radians);
}

/// An angle of many turns, as radians in [-pi, pi]. Whole turns go in `double`, before `T` can lose the fraction.
template <real T>
APERTURE_INLINE T wrapped_radians(double turns) {
  return static_cast<T>(turns - ::rint(turns)) * static_cast<T>(2 * pi);
}

}  // namespace aperture::detail
