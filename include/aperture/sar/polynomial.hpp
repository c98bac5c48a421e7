// A polynomial in two variables.
#pragma once

#include "aperture/core/view.hpp"

namespace aperture::sar {

struct polynomial {
  static constexpr int degree = 6;
  /// `terms[i][j]` multiplies x^i y^j, where i + j is at most the degree.
  double terms[degree + 1][degree + 1]{};

  APERTURE_INLINE double operator()(double x, double y = 0) const {
    double sum = 0;
    APERTURE_UNROLL
    for (int i = degree; i >= 0; --i) {
      double factor = 0;
      APERTURE_UNROLL
      for (int j = degree - i; j >= 0; --j) factor = factor * y + terms[i][j];
      sum = sum * x + factor;
    }
    return sum;
  }
};

}  // namespace aperture::sar
