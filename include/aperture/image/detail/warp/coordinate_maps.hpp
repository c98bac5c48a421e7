// Where in the input each pixel of a warp's output lies.
//
// `map.line(x, y, frame)(i)` is the point for pixel (x + i, y). `bulge` is how many pixels a tile's sides are expected
// to reach beyond its corners.
#pragma once

#include "aperture/core/view.hpp"
#include "aperture/image/warp_matrix.hpp"

namespace aperture::detail {

struct matrix_map {
  using coordinate = double;
  static constexpr int bulge = 0;

  warp_matrix matrix;
  bool affine = matrix.is_affine();

  struct line_type {
    const matrix_map& map;
    point start;

    APERTURE_INLINE point operator()(int i) const {
      return map.affine ? affine(i) : map.matrix({start.x + i, start.y});
    }
    [[nodiscard]] APERTURE_INLINE point affine(int i) const { return map.matrix.affine({start.x + i, start.y}); }
  };

  [[nodiscard]] APERTURE_INLINE line_type line(index_t x, index_t y, index_t /*frame*/) const {
    return {*this, {static_cast<double>(x), static_cast<double>(y)}};
  }
};

/// Coordinates in two images, or interleaved in one, where `step` is 2.
template <real T, class Space>
struct table_map {
  using coordinate = T;
  static constexpr int bulge = 3;

  struct location {
    T x;
    T y;
  };

  struct line_type {
    const T* x;
    const T* y;
    index_t step;

    APERTURE_INLINE location operator()(int i) const { return {x[i * step], y[i * step]}; }
  };

  image_view<const T, Space> x;
  image_view<const T, Space> y;
  int step;

  /// A single frame of coordinates serves every frame of the image.
  [[nodiscard]] APERTURE_INLINE line_type line(index_t column, index_t row, index_t frame) const {
    const index_t own = x.frames() == 1 ? 0 : frame;
    return {&x(column * step, row, own), &y(column * step, row, own), step};
  }
};

}  // namespace aperture::detail
