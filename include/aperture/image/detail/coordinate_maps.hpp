// Where in the input each pixel of a warp's output lies.
//
// A map gives one point, or a `row` of them for the CPU. `bulge` is how many pixels a tile's sides are expected to
// reach beyond its corners.
#pragma once

#include "aperture/core/view.hpp"
#include "aperture/image/warp_matrix.hpp"

namespace aperture::detail {

struct matrix_map {
  using coordinate = double;
  static constexpr int bulge = 0;

  warp_matrix matrix;
  bool affine = matrix.is_affine();

  APERTURE_INLINE point operator()(index_t x, index_t y, index_t /*frame*/) const {
    const point at{static_cast<double>(x), static_cast<double>(y)};
    return affine ? matrix.affine(at) : matrix(at);
  }

  APERTURE_INLINE void row(index_t first, index_t y, index_t /*frame*/, int count, double* xs, double* ys) const {
    const warp_matrix local = matrix;
    const auto fill = [&](const auto& apply) APERTURE_INLINE_LAMBDA {
      for (int i = 0; i < count; ++i) {
        const point at = apply(point{static_cast<double>(first) + i, static_cast<double>(y)});
        xs[i] = at.x;
        ys[i] = at.y;
      }
    };
    if (affine) return fill([&](const point& at) APERTURE_INLINE_LAMBDA { return local.affine(at); });
    fill(local);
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

  image_view<const T, Space> x;
  image_view<const T, Space> y;
  int step;

  /// A single frame of coordinates serves every frame of the image.
  APERTURE_INLINE location operator()(index_t column, index_t row, index_t frame) const {
    const index_t own = x.frames() == 1 ? 0 : frame;
    return {x(column * step, row, own), y(column * step, row, own)};
  }

  APERTURE_INLINE void row(index_t first, index_t at, index_t frame, int count, T* xs, T* ys) const {
    for (int i = 0; i < count; ++i) {
      const location found = (*this)(first + i, at, frame);
      xs[i] = found.x;
      ys[i] = found.y;
    }
  }
};

}  // namespace aperture::detail
