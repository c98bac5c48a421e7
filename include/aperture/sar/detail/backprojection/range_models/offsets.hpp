// `range_model::raised`, `series` and `exact`, for grids that are not planes. Each pixel of a thread tile keeps its own
// offset from an anchor at their centre. The three differ only in what is stored and where the series is truncated.
#pragma once

#include "aperture/sar/detail/backprojection/tile_pulse.hpp"

namespace aperture::sar::detail {

/// `Model` is `raised`, `series` or `exact`.
template <class V, range_model Model, int Pixels>
class offset_model {
  using T = scalar_of<V>;
  static constexpr bool raised = Model == range_model::raised;

 public:
  APERTURE_INLINE void begin(const pixel_grid& grid, const tile_shape& shape, pixel_index corner,
                             const tile_bounds& tile, const tile_lattice& lattice, int first_thread) {
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      if constexpr (raised) {
        place_on_terrain(lane, grid, shape, corner, tile, lattice, first_thread + lane);
      } else {
        place_anywhere(lane, grid, shape, corner, tile, lattice, first_thread + lane);
      }
    }
  }

  template <class Profile>
  APERTURE_INLINE void add(const tile_pulse<T>& pulse, const Profile& profile) {
    locate(pulse, [&](int member, const V& bin, const V& phase) APERTURE_INLINE_LAMBDA {
      const auto sample = profile(bin);
      const complex<V> rotation = phasor(phase);
      sums[member] = multiply_add(sample.value(), rotation, sums[member]);
    });
  }

  APERTURE_INLINE void finish() {}

  complex<V> sums[Pixels];

 protected:
  /// Calls `visit(member, bin, phase)` for each pixel.
  template <class Visit>
  APERTURE_INLINE void locate(const tile_pulse<T>& pulse, const Visit& visit) const {
    const auto seen = anchor_.seen_by(pulse);
    const auto slope_along = [&](int axis) APERTURE_INLINE_LAMBDA {
      return V(pulse.per_step[axis].range) + anchor_.extra_slope(pulse, seen, axis);
    };
    const V slope[3] = {slope_along(0), slope_along(1), slope_along(2)};
    const V range = V(pulse.range) + seen.beyond_center;

    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) {
      const V along = multiply_add(slope[2], steps(member, 2),
                                   multiply_add(slope[1], steps(member, 1), slope[0] * steps(member, 0)));
      const V across_squared = multiply_add(-along, along, offsets_[member].distance_squared);
      V beyond_anchor;
      if constexpr (Model == range_model::exact) {
        beyond_anchor = along + hypotenuse<V>(range + along, across_squared).excess;
      } else {
        beyond_anchor = multiply_add(across_squared, seen.inverse_range * V(0.5), along);
      }
      visit(member, multiply_add(V(pulse.bins_per_metre), beyond_anchor, seen.bin),
            multiply_add(V(pulse.wavenumber), beyond_anchor, seen.phase));
    }
  }

 private:
  struct displacement {
    V steps[raised ? 1 : 3];  // of the lattice
    V distance_squared;       // in square metres
  };

  /// On a terrain a pixel's column and row are constants of the code, and only its height is kept.
  static APERTURE_INLINE pixel_index from_middle(int member) {
    constexpr tile_shape shape{Model, 4, 2, Pixels, 1};
    return shape.place(0, member) - shape.to_middle();
  }

  [[nodiscard]] APERTURE_INLINE V steps(int member, int axis) const {
    if (!raised || axis == 2) return offsets_[member].steps[raised ? 0 : axis];
    return V(static_cast<T>(axis == 0 ? from_middle(member).column : from_middle(member).row));
  }

  APERTURE_INLINE void start(int lane, int member, const vec3& position, const vec3& offset) {
    set_lane(sums[member].re, lane, initial_sum<T>(position));
    set_lane(sums[member].im, lane, initial_sum<T>(position));
    set_lane(offsets_[member].distance_squared, lane, static_cast<T>(dot(offset, offset)));
  }

  APERTURE_INLINE void place_on_terrain(int lane, const pixel_grid& grid, const tile_shape& shape, pixel_index corner,
                                        const tile_bounds& tile, const tile_lattice& lattice, int thread) {
    const coordinate_limits heights = thread_tile_heights(grid, shape, corner, thread);
    const double usual_height = heights.empty() ? tile.height : heights.middle().z;
    const double anchor_steps = ::rint((usual_height - tile.height) * lattice.steps_per_height);
    const pixel_index middle = shape.place(thread, 0) + shape.to_middle() - shape.center();
    anchor_.place(lane, lattice, {static_cast<double>(middle.column), static_cast<double>(middle.row), anchor_steps});

    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) {
      const pixel_index pixel = corner + shape.place(thread, member);
      const double height = grid.clamped_height(pixel.column, pixel.row);
      // A pixel whose height is not finite takes its neighbours' mean, so that its reads stay within the window.
      const double rise =
          ((is_finite(height) ? height : usual_height) - tile.height) * lattice.steps_per_height - anchor_steps;
      set_lane(offsets_[member].steps[0], lane, static_cast<T>(rise));
      start(lane, member, {0, 0, height},
            lattice.step[0] * static_cast<double>(from_middle(member).column) +
                lattice.step[1] * static_cast<double>(from_middle(member).row) + lattice.step[2] * rise);
    }
  }

  APERTURE_INLINE void place_anywhere(int lane, const pixel_grid& grid, const tile_shape& shape, pixel_index corner,
                                      const tile_bounds& tile, const tile_lattice& lattice, int thread) {
    const double steps_per_metre = 1 / tile.lattice_step();
    const coordinate_limits limits = thread_tile_limits(grid, shape, corner, thread);
    const vec3 middle = limits.empty() ? vec3{} : (limits.middle() - tile.center) * steps_per_metre;
    const vec3 to_anchor = anchor_.place(lane, lattice, {::rint(middle.x), ::rint(middle.y), ::rint(middle.z)});

    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) {
      const pixel_index pixel = corner + shape.place(thread, member);
      const vec3 position = grid.clamped_position(pixel.column, pixel.row);
      // A pixel whose position is not finite takes the tile's centre, so that its reads stay within the window.
      const vec3 offset = (is_finite(position) ? position - tile.center : vec3{}) - to_anchor;
      set_lane(offsets_[member].steps[0], lane, static_cast<T>(offset.x * steps_per_metre));
      set_lane(offsets_[member].steps[1], lane, static_cast<T>(offset.y * steps_per_metre));
      set_lane(offsets_[member].steps[2], lane, static_cast<T>(offset.z * steps_per_metre));
      start(lane, member, position, offset);
    }
  }

  displacement offsets_[Pixels];
  anchor<V, 3> anchor_;
};

}  // namespace aperture::sar::detail
