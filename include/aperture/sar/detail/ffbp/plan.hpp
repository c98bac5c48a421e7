// Plans one pass of FFBP: the subimages of every level, and the pulses that they keep.
#pragma once

#include <algorithm>
#include <vector>

#include "aperture/sar/detail/backprojection/plan.hpp"
#include "aperture/sar/detail/ffbp/cost_model.hpp"

namespace aperture::sar::detail {

struct level_plan {
  subimage_layout subimages;
  subaperture_decimation merges;
  std::vector<int> sources;     // the row of each pulse that is merged, among the parent's
  std::vector<vec3> receivers;  // of those pulses, if they are bistatic
  shift_task shift;
  int half_window;
  index_t rows_at_once = 0;  // of subimages

  [[nodiscard]] int window() const { return 2 * half_window; }
  [[nodiscard]] int kept() const { return static_cast<int>(merges.kept.size()); }
};

/// A profile ends abruptly, which no band-limited filter can shift. A subimage near an end is left to the direct
/// method.
struct end_test {
  double reach;  // in bins, from the subimage's centre
  double bin_count;

  /// 0, 2 or 4 for a subimage that is well before, within or beyond the profile, and odd near an end.
  [[nodiscard]] APERTURE_INLINE int zone(const projection_pulse& pulse, const vec3* receiver,
                                         const vec3& center) const {
    const double bin = pulse.bin_at(pulse.range_to(center, receiver) - pulse.reference_range);
    if (absolute(bin) <= reach) return 1;
    if (absolute(bin - bin_count) <= reach) return 3;
    return bin < 0 ? 0 : (bin < bin_count ? 2 : 4);
  }
};

class pass_plan {
 public:
  /// The pulses that the pass takes. With an obstacle there are no levels, and they are for the direct method.
  index_t pulses = 0;
  fallback_reason obstacle = fallback_reason::none;
  double cost = 0;

  std::vector<level_plan> levels;
  int ratio = 1;
  bool even = true;
  double bins_per_metre = 0;
  double cycles_per_metre = 0;
  /// The last level's pulses, as if their profiles had no end. They serve to choose a range model.
  std::vector<projection_pulse> leaf_pulses;
  std::vector<vec3> leaf_receivers;
  std::vector<int> leaf_numbers;  // among the pulses of the pass
  /// For each subimage of a stripmap, the pulses that it merges.
  std::vector<pulse_range> cores;

  end_test ends{};
  bool may_reach_ends = false;
  double end_share = 0;  // an estimate, of the subimages

  /// Plans a pass over a prefix of `waiting`, as long as memory allows.
  APERTURE_OUT_OF_LINE pass_plan(const ffbp_task& task, planned_pulses waiting, index_t bin_count,
                                 const cell_boxes& cells) {
    constexpr index_t most_pulses = 65535;
    pulses = divide_up(std::ssize(waiting.pulses), divide_up(std::ssize(waiting.pulses), most_pulses));
    waiting = waiting.slice(0, pulses);
    const track_survey track(waiting, task.band, task.window_cycles, cells);
    obstacle = plan(task, track, waiting, bin_count, cells);
    if (obstacle == fallback_reason::none) return;
    pulses = std::ssize(waiting.pulses);
    levels.clear();
  }

 private:
  /// The pulses that it takes, as dwells count.
  [[nodiscard]] pulse_range numbers(const planned_pulses& waiting) const {
    return {static_cast<int>(waiting.first), static_cast<int>(std::min<index_t>(waiting.first + pulses, INT32_MAX))};
  }

  fallback_reason plan(const ffbp_task& task, const track_survey& track, const planned_pulses& waiting,
                       index_t bin_count, const cell_boxes& cells) {
    using enum fallback_reason;
    if (track.antennas.empty() || cells.whole().empty() || !is_finite(track.nearest * track.wavenumber()))
      return direct_is_faster;
    // Beyond this, `double` loses the fractional cycles of the fit's phases.
    if (!(track.wavenumber() * length(cells.whole().half_size()) < 1e10)) return accuracy;
    if (!(track.stretch <= 0.01)) return uneven_bins;
    const factorization chosen = choose_factorization(task, track, cells, numbers(waiting));
    if (chosen.obstacle != none) return chosen.obstacle;
    const auto is_slower = [&](double expected, std::size_t count) {
      const double direct =
          task.direct_cost_of(cells, (chosen.shares.merged + chosen.shares.fringe) * static_cast<double>(count));
      return !task.options.even_if_slower && expected + task.least_saving > (0.9 - end_share) * direct;
    };
    if (is_slower(chosen.cost, track.antennas.size())) return direct_is_faster;

    // The estimates may have been too low, for a track that vibrates or for steep ground.
    std::size_t count = divide_up(track.antennas.size(), static_cast<std::size_t>(chosen.passes));
    for (;; count /= 2) {
      const fallback_reason found = build_levels(task, track, waiting, chosen, count, cells);
      if (found == none) break;
      if (found != memory || count < std::size_t{2} * most_kept) return found;
    }
    if (count < track.antennas.size()) pulses = track.antennas[count].number;
    ratio = chosen.ratio;
    even = track.is_even();
    bins_per_metre = track.bins_per_metre;
    cycles_per_metre = track.cycles_per_metre;
    if (cells.has_dwells()) cores = cells.cores(chosen.leaf, numbers(waiting));
    find_leaf_pulses(waiting, cells);
    look_for_ends(track, waiting.slice(0, pulses), bin_count, cells);

    cost = task.projection_cost(cells, chosen.shares, static_cast<double>(count), levels.back().kept());
    for (int level = 0; const level_plan& one : levels)
      cost += task.merge_cost(track, level++, one.subimages.count.area(),
                              static_cast<double>(one.sources.size()) * chosen.shares.merged * cells.filled_share(),
                              one.window());
    return is_slower(cost, count) ? direct_is_faster : none;
  }

  fallback_reason build_levels(const ffbp_task& task, const track_survey& track, const planned_pulses& waiting,
                               const factorization& chosen, std::size_t count, const cell_boxes& cells) {
    const double share = static_cast<double>(count) / static_cast<double>(track.antennas.size());
    const double room = task.bytes_per_level(cells, static_cast<double>(count), chosen.levels);
    std::vector<aperture_point> antennas(track.antennas.data(), track.antennas.data() + count);
    levels.clear();
    for (int level = 0; level < chosen.levels; ++level) {
      subimage_layout subimages = cells.cut(chosen.subimage_size(level));
      if (!track.is_far_from(subimages.half_size * 0.7)) return fallback_reason::antenna_too_near;
      const double half_window = track.half_window(subimages.half_size, chosen.levels - 1 - level);
      const auto given = static_cast<double>(antennas.size());
      const double expected = expected_kept(share * track.nyquist_pulses(subimages.half_size), given, chosen.tolerance);
      subimage_family family = track.family;
      family.half_size = subimages.half_size;
      auto merges =
          subaperture_decimation::of(antennas, family, chosen.tolerance, most_kept * given / expected,
                                     level + 1 == chosen.levels, task.make_weights(antennas.size()), task.host);

      const double row_bytes =
          task.row_bytes(subimages.count.width, static_cast<double>(merges.kept.size()), 2 * half_window);
      const index_t most_rows =
          std::min(subimages.count.height, std::max<index_t>(most_subimages / subimages.count.width, 1));
      const double rows =
          std::min({room / row_bytes, std::ceil(task.costs.useful_bytes / row_bytes), static_cast<double>(most_rows)});
      if (!(rows >= 1) || 2 * half_window > most_bins) return fallback_reason::memory;

      level_plan& next =
          levels.emplace_back(level_plan{std::move(subimages),
                                         std::move(merges),
                                         {},
                                         {},
                                         task.budget.shift(track.band, track.band_offset(), level, chosen.levels),
                                         static_cast<int>(half_window),
                                         static_cast<index_t>(rows)});
      for (const aperture_point& point : antennas) {
        next.sources.push_back(level == 0 ? point.number : static_cast<int>(next.sources.size()));
        if (!waiting.receivers.empty())
          next.receivers.push_back(waiting.receivers[static_cast<std::size_t>(point.number)]);
      }
      for (std::size_t i = 0; const int kept : next.merges.kept)
        antennas[i++] = antennas[static_cast<std::size_t>(kept)];
      antennas.resize(next.merges.kept.size());
    }
    for (const aperture_point& point : antennas) leaf_numbers.push_back(point.number);
    return fallback_reason::none;
  }

  void find_leaf_pulses(const planned_pulses& waiting, const cell_boxes& cells) {
    const vec3 center = cells.frame().to_world(cells.whole().middle());
    for (const int number : leaf_numbers) {
      const projection_pulse& own = waiting.pulses[static_cast<std::size_t>(number)];
      if (!waiting.receivers.empty()) leaf_receivers.push_back(*waiting.receiver_of(number));
      leaf_pulses.push_back({own.position, own.range_to(center, waiting.receiver_of(number)),
                             -0.5 * most_bins / bins_per_metre, bins_per_metre, cycles_per_metre});
    }
  }

  void look_for_ends(const track_survey& track, const planned_pulses& taken, index_t bin_count,
                     const cell_boxes& cells) {
    const subimage_layout& leaves = levels.back().subimages;
    const auto reach_of = [&](const vec3& half_size) {
      return (1 + track.stretch) * track.half_window(half_size, static_cast<int>(levels.size()));
    };
    ends = {reach_of(leaves.half_size), static_cast<double>(bin_count)};
    const end_test anywhere{reach_of(cells.whole().half_size()), ends.bin_count};
    const vec3 center = cells.frame().to_world(cells.whole().middle());
    const auto zone = [&](const end_test& test, int pulse, const vec3& at) {
      return test.zone(taken.pulses[static_cast<std::size_t>(pulse)], taken.receiver_of(pulse), at);
    };
    may_reach_ends = std::any_of(levels[0].sources.begin(), levels[0].sources.end(),
                                 [&](int pulse) { return zone(anywhere, pulse, center) % 2 == 1; });
    if (!may_reach_ends) return;

    const std::vector<index_t> subimage_sample = spread_sample(leaves.count.area(), 128);
    const std::vector<index_t> pulse_sample = spread_sample(std::ssize(levels[0].sources), 16);
    for (const index_t sampled_subimage : subimage_sample) {
      const auto subimage = static_cast<std::size_t>(sampled_subimage);
      unsigned zones = 0;
      for (const index_t sampled : pulse_sample) {
        const int pulse = levels[0].sources[static_cast<std::size_t>(sampled)];
        if (cores.empty() || cores[subimage].holds(taken.first + pulse))
          zones |= 1U << zone(ends, pulse, leaves.centers[subimage]);
      }
      if (zones != 0 && zones != 1 && zones != 4 && zones != 16)
        end_share += 1 / static_cast<double>(subimage_sample.size());
    }
  }
};

}  // namespace aperture::sar::detail
