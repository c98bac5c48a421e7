// A grid of any size, described by functions and not by arrays.
#pragma once

#include <functional>
#include <vector>

#include "aperture/sar/grids.hpp"

namespace aperture::sar {

/// One point of a curved surface.
struct surface_point {
  vec3 position;
  /// What a metre of height adds.
  vec3 up;
  /// Its column and row among the posts of the heights, as x and y.
  vec3 post{};
  /// The pixel is no-data unless x and y are both from -1 to 1.
  vec3 within{};
};

/// A plane or a smooth surface, perhaps with heights. `aperture::io` makes them for image areas and maps.
struct surface {
  /// It gives the size. With no `point_at` it gives the positions too, and each pixel is a post.
  plane base;
  vec3 up{0, 0, 1};
  /// For a curved surface. It is asked for a point every 500 m or less, a few of them beyond the edges, and
  /// interpolated by cubics. On the Earth that errs by under a nanometre.
  std::function<surface_point(double column, double row)> point_at{};

  /// The size of a raster of heights, which is interpolated linearly. A pixel is NaN where it has none.
  extent posts{};
  std::function<void(const rectangle& part, host_view<double> heights)> read_heights{};

  /// Whether a pixel that no pulse reaches is NaN, as on a map, and not 0.
  bool unreached_is_nan = false;

  /// For a volume: the surface is formed once for each of these, moved by so much along `up`.
  std::vector<double> layers{};

  /// Before heights and layers.
  [[nodiscard]] surface_point at(double column, double row) const {
    if (point_at) return point_at(column, row);
    return {base.origin + base.column_step * column + base.row_step * row, up, {column, row, 0}};
  }
};

}  // namespace aperture::sar
