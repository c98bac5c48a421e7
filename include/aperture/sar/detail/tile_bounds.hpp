// What is known about a tile before any pulse arrives: a box that holds all its pixels.
#pragma once

#include <cfloat>

#include "aperture/sar/detail/pixel_grid.hpp"
#include "aperture/sar/detail/tile_shape.hpp"

namespace aperture::sar::detail {

struct tile_bounds {
  vec3 center;
  vec3 half_edges[3];     // The box reaches this far either way, along each of its axes.
  double radius = 0;      // No pixel is farther from the centre,
  double run_radius = 0;  // nor farther than this from the middle of its own run.

  /// The step of a cubic lattice around the centre. Compact runs are anchored to its points.
  [[nodiscard]] APERTURE_INLINE double lattice_step() const { return larger(radius, 1e-6) / 64; }
};

/// The smallest and the largest of each coordinate, over the points that are finite.
class coordinate_limits {
 public:
  APERTURE_INLINE void include(const vec3& point) {
    if (!is_finite(point)) return;
    low_ = {smaller(low_.x, point.x), smaller(low_.y, point.y), smaller(low_.z, point.z)};
    high_ = {larger(high_.x, point.x), larger(high_.y, point.y), larger(high_.z, point.z)};
  }

  [[nodiscard]] APERTURE_INLINE bool empty() const { return low_.x > high_.x; }
  [[nodiscard]] APERTURE_INLINE vec3 middle() const { return low_ * 0.5 + high_ * 0.5; }
  [[nodiscard]] APERTURE_INLINE vec3 half_size() const { return empty() ? vec3{} : high_ * 0.5 - low_ * 0.5; }

 private:
  vec3 low_{DBL_MAX, DBL_MAX, DBL_MAX};
  vec3 high_{-DBL_MAX, -DBL_MAX, -DBL_MAX};
};

APERTURE_INLINE coordinate_limits limits_of_run(const pixel_grid& grid, const tile_shape& shape, pixel_index corner,
                                                int thread) {
  coordinate_limits limits;
  APERTURE_UNROLL_BY(1)
  for (int member = 0; member < shape.run; ++member) {
    const pixel_index pixel = corner + shape.place(thread, member);
    limits.include(grid.clamped_position(pixel.column, pixel.row));
  }
  return limits;
}

/// On a plane the centre is a pixel, so every other pixel is a whole number of steps from it.
APERTURE_INLINE tile_bounds plane_bounds(const plane& flat, const tile_shape& shape, pixel_index corner) {
  const auto half_diagonal = [&](double columns, double rows) {
    const vec3 across = flat.column_step * columns;
    const vec3 along = flat.row_step * rows;
    return larger(length(across + along), length(across - along));
  };
  const index_t half_width = shape.tile().width / 2;
  const index_t half_height = shape.tile().height / 2;
  return {flat.position(corner.column + half_width, corner.row + half_height),
          {flat.column_step * static_cast<double>(half_width), flat.row_step * static_cast<double>(half_height), {}},
          half_diagonal(static_cast<double>(half_width), static_cast<double>(half_height)),
          half_diagonal(2. * (shape.run_columns() - 1), shape.run_rows() - 1.)};
}

/// Measures the tiles of a grid that is not a plane. Each box is turned to follow its tile's edges: in Earth-centred
/// coordinates a box along x, y and z would be much larger than the tile.
struct measure_tile {
  pixel_grid grid;
  tile_shape shape;
  tile_bounds* bounds;

  APERTURE_INLINE void operator()(index_t /*x*/, index_t tile) const {
    const pixel_index corner = tiling{grid.size(), shape.tile()}.corner(tile);
    vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    follow_edges(corner, axes);

    coordinate_limits along_axes;
    double run_radius = 0;
    for (int thread = 0; thread < shape.threads(); ++thread) {
      const vec3 middle = limits_of_run(grid, shape, corner, thread).middle();
      for (int member = 0; member < shape.run; ++member) {
        const pixel_index pixel = corner + shape.place(thread, member);
        const vec3 point = grid.clamped_position(pixel.column, pixel.row);
        if (!is_finite(point)) continue;
        along_axes.include({dot(point, axes[0]), dot(point, axes[1]), dot(point, axes[2])});
        run_radius = larger(run_radius, length(point - middle));
      }
    }
    const vec3 middle = along_axes.middle();
    const vec3 half = along_axes.half_size();
    bounds[tile] = {axes[0] * middle.x + axes[1] * middle.y + axes[2] * middle.z,
                    {axes[0] * half.x, axes[1] * half.y, axes[2] * half.z},
                    length(half),
                    run_radius};
  }

 private:
  /// Leaves the axes as they are if the tile's corners do not span a plane.
  APERTURE_INLINE void follow_edges(pixel_index corner, vec3 (&axes)[3]) const {
    const vec3 first = grid.position(corner.column, corner.row);
    const vec3 across = grid.clamped_position(corner.column + shape.tile().width - 1, corner.row) - first;
    const vec3 along = grid.clamped_position(corner.column, corner.row + shape.tile().height - 1) - first;
    const vec3 normal = cross(across, along);
    const double area = length(normal);
    if (!is_finite(area) || area <= 1e-3 * length(across) * length(along) + 1e-100) return;
    axes[0] = across * (1 / length(across));
    axes[2] = normal * (1 / area);
    axes[1] = cross(axes[2], axes[0]);
  }
};

}  // namespace aperture::sar::detail
