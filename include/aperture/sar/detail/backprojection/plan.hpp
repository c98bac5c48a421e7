// Chooses how to run a backprojection. It looks only at a sample of the tiles and pulses, because `prepare_pulse`
// checks every pair again when it runs.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "aperture/core/copy.hpp"
#include "aperture/sar/detail/backprojection/defaults.hpp"
#include "aperture/sar/detail/backprojection/kernel.hpp"

namespace aperture::sar::detail {

/// The grid cut into the tiles of one range model, with their bounding boxes.
template <class Space>
struct surveyed_tiles {
  tile_shape shape;
  pixel_grid grid;  // as the kernel sees it
  bool transposed;
  block_resources resources;
  image<tile_bounds, Space> measured;  // empty on a plane
  std::vector<tile_bounds> sample;

  /// Waits for the executor, unless the grid is a bare plane.
  template <executor Executor>
  APERTURE_HIDDEN surveyed_tiles(const Executor& where, const pixel_grid& pixels, const tile_shape& cut, bool transpose)
      : shape(cut),
        grid(pixels),
        transposed(transpose),
        resources(backend<Space>::resources(where, cut.resident_blocks)) {
    if (transposed) grid.base = detail::transposed(grid.base);
    const tiling tiles{grid.size(), shape.tile()};
    host_image<tile_bounds> on_host;
    if (grid.has_arrays()) {
      measured = {where, {1, tiles.count()}};
      backend<Space>::for_each(where, measured.size(), measure_tile{grid, shape, measured.data()},
                               16 * tiles.tile.area());
      on_host = copy_to_host(where, measured);
    }
    // Tiles that have no position, as outside a map's image area, say nothing of the others.
    for (const index_t tile : spread_sample(tiles.count(), grid.has_arrays() ? 1024 : 32)) {
      const tile_bounds box = grid.has_arrays() ? on_host(0, tile) : plane_bounds(grid.base, shape, tiles.corner(tile));
      if (sample.size() == 1 && sample[0].radius == 0) sample.clear();
      if (sample.empty() || (box.radius > 0 && sample.size() < 32)) sample.push_back(box);
    }
  }
};

struct estimate {
  double cost;  // for each pixel and pulse
  double direct_share;
  staging layout;
  pixel_layout pixels{};
  double conflicts = 1;  // the passes that shared memory makes for each read
};

/// How far the quadratic phase of a thread tile changes between two pulses, in radians at its outermost pixel.
inline double curve_drift(const tile_bounds& tile, const vec3& row_step, const projection_pulse& a,
                          const projection_pulse& b) {
  const auto curve = [&](const projection_pulse& pulse) {
    const vec3 sight = tile.center - pulse.position;
    const double cosine = dot(sight, row_step) / (length(sight) * length(row_step) + 1e-300);
    return pi * pulse.cycles_per_metre * tile.thread_radius * tile.thread_radius * (1 - cosine * cosine) /
           length(sight);
  };
  return std::abs(curve(a) - curve(b));
}

/// Fits as many windows of `longest` intervals as are useful into `room`, with slack for the tiles not sampled.
inline staging fit_windows(int longest, int room, int buffers, int warps) {
  int pulses = 8;
  while (pulses > 1 && pulses * (longest + longest / 16 + 4) > room) pulses /= 2;
  int team_bits = 0;
  while (warps % (2 * pulses << team_bits) == 0) ++team_bits;
  return {std::min({room / pulses, longest + longest / 2 + 8, longest_window}), pulses, buffers, team_bits};
}

/// A call's pulses, as the host has them.
struct planned_pulses {
  std::span<const projection_pulse> pulses;
  std::span<const vec3> receivers;
  index_t first;  // as dwells count
  bool merged = false;
  const projection_pulse* uploaded = nullptr;  // a copy in the executor's memory, if one has been made

  [[nodiscard]] const vec3* receiver_of(index_t pulse) const {
    return receivers.empty() ? nullptr : receivers.data() + pulse;
  }
  [[nodiscard]] planned_pulses slice(index_t start, index_t count) const {
    return {part_of(pulses, start, count), part_of(receivers, start, count), first + start, merged,
            uploaded == nullptr ? nullptr : uploaded + start};
  }
};

/// A window that is long enough from any look direction, for when no sampled pulse illuminates a sampled tile.
inline int safe_window(std::span<const tile_bounds> tiles, const projection_pulse& pulse) {
  double radius = 0;
  for (const tile_bounds& tile : tiles) radius = std::max(radius, tile.radius);
  return static_cast<int>(std::min<double>(longest_window, 2.25 * radius * std::abs(pulse.bins_per_metre) + 2));
}

/// Eight threads read 16 bytes each at once, so intervals that are a multiple of 8 apart share their banks. This is the
/// mean count of passes for a patch of 4 x 2 pixels, which are `across` and `down` bins apart.
inline double bank_passes(double across, double down, int shear) {
  constexpr int offsets = 8;
  int passes = 0;
  for (int offset = 0; offset < offsets; ++offset) {
    int intervals[8];
    int in_bank[8] = {};
    for (int lane = 0; lane < 8; ++lane) {
      const int row = lane / 4;
      intervals[lane] =
          static_cast<int>(std::floor((offset + 0.5) / offsets + across * (lane % 4 + row * shear) + down * row));
      if (std::find(intervals, intervals + lane, intervals[lane]) == intervals + lane)
        ++in_bank[wrap_index(intervals[lane], 8)];
    }
    passes += *std::max_element(in_bank, in_bank + 8);
  }
  return static_cast<double>(passes) / offsets;
}

/// Sets the shear that gives a plane's tiles the fewest conflicts.
APERTURE_OUT_OF_LINE void choose_shear(const plane& flat, std::span<const projection_pulse> pulses, estimate& found) {
  const vec3 center = flat.position(flat.size.width / 2, flat.size.height / 2);
  found.conflicts = DBL_MAX;
  for (const int shear : {0, 1, -1, 2, -2, 3, -3}) {
    double passes = 0;
    const std::vector<index_t> sample = spread_sample(std::ssize(pulses), 8);
    for (const index_t which : sample) {
      const projection_pulse& pulse = pulses[static_cast<std::size_t>(which)];
      const vec3 bins = (center - pulse.position) * (pulse.bins_per_metre / length(center - pulse.position));
      const double across = dot(bins, flat.column_step);
      const double down = dot(bins, flat.row_step);
      passes += (std::abs(across) + std::abs(down) < 1e6 ? bank_passes(across, down, shear) : 1) /
                static_cast<double>(sample.size());
    }
    if (passes < 0.97 * found.conflicts) found.conflicts = passes, found.pixels.shear = shear;
    if (found.conflicts < 1.02) break;
  }
}

template <real T, class Space>
estimate estimate_model(const surveyed_tiles<Space>& tiles, const planned_pulses& work, int degree, int bin_count,
                        bool staged) {
  const pixel_grid& grid = tiles.grid;
  const std::span<const projection_pulse> pulses = work.pulses;
  constexpr model_costs costs = default_costs<T, Space>();
  const range_model model = tiles.shape.model;
  const int buffers = std::same_as<Space, device_memory> ? 2 : 1;
  const auto room = static_cast<int>((tiles.resources.shared_bytes - staging::batch_bytes<T>(model)) /
                                     (index_t{buffers} * (degree + 1) * index_t{sizeof(complex<T>)}));
  const tiled_limits limits{degree, bin_count, staged ? std::min(room, longest_window) : longest_window};

  // Tiles that hang over the image's edge cost as much as whole ones.
  const tiling cut{grid.size(), tiles.shape.tile()};
  const double tiles_per_pixel = static_cast<double>(cut.count()) / static_cast<double>(grid.size().area());
  const double pixels_done = tiles_per_pixel * static_cast<double>(cut.tile.area());

  double cost = 0;
  double leftovers = 0;
  double pairs = 0;
  int longest = 1;
  const std::vector<index_t> pulse_sample = spread_sample(std::ssize(pulses), 8);
  for (const tile_bounds& tile : tiles.sample) {
    const tile_lattice lattice = tile_lattice::of(model, grid, tile);
    for (const index_t sampled : pulse_sample) {
      const auto which = static_cast<std::size_t>(sampled);
      if (!work.merged && (work.first + sampled < tile.first_pulse || work.first + sampled >= tile.end_pulse)) continue;
      ++pairs;
      tile_pulse<T> prepared[2]{};
      profile_window window{};
      const verdict found =
          prepare_pulse(model, tile, lattice, pulses[which], work.receiver_of(sampled), limits, prepared, window);
      if (found == verdict::leftover) ++leftovers;
      if (found != verdict::tiled) continue;
      longest = std::max(longest, window.length());
      cost += pixels_done * costs.per_pixel[static_cast<int>(model)] +
              tiles_per_pixel * window.length() * costs.per_staged_bin;
      if (model == range_model::recurrence && which + 1 < pulses.size()) {
        const double drift = curve_drift(tile, grid.base.row_step, pulses[which], pulses[which + 1]);
        const double reframes = drift < shear_limit<T> / 2 ? std::min(1., drift / (1.9 * drift_limit<T>)) : 4;
        cost += pixels_done * reframes * costs.per_reframe;
      }
    }
  }
  if (longest == 1 && grid.dwells != nullptr) longest = safe_window(tiles.sample, pulses[pulses.size() / 2]);
  pairs = std::max(pairs, 1.);
  estimate found{(cost + leftovers * costs.per_pixel[static_cast<int>(range_model::direct)]) / pairs,
                 leftovers / pairs,
                 staged ? fit_windows(longest, std::max(room, 0), buffers, tiles.shape.threads() / 32)
                        : staging{.window_capacity = 0, .pulses_per_stage = 32, .buffers = 1, .team_bits = 0},
                 {tiles.transposed}};
  if (std::same_as<Space, device_memory> && staged && follows_lines(model)) choose_shear(grid.base, pulses, found);
  return found;
}

/// No sum in T takes more terms than this before it is added to the image, which bounds its rounding.
inline constexpr int longest_sum = 4096;

/// How many blocks should share each tile's pulses. More than one pays where the tiles alone would leave much of the
/// processor idle, as for a small image.
inline int choose_splits(index_t blocks, int resident_blocks, index_t pixels, index_t pulses,
                         index_t most_partial_sums) {
  constexpr index_t block_overhead = 16;  // in pulses
  const auto time = [&](index_t splits) {
    return static_cast<double>(divide_up(blocks * splits, resident_blocks) *
                               (divide_up(pulses, splits) + block_overhead));
  };
  index_t best = 1;
  for (index_t splits = 2; splits <= std::min({pulses / 32, most_partial_sums / pixels, index_t{1024}}); ++splits) {
    if (time(splits) < 0.95 * time(best)) best = splits;
  }
  return static_cast<int>(best);
}

}  // namespace aperture::sar::detail
