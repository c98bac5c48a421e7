// Chooses how to cut the image: the size of the last parts, and how many levels lead to them.
#pragma once

#include <optional>

#include "aperture/sar/detail/factorized/range_shift.hpp"
#include "aperture/sar/detail/factorized/survey.hpp"
#include "aperture/sar/method.hpp"

namespace aperture::sar::detail {

/// Rough times, in the unit of `model_costs`.
struct factorized_costs {
  double per_merged_bin;  // of one pulse, for one part
  double per_uneven_bin;
  double per_pixel_pass;    // to set a tile up and store it
  double per_fitted_pulse;  // on the host
  double per_launch;
  int bins_per_block;
  double useful_bytes;  // for a level. More would not fill the processor any better, and would miss its cache.
};

/// What the planner is asked for.
struct factorized_task {
  factorization_options options;
  double upsample;
  int sinc_power;  // the response that was divided out of the profiles
  double arithmetic_error;
  double bin_bytes;
  double direct_cost;  // for each pixel and pulse
  double leaf_cost;    // the same for a merged pulse
  factorized_costs costs;
  bool first_pass = true;  // Later ones are planned while the GPU works.
  bool wide_vectors = true;

  /// The first shift restores plain samples, and the last makes them the coefficients of a cubic B-spline.
  [[nodiscard]] shift_task shift(const track_survey& track, int level, int levels) const {
    return {track.half_band, (level == 0 ? sinc_power : 0) - (level == levels - 1 ? 4 : 0)};
  }

  /// The squared error that each level's skeleton may have, once the shifts and the spline have had their share.
  [[nodiscard]] double tolerance(const track_survey& track, int levels) const {
    if (track.half_band > 0.3) return 0;
    double shifts = 0;
    for (int level = 0; level < levels; ++level) shifts += shift(track, level, levels).error();
    // A lone shift has both gains, but a pulse's own frequencies are not quite those of the merged ones.
    if (levels == 1) shifts += 14 * track.half_band * (track.detuning + track.half_band * track.stretch);
    const double spline = cubic_error(track.half_band);
    const double rest = std::pow(10, options.accuracy_db / 10) - shifts * shifts - 2 * spline * spline -
                        arithmetic_error * arithmetic_error;
    // Half of it is held back for the corners of parts.
    return rest / (2 * levels);
  }

  /// The memory of a level, for one row of parts.
  [[nodiscard]] double row_bytes(index_t parts, double pulses, double window) const {
    return static_cast<double>(parts) * pulses * (window * bin_bytes + sizeof(projection_pulse));
  }

  /// What is left for each level, beside the weights and the other tables.
  [[nodiscard]] double bytes_per_level(const cell_boxes& cells, double pulses, int levels) const {
    const auto cell_count = static_cast<double>(cells.count_of(cells.cell_size()).area());
    return (static_cast<double>(options.scratch_bytes) - 256 * cell_count) / levels - (10 * bin_bytes + 64) * pulses;
  }

  [[nodiscard]] double merge_cost(const track_survey& track, int level, index_t parts, double pulses,
                                  double window) const {
    const double per_bin = level > 0 || track.is_even() ? costs.per_merged_bin : costs.per_uneven_bin;
    const double bins = std::ceil(window / costs.bins_per_block) * costs.bins_per_block;
    return pulses * static_cast<double>(parts) * bins * per_bin + costs.per_launch;
  }

  [[nodiscard]] double projection_cost(const cell_boxes& cells, double merged_pulses) const {
    return static_cast<double>(cells.image_size().area()) * (merged_pulses * leaf_cost + costs.per_pixel_pass) +
           costs.per_launch;
  }
};

/// A fit cannot see an error below this.
inline constexpr double finest_tolerance = 1e-9;
/// One launch takes at most this many parts.
inline constexpr index_t most_parts = 65535;

/// The pulses that a part keeps of `pulses`, where `nyquist` would be the least. Each group spends some on its ends.
inline double expected_kept(double nyquist, double pulses, double tolerance) {
  const double on_ends = std::min(1.7 - 0.8 * std::log10(tolerance), most_kept - 4.);
  return std::min(pulses, nyquist * most_kept / (most_kept - on_ends) + on_ends / 2);
}

struct image_cuts {
  extent leaf;
  int ratio = 1;  // of a part's side to that of the next level's
  int levels = 0;
  double passes = 1;  // among which the pulses are shared
  double tolerance = 0;
  double cost = DBL_MAX;
  fallback_reason obstacle = fallback_reason::none;

  [[nodiscard]] extent part_size(int level) const {
    extent size = leaf;
    for (int below = level + 1; below < levels; ++below) size = {size.width * ratio, size.height * ratio};
    return size;
  }
};

/// The cost with `cuts.passes`, or nothing if a row of some level's parts would not fit in memory.
inline std::optional<double> cost_of(const image_cuts& cuts, const factorized_task& task, const track_survey& track,
                                     const cell_boxes& cells) {
  double pulses = static_cast<double>(track.usable.size()) / cuts.passes;
  const double room = task.bytes_per_level(cells, pulses, cuts.levels);
  double each_pass = 0;
  double fitting = 0;
  for (int level = 0; level < cuts.levels; ++level) {
    const extent parts = cells.count_of(cuts.part_size(level));
    const vec3 half_size = cells.rough_half_size(cuts.part_size(level));
    const double window = 2 * track.half_window(half_size, cuts.levels - 1 - level);
    each_pass += task.merge_cost(track, level, parts.area(), pulses, window);
    fitting += task.costs.per_fitted_pulse * pulses;
    pulses = expected_kept(track.nyquist_pulses(half_size) / cuts.passes, pulses, cuts.tolerance);
    const double rows_at_once = std::floor(room / task.row_bytes(parts.width, pulses, window));
    if (!(rows_at_once >= 1) || window > most_bins || parts.width > most_parts) return std::nullopt;
    each_pass += task.costs.per_launch * std::floor(static_cast<double>(parts.height) / rows_at_once);
  }
  each_pass += task.projection_cost(cells, pulses);
  return (task.first_pass ? fitting : 0) + each_pass + (cuts.passes - 1) * std::max(each_pass, fitting);
}

/// Fills in the passes and the cost, or else the obstacle.
inline void choose_passes(image_cuts& cuts, const factorized_task& task, const track_survey& track,
                          const cell_boxes& cells) {
  cuts.obstacle = fallback_reason::antenna_too_near;
  if (!track.is_far_from(cells.rough_half_size(cuts.part_size(0)))) return;
  cuts.obstacle = fallback_reason::memory;
  const double most_passes = std::max(1., static_cast<double>(track.usable.size()) / (2 * most_kept));
  for (image_cuts trial = cuts; trial.passes <= most_passes; trial.passes = std::ceil(trial.passes * 1.4)) {
    const std::optional<double> cost = cost_of(trial, task, track, cells);
    if (!cost) continue;
    if (*cost >= cuts.cost) return;
    cuts.passes = trial.passes;
    cuts.cost = *cost;
    cuts.obstacle = fallback_reason::none;
  }
}

/// The cheapest cuts. If there are none, the obstacle is that of the smallest.
APERTURE_OUT_OF_LINE image_cuts choose_cuts(const factorized_task& task, const track_survey& track,
                                            const cell_boxes& cells) {
  constexpr int most_levels = 5;
  constexpr extent leaf_cells[] = {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 2}, {2, 4}, {4, 4}};
  image_cuts best{.leaf = {}, .obstacle = fallback_reason::accuracy};
  for (int levels = 1; levels <= most_levels; ++levels) {
    const double tolerance = task.tolerance(track, levels);
    if (!(tolerance >= finest_tolerance)) continue;
    const double cost_before = best.cost;
    for (const extent shape : leaf_cells) {
      const extent leaf{cells.cell_size().width * shape.width, cells.cell_size().height * shape.height};
      for (const int ratio : {2, 3, 4, 5, 6, 8, 12}) {
        image_cuts cuts{.leaf = leaf, .ratio = ratio, .levels = levels, .tolerance = tolerance};
        choose_passes(cuts, task, track, cells);
        if (cuts.cost < best.cost || best.obstacle == fallback_reason::accuracy) best = cuts;
        if (levels == 1 || cells.count_of(cuts.part_size(0)).area() == 1) break;
      }
    }
    if (best.cost == cost_before && best.obstacle == fallback_reason::none) break;
  }
  return best;
}

}  // namespace aperture::sar::detail
