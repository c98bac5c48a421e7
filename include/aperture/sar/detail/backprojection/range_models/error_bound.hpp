// How far each range model can be trusted.
#pragma once

#include "aperture/sar/detail/backprojection/job.hpp"
#include "aperture/sar/detail/backprojection/tile_bounds.hpp"

namespace aperture::sar::detail {

/// The largest error of one pulse's contribution to a pixel, as a fraction of its size: -76.5 dB and -150 dB.
template <real T>
inline constexpr double error_budget = sizeof(T) == 4 ? 1.5e-4 : 3e-8;

/// The recurrence lets the curvature of a thread tile's phase drift by this many radians before it corrects for it.
template <real T>
inline constexpr double drift_limit = sizeof(T) == 4 ? 3e-5 : 2e-9;

/// Up to this angle, three shears rotate as well as a sine and a cosine do.
template <real T>
inline constexpr double shear_limit = sizeof(T) == 4 ? 4e-3 : 1e-4;

/// In `double` the recurrence needs the cubic term of the bin too.
template <real T>
inline constexpr bool recurrence_has_cubic_bins = sizeof(T) == 8;

/// The error at a tile's worst pixel, when the tile's centre is at `range` and its pixels' ranges spread by up to
/// `spread` and bend by up to `bend` either side of that.
///
/// Truncation is bounded. At y from its anchor, the terms of sqrt(r^2 + 2 r u y + y^2) of order 3, 4 and 5 are at most
/// 0.2 y^3 / r^2, y^4 / 8 r^3 and y^5 / 8 r^4, whatever the direction u. Rounding is random, so it enters at about its
/// standard deviation there.
template <real T>
APERTURE_INLINE double model_error(range_model model, const tile_bounds& tile, const projection_pulse& pulse,
                                   double range, double spread, double bend) {
  const double reach = tile.thread_radius + (follows_lines(model) ? 0 : tile.lattice_step());
  const double ratio = reach / (range - tile.radius);
  const double third = 0.2 * reach * ratio * ratio;
  const double fourth = 0.125 * reach * ratio * ratio * ratio;
  const double fifth = fourth * ratio;

  // What a metre of error does to the phase, and to a profile whose spectrum fills its band.
  const double to_phase = 2 * pi * absolute(pulse.cycles_per_metre);
  const double to_value = 2 * absolute(pulse.bins_per_metre);

  double truncation = 0;
  if (model == range_model::recurrence) {
    truncation = to_phase * fourth + to_value * (recurrence_has_cubic_bins<T> ? fourth : third) + drift_limit<T>;
  } else if (model == range_model::polynomial) {
    truncation = to_phase * fifth + to_value * fourth;
  } else if (model < range_model::exact) {
    truncation = (to_phase + to_value) * third;
  }

  // The linear part of the phase is reduced modulo a cycle, except within a compact thread tile.
  constexpr double unit = sizeof(T) == 4 ? 0x1p-24 : 0x1p-53;
  const double in_phase = to_phase * (4 * bend + (follows_lines(model) ? 0 : 1.5 * reach)) + 400;
  const double in_value = to_value * 1.5 * (spread + bend);
  return truncation + unit * ::sqrt(in_phase * in_phase + in_value * in_value);
}

}  // namespace aperture::sar::detail
