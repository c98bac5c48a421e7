// The bounding box of a tile's pixels, from which the kernel bounds their ranges.
#pragma once

#include <cfloat>

#include "aperture/sar/detail/backprojection/tile_shape.hpp"
#include "aperture/sar/detail/pixel_grid.hpp"

namespace aperture::sar::detail {

struct tile_bounds {
  vec3 center;
  vec3 half_edges[3];        // The box reaches this far either way, along each of its axes.
  double radius = 0;         // No pixel is farther from the centre,
  double thread_radius = 0;  // nor farther than this from the middle of its own thread tile.
  double height = 0;         // of the centre, for `range_model::raised`
  index_t first_pulse = 0;   // No pulse outside these lights any pixel.
  index_t end_pulse = INT64_MAX;

  /// The step of a cubic lattice around the centre. Compact thread tiles are anchored to its points.
  [[nodiscard]] APERTURE_INLINE double lattice_step() const { return larger(radius, 1e-6) / 64; }
};

/// The smallest and the largest of each coordinate, over the points that are finite.
class coordinate_limits {
 public:
  APERTURE_INLINE void include(const vec3& point) {
    if (!is_finite(point)) return;
    low_ = each_smaller(low_, point);
    high_ = each_larger(high_, point);
  }

  APERTURE_INLINE void include(const coordinate_limits& other) {
    if (other.empty()) return;
    include(other.low_);
    include(other.high_);
  }

  [[nodiscard]] APERTURE_INLINE bool empty() const { return low_.x > high_.x; }
  [[nodiscard]] APERTURE_INLINE vec3 middle() const { return low_ * 0.5 + high_ * 0.5; }
  [[nodiscard]] APERTURE_INLINE vec3 half_size() const { return empty() ? vec3{} : high_ * 0.5 - low_ * 0.5; }

 private:
  vec3 low_{DBL_MAX, DBL_MAX, DBL_MAX};
  vec3 high_{-DBL_MAX, -DBL_MAX, -DBL_MAX};
};

/// Three axes at right angles. Boxes lie along them.
struct scene_frame {
  vec3 axis[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  /// It stays x, y and z if the two directions do not span a plane.
  static APERTURE_INLINE scene_frame along(const vec3& first, const vec3& second) {
    const vec3 normal = cross(first, second);
    const double area = length(normal);
    if (!is_finite(area) || area <= 1e-3 * length(first) * length(second) + 1e-100) return {};
    const vec3 x = first * (1 / length(first));
    const vec3 z = normal * (1 / area);
    return {{x, cross(z, x), z}};
  }

  [[nodiscard]] APERTURE_INLINE vec3 to_local(const vec3& point) const {
    return {dot(point, axis[0]), dot(point, axis[1]), dot(point, axis[2])};
  }
  [[nodiscard]] APERTURE_INLINE vec3 to_world(const vec3& local) const {
    return axis[0] * local.x + axis[1] * local.y + axis[2] * local.z;
  }
};

/// The bounding box of `point_at(pixel)` over one thread tile.
template <class Point>
APERTURE_INLINE coordinate_limits limits_over_thread_tile(const tile_shape& shape, pixel_index corner, int thread,
                                                          const Point& point_at) {
  coordinate_limits limits;
  APERTURE_UNROLL_BY(1)
  for (int member = 0; member < shape.pixels; ++member) limits.include(point_at(corner + shape.place(thread, member)));
  return limits;
}

APERTURE_INLINE coordinate_limits thread_tile_limits(const pixel_grid& grid, const tile_shape& shape,
                                                     pixel_index corner, int thread) {
  return limits_over_thread_tile(shape, corner, thread, [&](pixel_index pixel) APERTURE_INLINE_LAMBDA {
    return grid.clamped_position(pixel.column, pixel.row);
  });
}

/// The same for a terrain's heights, which it holds in z.
APERTURE_INLINE coordinate_limits thread_tile_heights(const pixel_grid& grid, const tile_shape& shape,
                                                      pixel_index corner, int thread) {
  return limits_over_thread_tile(shape, corner, thread, [&](pixel_index pixel) APERTURE_INLINE_LAMBDA {
    return vec3{0, 0, grid.clamped_height(pixel.column, pixel.row)};
  });
}

/// From the centre of a box with these half edges to its farthest corner.
APERTURE_INLINE double half_diagonal(const vec3& across, const vec3& along, const vec3& up) {
  const auto longer = [&](const vec3& level) { return larger(length(level + up), length(level - up)); };
  return larger(longer(across + along), longer(across - along));
}

/// On a plane the centre is a pixel, so every other pixel is a whole number of steps from it.
/// `tile_rise` and `thread_rise` give the boxes of the tile and of its thread tiles a third half edge.
APERTURE_INLINE tile_bounds plane_bounds(const plane& flat, const tile_shape& shape, pixel_index corner,
                                         const vec3& tile_rise = {}, const vec3& thread_rise = {}) {
  const auto across = [&](pixel_index steps) { return flat.column_step * static_cast<double>(steps.column); };
  const auto along = [&](pixel_index steps) { return flat.row_step * static_cast<double>(steps.row); };
  const pixel_index half = shape.center();
  return {flat.position(corner.column + half.column, corner.row + half.row),
          {across(half), along(half), tile_rise},
          half_diagonal(across(half), along(half), tile_rise),
          half_diagonal(across(shape.to_middle()), along(shape.to_middle()), thread_rise)};
}

/// A plane's box, stretched over a terrain's heights.
APERTURE_INLINE tile_bounds raised_bounds(const pixel_grid& grid, const tile_shape& shape, pixel_index corner) {
  coordinate_limits heights;
  double thread_rise = 0;
  for (int thread = 0; thread < shape.threads(); ++thread) {
    const coordinate_limits own = thread_tile_heights(grid, shape, corner, thread);
    heights.include(own);
    thread_rise = larger(thread_rise, own.half_size().z);
  }
  tile_bounds box = plane_bounds(grid.base, shape, corner, grid.up * heights.half_size().z, grid.up * thread_rise);
  box.height = heights.middle().z;
  box.center = box.center + grid.up * box.height;
  return box;
}

/// Measures the tiles of a grid that is not a plane. Each box is rotated to follow its tile's edges: in Earth-centred
/// coordinates a box along x, y and z would be much larger than the tile.
struct measure_tile {
  pixel_grid grid;
  tile_shape shape;
  tile_bounds* bounds;

  APERTURE_INLINE void operator()(index_t /*x*/, index_t tile) const {
    const pixel_index corner = tiling{grid.size(), shape.tile()}.corner(tile);
    bounds[tile] = shape.model == range_model::raised ? raised_bounds(grid, shape, corner) : oriented_bounds(corner);
    if (grid.dwells != nullptr) span_dwells(corner, bounds[tile]);
  }

 private:
  APERTURE_INLINE void span_dwells(pixel_index corner, tile_bounds& tile) const {
    tile.first_pulse = INT32_MAX;
    tile.end_pulse = 0;
    for (index_t i = 0; i < shape.tile().area(); ++i) {
      const dwell own = grid.clamped_dwell(corner.column + i % shape.tile().width, corner.row + i / shape.tile().width);
      if (own.count == 0) continue;
      tile.first_pulse = smaller(tile.first_pulse, index_t{own.first});
      tile.end_pulse = larger(tile.end_pulse, index_t{own.first} + own.count);
    }
  }

  [[nodiscard]] APERTURE_INLINE tile_bounds oriented_bounds(pixel_index corner) const {
    const scene_frame frame = follow_edges(corner);
    coordinate_limits along_axes;
    double thread_radius = 0;
    for (int thread = 0; thread < shape.threads(); ++thread) {
      const vec3 middle = thread_tile_limits(grid, shape, corner, thread).middle();
      for (int member = 0; member < shape.pixels; ++member) {
        const pixel_index pixel = corner + shape.place(thread, member);
        const vec3 point = grid.clamped_position(pixel.column, pixel.row);
        if (!is_finite(point)) continue;
        along_axes.include(frame.to_local(point));
        thread_radius = larger(thread_radius, length(point - middle));
      }
    }
    const vec3 half = along_axes.half_size();
    return {frame.to_world(along_axes.middle()),
            {frame.axis[0] * half.x, frame.axis[1] * half.y, frame.axis[2] * half.z},
            length(half),
            thread_radius};
  }

  [[nodiscard]] APERTURE_INLINE scene_frame follow_edges(pixel_index corner) const {
    const vec3 first = grid.position(corner.column, corner.row);
    return scene_frame::along(grid.clamped_position(corner.column + shape.tile().width - 1, corner.row) - first,
                              grid.clamped_position(corner.column, corner.row + shape.tile().height - 1) - first);
  }
};

}  // namespace aperture::sar::detail
