// A thread's pixels on any grid: each has its own offset from an anchor in their midst.
#pragma once

#include "aperture/sar/detail/tile_pulse.hpp"

namespace aperture::sar::detail {

/// `Model` is `series` or `exact`.
template <class V, range_model Model, int Pixels>
class compact_run {
  using T = scalar_of<V>;

 public:
  APERTURE_INLINE void begin(const pixel_grid& grid, const tile_shape& shape, pixel_index corner,
                             const tile_bounds& tile, const tile_lattice& lattice, int first_thread) {
    const double steps_per_metre = 1 / tile.lattice_step();
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      const coordinate_limits limits = limits_of_run(grid, shape, corner, first_thread + lane);
      const vec3 middle = limits.empty() ? vec3{} : (limits.middle() - tile.center) * steps_per_metre;
      const vec3 to_anchor = anchor_.place(lane, lattice, {::rint(middle.x), ::rint(middle.y), ::rint(middle.z)});

      APERTURE_UNROLL
      for (int member = 0; member < Pixels; ++member) {
        const pixel_index pixel = corner + shape.place(first_thread + lane, member);
        const vec3 position = grid.clamped_position(pixel.column, pixel.row);
        set_lane(sums[member].re, lane, initial_sum<T>(position));
        set_lane(sums[member].im, lane, initial_sum<T>(position));
        // A pixel with no position waits at the tile's centre, where its reads are safe.
        const vec3 offset = (is_finite(position) ? position - tile.center : vec3{}) - to_anchor;
        set_lane(offsets_[member].steps[0], lane, static_cast<T>(offset.x * steps_per_metre));
        set_lane(offsets_[member].steps[1], lane, static_cast<T>(offset.y * steps_per_metre));
        set_lane(offsets_[member].steps[2], lane, static_cast<T>(offset.z * steps_per_metre));
        set_lane(offsets_[member].distance_squared, lane, static_cast<T>(dot(offset, offset)));
      }
    }
  }

  template <class Profile>
  APERTURE_INLINE void add(const tile_pulse<T>& pulse, const Profile& profile) {
    const auto seen = anchor_.seen_by(pulse);
    const auto slope_along = [&](int axis) APERTURE_INLINE_LAMBDA {
      return V(pulse.per_step[axis].range) + anchor_.extra_slope(pulse, seen, axis);
    };
    const V slope[3] = {slope_along(0), slope_along(1), slope_along(2)};
    const V range = V(pulse.range) + seen.beyond_center;

    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) {
      const displacement& pixel = offsets_[member];
      const V along =
          multiply_add(slope[2], pixel.steps[2], multiply_add(slope[1], pixel.steps[1], slope[0] * pixel.steps[0]));
      const V across_squared = multiply_add(-along, along, pixel.distance_squared);
      V beyond_anchor;
      if constexpr (Model == range_model::series) {
        beyond_anchor = multiply_add(across_squared, seen.inverse_range * V(0.5), along);
      } else {
        beyond_anchor = along + hypotenuse<V>(range + along, across_squared).excess;
      }
      const auto sample = profile(multiply_add(V(pulse.bins_per_metre), beyond_anchor, seen.bin));
      const complex<V> turn = phasor(multiply_add(V(pulse.wavenumber), beyond_anchor, seen.phase));
      sums[member] = multiply_add(sample.value(), turn, sums[member]);
    }
  }

  APERTURE_INLINE void finish() {}

  complex<V> sums[Pixels];

 private:
  struct displacement {
    V steps[3];          // in lattice steps
    V distance_squared;  // in square metres
  };

  displacement offsets_[Pixels];
  anchor<V, 3> anchor_;
};

}  // namespace aperture::sar::detail
