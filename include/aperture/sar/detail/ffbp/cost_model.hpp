// Chooses the factorisation: the size of the last level's subimages, the number of levels, and the ratio between them.
#pragma once

#include <optional>

#include "aperture/sar/detail/ffbp/defaults.hpp"
#include "aperture/sar/detail/ffbp/error_budget.hpp"
#include "aperture/sar/detail/ffbp/track_survey.hpp"
#include "aperture/sar/method.hpp"

namespace aperture::sar::detail {

/// What the planner is asked for.
struct ffbp_task {
  factorization_options options;
  ffbp_budget budget;
  profile_band band;
  int window_cycles;  // the highest harmonic of a stripmap's window
  double bin_bytes;
  weight_table (*make_weights)(std::size_t pulses);
  double direct_cost;  // for each pixel and pulse
  double leaf_cost;    // the same for a merged pulse
  ffbp_costs costs;
  double least_saving = 0;
  double queued_cost = 0;  // of the pass before, during which the host plans this one
  cpu host{};

  /// The squared error that each level's decimation may leave in its worst pulse. The mean is some 10 dB less.
  [[nodiscard]] double tolerance(const track_survey& track, int levels) const {
    return budget.for_decimation(track.band, track.band_offset(), levels) / levels;
  }

  /// The memory of a level, for one row of subimages.
  [[nodiscard]] double row_bytes(index_t subimages, double pulses, double window) const {
    return static_cast<double>(subimages) * pulses * (window * bin_bytes + sizeof(projection_pulse));
  }

  /// What is left for each level, beside the weights and the other tables.
  [[nodiscard]] double bytes_per_level(const cell_boxes& cells, double pulses, int levels) const {
    const auto cell_count = static_cast<double>(cells.count_of(cells.cell_size()).area());
    return (static_cast<double>(options.scratch_bytes) - 256 * cell_count) / levels - (10 * bin_bytes + 64) * pulses;
  }

  [[nodiscard]] double merge_cost(const track_survey& track, int level, index_t subimages, double pulses,
                                  double window) const {
    const double per_bin = level > 0 || track.is_even() ? costs.per_merged_bin : costs.per_uneven_bin;
    const double bins = std::ceil(window / costs.bins_per_block) * costs.bins_per_block;
    return pulses * static_cast<double>(subimages) * bins * per_bin + costs.per_launch;
  }

  /// A stripmap's pixel takes some of the merged pulses, and the fringe on each side of them in a pass of its own.
  [[nodiscard]] double projection_cost(const cell_boxes& cells, dwell_shares shares, double pulses,
                                       double merged_pulses) const {
    const double taken = std::min(merged_pulses, shares.merged * merged_pulses + most_kept);
    const int passes = cells.has_dwells() ? 3 : 1;
    return direct_cost_of(cells, shares.fringe * pulses) +
           pixels_of(cells) * (taken * leaf_cost + passes * costs.per_pixel_pass) + passes * costs.per_launch;
  }

  [[nodiscard]] double direct_cost_of(const cell_boxes& cells, double pulses) const {
    return pixels_of(cells) * pulses * direct_cost;
  }
  static double pixels_of(const cell_boxes& cells) {
    return static_cast<double>(cells.image_size().area()) * cells.filled_share();
  }
};

/// The smallest squared error that the least-squares fit resolves in `double`.
inline constexpr double finest_tolerance = 5e-10;
/// One launch takes at most this many subimages.
inline constexpr index_t most_subimages = 65535;

/// How many of `pulses` survive decimation, where the Nyquist rate needs `nyquist`. Each subaperture needs a few extra
/// at its ends.
inline double expected_kept(double nyquist, double pulses, double tolerance) {
  const double on_ends = std::min(1.7 - 0.8 * std::log10(tolerance), most_kept - 4.);
  return std::min(pulses, nyquist * most_kept / (most_kept - on_ends) + on_ends / 2);
}

struct factorization {
  extent leaf;
  int ratio = 1;  // of a subimage's side to that of the next level's
  int levels = 0;
  double passes = 1;  // among which the pulses are shared
  double tolerance = 0;
  dwell_shares shares{};
  double cost = DBL_MAX;
  fallback_reason obstacle = fallback_reason::none;

  [[nodiscard]] extent subimage_size(int level) const {
    extent size = leaf;
    for (int below = level + 1; below < levels; ++below) size = {size.width * ratio, size.height * ratio};
    return size;
  }
};

/// The cost with `chosen.passes`, or nothing if a row of some level's subimages would not fit in memory.
inline std::optional<double> cost_of(const factorization& chosen, const ffbp_task& task, const track_survey& track,
                                     const cell_boxes& cells) {
  double pulses = static_cast<double>(track.antennas.size()) / chosen.passes;
  const double given = pulses;
  const double room = task.bytes_per_level(cells, pulses, chosen.levels);
  double each_pass = 0;
  double fitting = task.costs.per_fitted_pass;
  for (int level = 0; level < chosen.levels; ++level) {
    const extent subimages = cells.count_of(chosen.subimage_size(level));
    const vec3 half_size = cells.rough_half_size(chosen.subimage_size(level));
    const double window = 2 * track.half_window(half_size, chosen.levels - 1 - level);
    each_pass +=
        task.merge_cost(track, level, subimages.area(), pulses * chosen.shares.merged * cells.filled_share(), window);
    fitting += task.costs.per_fitted_pulse * pulses;
    pulses = expected_kept(track.nyquist_pulses(half_size) / chosen.passes, pulses, chosen.tolerance);
    const double rows_at_once = std::floor(room / task.row_bytes(subimages.width, pulses, window));
    if (!(rows_at_once >= 1) || window > most_bins || subimages.width > most_subimages) return std::nullopt;
    each_pass += task.costs.per_launch * std::floor(static_cast<double>(subimages.height) / rows_at_once);
  }
  each_pass += task.projection_cost(cells, chosen.shares, given, pulses);
  return std::max(fitting - task.queued_cost, 0.) + each_pass + (chosen.passes - 1) * std::max(each_pass, fitting);
}

/// Fills in the passes and the cost, or else the obstacle.
inline void choose_passes(factorization& chosen, const ffbp_task& task, const track_survey& track,
                          const cell_boxes& cells) {
  chosen.obstacle = fallback_reason::antenna_too_near;
  if (!track.is_far_from(cells.rough_half_size(chosen.subimage_size(0)))) return;
  chosen.obstacle = fallback_reason::memory;
  const double most_passes = std::max(1., static_cast<double>(track.antennas.size()) / (2 * most_kept));
  for (factorization trial = chosen; trial.passes <= most_passes; trial.passes = std::ceil(trial.passes * 1.4)) {
    const std::optional<double> cost = cost_of(trial, task, track, cells);
    if (!cost) continue;
    if (*cost >= chosen.cost) return;
    chosen.passes = trial.passes;
    chosen.cost = *cost;
    chosen.obstacle = fallback_reason::none;
  }
}

/// The cheapest factorisation. If none is possible, the obstacle is that of the smallest.
///
/// A stripmap gets one level. Each subimage merges the pulses that light all of it, which its parent would have left
/// out.
APERTURE_OUT_OF_LINE factorization choose_factorization(const ffbp_task& task, const track_survey& track,
                                                        const cell_boxes& cells, pulse_range numbers) {
  const int most_levels = cells.has_dwells() ? 1 : 5;
  constexpr extent leaf_cells[] = {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 2}, {2, 4}, {4, 4}};
  factorization best{.leaf = {}, .obstacle = fallback_reason::accuracy};
  for (int levels = 1; levels <= most_levels; ++levels) {
    const double tolerance = task.tolerance(track, levels);
    if (!(tolerance >= finest_tolerance)) continue;
    const double cost_before = best.cost;
    for (const extent shape : leaf_cells) {
      const extent leaf{cells.cell_size().width * shape.width, cells.cell_size().height * shape.height};
      for (const int ratio : {2, 3, 4, 5, 6, 8, 12}) {
        factorization chosen{.leaf = leaf,
                             .ratio = ratio,
                             .levels = levels,
                             .tolerance = tolerance,
                             .shares = cells.shares(leaf, numbers)};
        choose_passes(chosen, task, track, cells);
        if (chosen.cost < best.cost || best.obstacle == fallback_reason::accuracy) best = chosen;
        if (levels == 1 || cells.count_of(chosen.subimage_size(0)).area() == 1) break;
      }
    }
    if (best.cost == cost_before && best.obstacle == fallback_reason::none) break;
  }
  return best;
}

}  // namespace aperture::sar::detail
