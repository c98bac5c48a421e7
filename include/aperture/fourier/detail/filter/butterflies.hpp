// Short Fourier transforms of values in registers. Every loop unrolls, and every root of unity becomes a constant.
#pragma once

#include "aperture/core/detail/math.hpp"

namespace aperture::detail {

/// exp(-j 2 pi part / whole), for part >= 0. Whole quarter turns are exact, and the rest is a Taylor series.
APERTURE_HOST_DEVICE constexpr complex<double> root_of_unity(int part, int whole) {
  const int quarters = (8 * part + whole) / (2 * whole);
  const double angle = pi / 2 * (4 * part - quarters * whole) / whole;
  double cosine = 1;
  double sine = 1;
  for (int n = 20; n > 0; n -= 2) {
    cosine = 1 - cosine * angle * angle / (n * (n - 1));
    sine = 1 - sine * angle * angle / (n * (n + 1));
  }
  complex<double> root{cosine, -sine * angle};
  for (int twiddles = 0; twiddles < quarters % 4; ++twiddles) root = {root.im, -root.re};
  return root;
}

template <real T, int Radix>
struct roots_of_unity {
  complex<T> power[Radix]{};

  APERTURE_HOST_DEVICE constexpr roots_of_unity() {
    for (int i = 0; i < Radix; ++i) {
      const complex<double> root = root_of_unity(i, Radix);
      power[i] = {static_cast<T>(root.re), static_cast<T>(root.im)};
    }
  }
};

template <real T>
APERTURE_INLINE complex<T> times_minus_j(const complex<T>& z) {
  return {z.im, -z.re};
}

/// Swapping the parts before and after a forward transform makes it an inverse one, and costs no instruction.
template <real T>
APERTURE_INLINE complex<T> swap_parts(const complex<T>& z) {
  return {z.im, z.re};
}

/// An odd prime. Points i and Radix - i have the same cosines and opposite sines, which halves the products.
template <real T, int Radix>
APERTURE_INLINE void prime_butterfly(complex<T> (&values)[Radix]) {
  constexpr roots_of_unity<T, Radix> roots;
  constexpr int pairs = Radix / 2;
  const complex<T> first = values[0];
  complex<T> sums[pairs];
  complex<T> differences[pairs];
  APERTURE_UNROLL
  for (int i = 1; i <= pairs; ++i) {
    sums[i - 1] = values[i] + values[Radix - i];
    differences[i - 1] = values[i] - values[Radix - i];
    values[0] = values[0] + sums[i - 1];
  }
  APERTURE_UNROLL
  for (int k = 1; k <= pairs; ++k) {
    complex<T> even = first;
    complex<T> odd{};
    APERTURE_UNROLL
    for (int i = 1; i <= pairs; ++i) {
      even = multiply_add(sums[i - 1], roots.power[i * k % Radix].re, even);
      odd = multiply_add(differences[i - 1], roots.power[i * k % Radix].im, odd);
    }
    values[k] = even - times_minus_j(odd);
    values[Radix - k] = even + times_minus_j(odd);
  }
}

/// The forward transform, in place and in order. `Radix` is a prime or a power of 2.
template <real T, int Radix>
APERTURE_INLINE void butterfly(complex<T> (&values)[Radix]) {
  if constexpr (Radix == 2) {
    const complex<T> difference = values[0] - values[1];
    values[0] = values[0] + values[1];
    values[1] = difference;
  } else if constexpr (Radix % 2 == 1) {
    prime_butterfly(values);
  } else {
    // The Cooley-Tukey split: transforms down the columns of a table, a twiddle factor for each entry, then transforms
    // along its rows.
    constexpr roots_of_unity<T, Radix> roots;
    constexpr int rows = Radix > 4 ? 4 : 2;
    constexpr int columns = Radix / rows;
    complex<T> table[rows][columns];
    APERTURE_UNROLL
    for (int x = 0; x < columns; ++x) {
      complex<T> column[rows];
      APERTURE_UNROLL
      for (int y = 0; y < rows; ++y) column[y] = values[y * columns + x];
      butterfly(column);
      APERTURE_UNROLL
      for (int y = 0; y < rows; ++y) {
        table[y][x] = x * y == 0           ? column[y]
                      : 4 * x * y == Radix ? times_minus_j(column[y])
                                           : column[y] * roots.power[x * y];
      }
    }
    APERTURE_UNROLL
    for (int y = 0; y < rows; ++y) {
      butterfly(table[y]);
      APERTURE_UNROLL
      for (int x = 0; x < columns; ++x) values[x * rows + y] = table[y][x];
    }
  }
}

/// Multiplies value k by w^k. Only w and w^4 are loaded: products cost less than loads, and none is over three deep.
template <real T, int Radix>
APERTURE_INLINE void twiddle(complex<T> (&values)[Radix], const complex<T>& w, const complex<T>& fourth) {
  complex<T> power[Radix];
  APERTURE_UNROLL
  for (int k = 1; k < Radix; ++k) {
    const int step = k > 4 && k % 4 == 0 ? 4 : k > 4 ? k % 4 : 1;
    power[k] = k == 1 ? w : k == 4 ? fourth : power[k - step] * power[step];
    values[k] = values[k] * power[k];
  }
}

}  // namespace aperture::detail
