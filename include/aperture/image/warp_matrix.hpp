// Affine and perspective maps of the plane.
#pragma once

#include <cmath>

#include "aperture/core/detail/math.hpp"
#include "aperture/core/error.hpp"

namespace aperture {

/// A point in pixels: x to the right and y down, with the first pixel's centre at (0, 0).
struct point {
  double x = 0;
  double y = 0;
};

/// The rows of a 3 x 3 matrix, as OpenCV has them. An affine map leaves the last out: `{{1, 0, 5}, {0, 1, 0}}` moves an
/// image 5 pixels to the right.
struct warp_matrix {
  double x[3] = {1, 0, 0};
  double y[3] = {0, 1, 0};
  double w[3] = {0, 0, 1};

  [[nodiscard]] APERTURE_INLINE bool is_affine() const { return w[0] == 0 && w[1] == 0 && w[2] == 1; }

  /// (x . p, y . p) / (w . p), for p = (at.x, at.y, 1).
  APERTURE_INLINE point operator()(const point& at) const {
    const double weight = dot(w, at);
    return {dot(x, at) / weight, dot(y, at) / weight};
  }

  /// The same for an affine map, with no division.
  [[nodiscard]] APERTURE_INLINE point affine(const point& at) const { return {dot(x, at), dot(y, at)}; }

  /// `first` and then `second`.
  friend warp_matrix operator*(const warp_matrix& second, const warp_matrix& first) {
    warp_matrix product;
    for (int i = 0; i < 3; ++i) {
      const auto times_column = [&](const double (&row)[3]) {
        return std::fma(row[0], first.x[i], std::fma(row[1], first.y[i], row[2] * first.w[i]));
      };
      product.x[i] = times_column(second.x);
      product.y[i] = times_column(second.y);
      product.w[i] = times_column(second.w);
    }
    return product;
  }

 private:
  APERTURE_INLINE static double dot(const double (&row)[3], const point& at) {
    return detail::fused_multiply_add(row[0], at.x, detail::fused_multiply_add(row[1], at.y, row[2]));
  }
};

namespace detail {

inline bool is_finite(const warp_matrix& matrix) {
  bool finite = true;
  for (int i = 0; i < 3; ++i)
    finite = finite && is_finite(matrix.x[i]) && is_finite(matrix.y[i]) && is_finite(matrix.w[i]);
  return finite;
}

}  // namespace detail

/// The map that undoes `matrix`. Throws `argument_error` if there is none.
inline warp_matrix inverse(const warp_matrix& matrix) {
  // The inverse's columns are the cross products of the rows. Rounding both products makes equal ones cancel.
  const auto cross = [](const double (&a)[3], const double (&b)[3], int i) {
    return detail::rounded_product(a[(i + 1) % 3], b[(i + 2) % 3]) -
           detail::rounded_product(a[(i + 2) % 3], b[(i + 1) % 3]);
  };
  double determinant = 0;
  for (int i = 0; i < 3; ++i) determinant = std::fma(matrix.w[i], cross(matrix.x, matrix.y, i), determinant);

  warp_matrix result;
  for (int i = 0; double* row : {result.x, result.y, result.w}) {
    row[0] = cross(matrix.y, matrix.w, i) / determinant;
    row[1] = cross(matrix.w, matrix.x, i) / determinant;
    row[2] = cross(matrix.x, matrix.y, i) / determinant;
    ++i;
  }
  detail::require(detail::is_finite(result), "the warp's matrix has no inverse: its determinant is ", determinant);
  return result;
}

/// Turns an image anticlockwise about `center`, and enlarges it by `scale`, as OpenCV's `getRotationMatrix2D` does.
/// Quarter turns are exact.
inline warp_matrix rotation(double degrees, const point& center, double scale = 1) {
  int quarters = 0;
  const double radians = std::remquo(degrees, 90., &quarters) * (detail::pi / 180);
  const double cycle[4] = {std::cos(radians), -std::sin(radians), -std::cos(radians), std::sin(radians)};
  const double cosine = scale * cycle[quarters & 3];
  const double sine = scale * cycle[(quarters + 3) & 3];
  return warp_matrix{{cosine, sine, center.x}, {-sine, cosine, center.y}} *
         warp_matrix{{1, 0, -center.x}, {0, 1, -center.y}};
}

}  // namespace aperture
