// A complex number that works in kernels.
#pragma once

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

}  // namespace detail
}  // namespace aperture
