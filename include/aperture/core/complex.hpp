// A complex number that works in kernels.
#pragma once

#include <cmath>
#include <type_traits>

#include "aperture/core/config.hpp"

namespace aperture {

/// Laid out as `std::complex`, `cuda::std::complex` and `float2`, so views of those need no copy.
template <class T>
struct APERTURE_MAY_ALIAS complex {
  using value_type = T;

  T re;
  T im;

  friend APERTURE_INLINE complex operator+(const complex& a, const complex& b) { return {a.re + b.re, a.im + b.im}; }
  friend APERTURE_INLINE complex operator-(const complex& a, const complex& b) { return {a.re - b.re, a.im - b.im}; }
  friend APERTURE_INLINE complex operator*(const complex& a, const T& b) { return {a.re * b, a.im * b}; }
  friend APERTURE_INLINE complex operator*(const complex& a, const complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend APERTURE_INLINE bool operator==(const complex& a, const complex& b) { return a.re == b.re && a.im == b.im; }
};

template <class T>
APERTURE_INLINE complex<T> conj(const complex<T>& z) {
  return {z.re, -z.im};
}

/// The squared magnitude.
template <class T>
APERTURE_INLINE T norm(const complex<T>& z) {
  return z.re * z.re + z.im * z.im;
}

/// The same number in another precision.
template <real To, real From>
APERTURE_INLINE complex<To> complex_cast(const complex<From>& z) {
  return {static_cast<To>(z.re), static_cast<To>(z.im)};
}

namespace detail {

/// The precision of a complex pixel. For any other it is `float`, so that the caller's own check gives the error.
template <class Pixel>
using precision_of = std::conditional_t<std::same_as<Pixel, complex<double>>, double, float>;

template <class Z>
concept complex_number = std::same_as<Z, complex<float>> || std::same_as<Z, complex<double>>;

template <class Number>
concept plain_number = std::is_arithmetic_v<Number>;

}  // namespace detail

// These take any `Z` that is complex, and not `complex<T>`, so that a program's own overload is the better match. A
// real operand is first converted to the complex one's precision.

/// The magnitude, which does not overflow before the result does.
template <detail::complex_number Z>
APERTURE_INLINE typename Z::value_type abs(const Z& z) {
  if constexpr (sizeof z.re == sizeof(float)) {
    return ::hypotf(z.re, z.im);
  } else {
    return ::hypot(z.re, z.im);
  }
}

/// The angle in radians, from -pi to pi.
template <detail::complex_number Z>
APERTURE_INLINE typename Z::value_type arg(const Z& z) {
  if constexpr (sizeof z.re == sizeof(float)) {
    return ::atan2f(z.im, z.re);
  } else {
    return ::atan2(z.im, z.re);
  }
}

template <detail::complex_number Z>
APERTURE_INLINE Z operator-(const Z& z) {
  return {-z.re, -z.im};
}

template <detail::complex_number Z, detail::plain_number Real>
APERTURE_INLINE Z operator+(const Z& z, const Real& x) {
  return {z.re + static_cast<typename Z::value_type>(x), z.im};
}

template <detail::complex_number Z, detail::plain_number Real>
APERTURE_INLINE Z operator+(const Real& x, const Z& z) {
  return z + x;
}

template <detail::complex_number Z, detail::plain_number Real>
APERTURE_INLINE Z operator-(const Z& z, const Real& x) {
  return z + -static_cast<typename Z::value_type>(x);
}

template <detail::complex_number Z, detail::plain_number Real>
APERTURE_INLINE Z operator-(const Real& x, const Z& z) {
  return -z + x;
}

template <detail::complex_number Z, detail::plain_number Real>
APERTURE_INLINE Z operator*(const Real& x, const Z& z) {
  return z * static_cast<typename Z::value_type>(x);
}

template <detail::complex_number Z, detail::plain_number Real>
APERTURE_INLINE Z operator/(const Z& z, const Real& x) {
  const auto divisor = static_cast<typename Z::value_type>(x);
  return {z.re / divisor, z.im / divisor};
}

/// The divisor is first scaled to about 1, so that its square neither overflows nor vanishes.
template <detail::complex_number Z>
APERTURE_INLINE Z operator/(const Z& a, const Z& b) {
  const auto scale = (b.re < 0 ? -b.re : b.re) / 2 + (b.im < 0 ? -b.im : b.im) / 2;
  const Z unit = b / scale;
  return a * (conj(unit) / norm(unit)) / scale;
}

template <detail::complex_number Z, detail::plain_number Real>
APERTURE_INLINE Z operator/(const Real& x, const Z& z) {
  return (Z{} + x) / z;
}

template <detail::complex_number Z, class Other = Z>
APERTURE_INLINE auto operator+=(Z& z, const Other& other) -> decltype(z = z + other) {
  return z = z + other;
}

template <detail::complex_number Z, class Other = Z>
APERTURE_INLINE auto operator-=(Z& z, const Other& other) -> decltype(z = z - other) {
  return z = z - other;
}

template <detail::complex_number Z, class Other = Z>
APERTURE_INLINE auto operator*=(Z& z, const Other& other) -> decltype(z = z * other) {
  return z = z * static_cast<std::conditional_t<detail::plain_number<Other>, typename Z::value_type, Other>>(other);
}

template <detail::complex_number Z, class Other = Z>
APERTURE_INLINE auto operator/=(Z& z, const Other& other) -> decltype(z = z / other) {
  return z = z / other;
}

}  // namespace aperture
