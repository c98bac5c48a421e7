// The first two of the three steps that find a pixel's range:
//
//   1. in `double`, once for each tile and pulse: the range R and direction u to the tile's centre;
//   2. in T, once for each thread tile and pulse: the exact range to the thread tile's *anchor*, a lattice point q from
//   the centre;
//   3. in T, for each pixel: the little that is left. polynomial.hpp and offsets.hpp do that.
//
// With s = u . q, the anchor's range is R + s + bend, where the bend is small and free of cancellation. An anchor is a
// whole number of lattice steps from the centre, so the phase of each step can be reduced modulo one cycle in step 1.
// No large number then reaches T, however many wavelengths the tile spans.
#pragma once

#include "aperture/sar/detail/backprojection/range_models/error_bound.hpp"

namespace aperture::sar::detail {

/// The steps of a tile's lattice: a plane's columns and rows and a terrain's direction up, or else x, y and z.
struct tile_lattice {
  vec3 step[3];
  double steps_per_height = 0;

  static APERTURE_INLINE tile_lattice of(range_model model, const pixel_grid& grid, const tile_bounds& tile) {
    if (follows_lines(model)) return {{grid.base.column_step, grid.base.row_step, {}}};
    const double size = tile.lattice_step();
    if (model != range_model::raised) return {{{size, 0, 0}, {0, size, 0}, {0, 0, size}}};
    const double steps_per_height = larger(length(grid.up), 1e-100) / size;
    return {{grid.base.column_step, grid.base.row_step, grid.up * (1 / steps_per_height)}, steps_per_height};
  }
};

/// The result of step 1. Phases are in radians; `bin` is counted from the middle of the window.
template <real T>
struct alignas(16) tile_pulse {
  T range;
  T bin;
  T bins_per_metre;
  T wavenumber;
  T phase;
  struct {
    T range;
    T phase;
  } per_step[3];
};

/// The intervals of a profile that a tile can touch: `middle + low` to `middle + high`. It is empty where the tiled
/// program takes nothing from the pulse.
struct profile_window {
  int middle;
  short low;
  short high;

  [[nodiscard]] APERTURE_INLINE int length() const { return high - low + 1; }
};

inline constexpr int longest_window = 8192;

enum class verdict : unsigned char {
  outside,   // No pixel of the tile is within the profile.
  tiled,     // Every pixel is, with room for its taps, and the model is accurate enough.
  leftover,  // Anything else, which goes to the direct kernel.
};

/// What the tiled kernel can take.
struct tiled_limits {
  int degree;
  int bin_count;
  int window_capacity;
};

/// The line of sight from an antenna to a tile's centre, or the mean of the transmitter's and the receiver's.
struct line_of_sight {
  double range;
  double shortest;
  vec3 direction;
  double bend;  // the most that a pixel's range exceeds its part along `direction`

  static APERTURE_INLINE line_of_sight from(const vec3& antenna, const tile_bounds& tile) {
    const vec3 sight = tile.center - antenna;
    const double range = length(sight);
    return {range, range, sight * (1 / range), tile.radius * tile.radius / (2 * (range - tile.radius))};
  }

  [[nodiscard]] APERTURE_INLINE line_of_sight with(const line_of_sight& other) const {
    return {(range + other.range) / 2, smaller(range, other.range), (direction + other.direction) * 0.5,
            (bend + other.bend) / 2};
  }

  /// `share` is 1 for a monostatic pulse, and 0.5 for each leg of a bistatic one. The caller sets the bin and the phase
  /// at the tile's centre.
  template <real T>
  APERTURE_INLINE void prepare(const tile_lattice& lattice, const projection_pulse& pulse, double share,
                               tile_pulse<T>& prepared) const {
    const double cycles_per_metre = share * pulse.cycles_per_metre;
    prepared.range = static_cast<T>(range);
    prepared.bin = prepared.phase = 0;
    prepared.bins_per_metre = static_cast<T>(share * pulse.bins_per_metre);
    prepared.wavenumber = static_cast<T>(2 * pi * cycles_per_metre);
    for (int axis = 0; axis < 3; ++axis) {
      const double gain = dot(direction, lattice.step[axis]);
      prepared.per_step[axis] = {static_cast<T>(gain), wrapped_radians<T>(gain * cycles_per_metre)};
    }
  }
};

/// Step 1, and the decision whether the tiled kernel may take this pulse. Accuracy and memory safety rest on this
/// test alone: a poor choice by the planner costs only time. With a `receiver`, `prepared` gets a second leg.
template <real T>
APERTURE_INLINE verdict prepare_pulse(range_model model, const tile_bounds& tile, const tile_lattice& lattice,
                                      const projection_pulse& pulse, const vec3* receiver, const tiled_limits& limits,
                                      tile_pulse<T>* prepared, profile_window& window) {
  window = {0, 0, -1};

  const line_of_sight out = line_of_sight::from(pulse.position, tile);
  const line_of_sight back = receiver == nullptr ? out : line_of_sight::from(*receiver, tile);
  const auto [range, shortest, direction, bend] = receiver == nullptr ? out : out.with(back);
  const double center_bin = pulse.bin_at(range - pulse.reference_range);
  const double scale = absolute(pulse.bins_per_metre);
  if (!is_finite(center_bin) || !is_finite(tile.radius * scale)) return verdict::leftover;
  // The margin is far more than any error that the budget lets through.
  const double margin = 0.01 + 1e-15 * range * scale;
  if (center_bin + tile.radius * scale + margin < 0) return verdict::outside;
  if (center_bin - tile.radius * scale - margin > limits.bin_count) return verdict::outside;
  if (shortest < 3 * tile.radius + 1e-6 || range > 1e15) return verdict::leftover;

  double spread = 0;
  for (const vec3& half_edge : tile.half_edges) spread += absolute(dot(direction, half_edge));
  spread = smaller(spread, tile.radius);
  const double nearest = center_bin - spread * pulse.bins_per_metre;
  const double farthest = center_bin + (spread + bend) * pulse.bins_per_metre;
  const double first = ::floor(smaller(nearest, farthest) - margin);
  const double last = ::floor(larger(nearest, farthest) + margin);
  if (last < 0 || first >= limits.bin_count) return verdict::outside;

  // A profile ends abruptly, and only `double` can tell on which side of its end a pixel lies.
  const int extra_taps = limits.degree / 2;
  if (first < extra_taps || last + 1 + extra_taps >= limits.bin_count) return verdict::leftover;
  if (last - first + 2 > limits.window_capacity) return verdict::leftover;
  // The two legs' ranges may vary widely over the tile and cancel in the sum, but each is rounded alone.
  const double rounded_spread = receiver == nullptr ? spread : tile.radius;
  if (model_error<T>(model, tile, pulse, shortest, rounded_spread, bend) > error_budget<T>) return verdict::leftover;

  const double middle = ::floor((first + last) / 2);
  window = {static_cast<int>(middle), static_cast<short>(first - middle), static_cast<short>(last - middle)};
  out.prepare(lattice, pulse, receiver == nullptr ? 1 : 0.5, prepared[0]);
  if (receiver != nullptr) back.prepare(lattice, pulse, 0.5, prepared[1]);
  prepared->bin = static_cast<T>(center_bin - middle - 0.5);
  prepared->phase = wrapped_radians<T>((range - pulse.reference_range) * pulse.cycles_per_metre);
  return verdict::tiled;
}

/// The hypotenuse of a right triangle, as its excess over the long side. Subtracting the two would cancel.
template <class V>
struct hypotenuse {
  V inverse;
  V excess;

  APERTURE_INLINE hypotenuse(const V& along, const V& across_squared) {
    const V squared = multiply_add(along, along, across_squared);
    inverse = inverse_root(squared);
    excess = quotient(across_squared, multiply_add(squared, inverse, along));
  }
};

/// A thread tile's anchor: a point of the tile's lattice, of which it uses `Axes` dimensions.
template <class V, int Axes>
struct anchor {
  using T = scalar_of<V>;

  V steps[Axes];       // whole numbers
  V projection[Axes];  // q . step
  V distance_squared;  // |q|^2

  /// The result of step 2.
  struct sighting {
    V beyond_center;
    V inverse_range;
    V bin;
    V phase;
  };

  /// Returns q.
  APERTURE_INLINE vec3 place(int lane, const tile_lattice& lattice, const double (&whole_steps)[Axes]) {
    vec3 offset;
    for (int axis = 0; axis < Axes; ++axis) offset = offset + lattice.step[axis] * whole_steps[axis];
    for (int axis = 0; axis < Axes; ++axis) {
      set_lane(steps[axis], lane, static_cast<T>(whole_steps[axis]));
      set_lane(projection[axis], lane, static_cast<T>(dot(offset, lattice.step[axis])));
    }
    set_lane(distance_squared, lane, static_cast<T>(dot(offset, offset)));
    return offset;
  }

  [[nodiscard]] APERTURE_INLINE sighting seen_by(const tile_pulse<T>& pulse) const {
    V along = V(pulse.per_step[0].range) * steps[0];
    V phase = multiply_add(V(pulse.per_step[0].phase), steps[0], V(pulse.phase));
    const auto add_axis = [&](int axis) APERTURE_INLINE_LAMBDA {
      along = multiply_add(V(pulse.per_step[axis].range), steps[axis], along);
      phase = multiply_add(V(pulse.per_step[axis].phase), steps[axis], phase);
    };
    add_axis(1);
    if constexpr (Axes == 3) add_axis(2);
    const hypotenuse<V> range(V(pulse.range) + along, multiply_add(-along, along, distance_squared));
    const V beyond_center = along + range.excess;
    return {beyond_center, range.inverse, multiply_add(V(pulse.bins_per_metre), beyond_center, V(pulse.bin)),
            multiply_add(V(pulse.wavenumber), range.excess, phase)};
  }

  /// How much more range a step along `axis` gains here than it does at the tile's centre.
  [[nodiscard]] APERTURE_INLINE V extra_slope(const tile_pulse<T>& pulse, const sighting& seen, int axis) const {
    return multiply_add(V(-pulse.per_step[axis].range), seen.beyond_center, projection[axis]) * seen.inverse_range;
  }
};

}  // namespace aperture::sar::detail
