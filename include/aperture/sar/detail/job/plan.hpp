// How a job is cut into tiles and blocks of pulses, so that it fits in memory.
//
// If the profiles of all the pulses fit beside a tile, they are compressed once and kept. Otherwise each tile reads its
// own pulses again, and keeps only the bins that it can reach; the tiles are then made as large as they can be.
#pragma once

#include <algorithm>
#include <array>

#include "aperture/sar/detail/job/pulses.hpp"
#include "aperture/sar/detail/job/survey.hpp"
#include "aperture/sar/detail/range_compression/launch.hpp"

namespace aperture::sar::detail {

inline constexpr double mebibyte = 1 << 20;

/// What the plan needs to know of the precision and the executor.
struct job_machine {
  double bin_bytes;
  bool on_gpu;
  int threads;
  double memory_bytes;
};

/// The host's and the device's bytes together, for a chunk of pulses on its way to profiles.
struct chunk_memory {
  double each_pulse;
  double samples;
  double profile;
  double echo_spectrum;
  double fixed;

  chunk_memory(const job_pulses& pulses, const job_machine& machine)
      : samples(machine.bin_bytes * static_cast<double>(pulses.compression.samples_per_pulse)),
        profile(machine.bin_bytes * static_cast<double>(profile_length(pulses.compression))),
        echo_spectrum(pulses.data().matched_filter
                          ? machine.bin_bytes * static_cast<double>(pulses.data().matched_filter->length)
                          : 0) {
    // Two slots, on a GPU with a pinned twin each; the decoded samples; and the geometry.
    each_pulse = (machine.on_gpu ? 4 : 2) * static_cast<double>(pulses.stored_bytes()) + samples + 400;
    // The weights and the marks, the FFT's tables, each thread's tile and lines, and the buffers of readers and
    // writers.
    fixed = (pulses.data().dwell_at ? 34 : 18) * static_cast<double>(pulses.data().pulses) + 4 * profile +
            8 * echo_spectrum + machine.threads * (mebibyte / 2 + 2 * profile) + 2 * mebibyte;
  }

  /// A batch is held as spectra and as whole profiles, the transform may need as much again, and so may the store.
  [[nodiscard]] double of(index_t pulses) const {
    const auto count = static_cast<double>(pulses);
    return count * each_pulse + 4 * std::min(count * profile, 16 * mebibyte + profile) +
           2 * std::min(count * echo_spectrum, 16 * mebibyte + echo_spectrum);
  }
};

class job_plan {
 public:
  extent tile;  // in the surface's own pixels
  index_t chunk_pulses = 1;
  index_t store_pulses = 1;  // with whole profiles
  bool keeps_profiles = false;
  index_t scratch_bytes = 0;  // for FFBP, or for a small tile's splits

  APERTURE_OUT_OF_LINE job_plan(const job_pulses& pulses, const fine_surface& grid, const job_options& options,
                                const job_machine& machine)
      : pulses_(pulses),
        grid_(grid),
        whole_(grid, grid.under({0, 0, grid.coarse.base.size.width, grid.coarse.base.size.height}), pulses.data()) {
    whole_.radius += grid.half_depth() * length(grid.middle().up);
    const chunk_memory chunk(pulses, machine);
    const index_t smallest = index_t{1} << options.contents.overviews;
    const double each_pixel = bytes_per_pixel(options, machine);
    const double least_tile =
        each_pixel * static_cast<double>(std::min(smallest, size().width) * std::min(smallest, size().height));
    const double least = chunk.fixed + chunk.of(1) + chunk.profile + least_tile;
    require<memory_error>(least <= machine.memory_bytes, "out of memory: one pulse and the smallest tile need ",
                          std::ceil(least / mebibyte), " MiB, but there are only ",
                          std::floor(machine.memory_bytes / mebibyte));
    double spare = machine.memory_bytes - least;

    const double usual_chunk =
        std::min({32 * mebibyte / static_cast<double>(pulses.stored_bytes()), 256 * mebibyte / chunk.profile, 8192.});
    chunk_pulses = std::clamp<index_t>(static_cast<index_t>(usual_chunk), 1, pulses.data().pulses);
    while (chunk_pulses > 1 && chunk.of(chunk_pulses) - chunk.of(1) > spare / 5) chunk_pulses = chunk_pulses * 7 / 8;
    spare -= chunk.of(chunk_pulses) - chunk.of(1);
    scratch_bytes =
        static_cast<index_t>(options.method == projection_method::direct ? std::min(128 * mebibyte, spare / 8)
                                                                         : std::min(1024 * mebibyte, spare / 4));
    spare -= static_cast<double>(scratch_bytes);

    const auto looks = static_cast<double>(grid.looks.area());
    const double for_tile = least_tile + 0.45 * spare;
    const auto cut_with = [&](double fine_pixels) {
      tile = cut(std::min(fine_pixels / looks, for_tile / each_pixel), smallest, options.team.size);
      const double rest = spare + least_tile - each_pixel * static_cast<double>(tile.area());
      if (grid.layers() > 1) return rest;
      // On the CPU the profiles may take as much as 16 bytes for each pixel, which saves compressing them again.
      const double of_pixels = 16 * looks * static_cast<double>(size().width) * static_cast<double>(size().height);
      return std::min(rest, machine.on_gpu ? 8192 * mebibyte : std::clamp(of_pixels, 1024 * mebibyte, 8192 * mebibyte));
    };
    double store_bytes = cut_with(machine.on_gpu ? 3 << 22 : 1 << 21);
    const auto count = static_cast<double>(pulses.data().pulses);
    const auto bytes_within = [&](const range_gate& gate) {
      return gate.bins > 0 ? machine.bin_bytes * static_cast<double>(gate.bins) : chunk.profile;
    };
    const double to_keep_all = count * (bytes_within(whole_gate()) + geometry_bytes);
    keeps_profiles = (tile != size() || grid.layers() > 1) && to_keep_all <= store_bytes;
    if (!keeps_profiles) store_bytes = cut_with(machine.on_gpu ? 1 << 26 : 1 << 23);
    most_held_ =
        static_cast<index_t>(std::clamp(keeps_profiles ? count : 0.25 * store_bytes / geometry_bytes, 1., count));
    const double bin_bytes = std::min(store_bytes - static_cast<double>(most_held_) * geometry_bytes,
                                      static_cast<double>(most_held_) * bytes_within(whole_gate()));
    store_pulses = std::min(pulses.data().pulses, 1 + static_cast<index_t>(std::max(bin_bytes, 0.) / chunk.profile));
  }

  /// For what lies within a sphere. It has room for FFBP's subimages, which overhang the pixels.
  [[nodiscard]] range_gate gate_around(const vec3& center, double radius) const {
    const auto [across, down] = grid_.steps();
    const double overhang = std::min(radius, 256 * (length(across.position) + length(down.position)));
    const double bins_per_metre =
        2 * static_cast<double>(profile_length(pulses_.compression)) * pulses_.widest_step / speed_of_light;
    const double bins = 2 * std::ceil((radius + overhang) * bins_per_metre + 128);
    return {center, bins < 0.7 * static_cast<double>(bins_kept(pulses_.compression)) ? static_cast<index_t>(bins) : 0};
  }

  /// Heights are not known until each tile is placed.
  [[nodiscard]] range_gate whole_gate() const {
    return grid_.coarse.read_heights ? range_gate{} : gate_around(whole_.center, whole_.radius);
  }

  /// The most pulses that the store holds.
  [[nodiscard]] index_t block_pulses(const range_gate& gate) const {
    return std::min(most_held_,
                    gate.bins > 0 ? store_pulses * profile_length(pulses_.compression) / gate.bins : store_pulses);
  }

  struct planned_tile {
    rectangle place;
    part_survey survey;
    index_t layer;
  };

  /// A rank's tiles. Those of a stripmap are in the order of their pulses, and each rank gets a run of about equal
  /// work.
  [[nodiscard]] APERTURE_OUT_OF_LINE std::vector<planned_tile> tiles_of(const job_team& team) const {
    std::vector<planned_tile> all;
    const tiling tiles{size(), tile};
    double total = 0;
    const auto work_of = [](const planned_tile& one) {
      return one.survey.backprojections + static_cast<double>(one.place.width * one.place.height);
    };
    for (index_t i = 0; i < tiles.count() * grid_.layers(); ++i) {
      const pixel_index corner = tiles.corner(i / grid_.layers());
      fine_surface layer = grid_;
      layer.move_to(i % grid_.layers());
      const rectangle place{corner.column, corner.row, std::min(tile.width, size().width - corner.column),
                            std::min(tile.height, size().height - corner.row)};
      total += work_of(
          all.emplace_back(planned_tile{place, {layer, grid_.under(place), pulses_.data()}, i % grid_.layers()}));
    }
    if (team.size == 1) return all;
    std::ranges::sort(all, {}, [](const planned_tile& one) {
      return std::array{index_t{one.survey.pulses.first} + one.survey.pulses.end, one.place.y, one.place.x, one.layer};
    });
    std::vector<planned_tile> own;
    for (double before = 0; const planned_tile& one : all) {
      if (static_cast<int>((before + work_of(one) / 2) / total * team.size) == team.rank) own.push_back(one);
      before += work_of(one);
    }
    return own;
  }

 private:
  /// For each profile that is held: its geometry in several forms, and its share of FFBP's plan.
  static constexpr double geometry_bytes = 640;

  [[nodiscard]] extent size() const { return grid_.coarse.base.size; }

  [[nodiscard]] double bytes_per_pixel(const job_options& options, const job_machine& machine) const {
    const auto [across, down] = grid_.steps();
    const double on_each_side = machine.on_gpu ? 2 : 1;
    const double coordinates = 8 * grid_.arrays();
    const double posts = grid_.coarse.read_heights ? 1.1 * (std::abs(across.post.x) + std::abs(down.post.x)) *
                                                         (std::abs(across.post.y) + std::abs(down.post.y))
                                                   : 0;
    const double dwells = !pulses_.data().dwell_at ? 0 : pulses_.data().lit_during ? 8 : 8 + 32 * on_each_side;
    const double lattice = coordinates + dwells > 0 ? 0.4 * std::clamp(length(across.position), 2., 500.) : 0;
    const double fine =
        machine.bin_bytes + coordinates + (is_finite(posts) ? 8 * on_each_side * posts : 0) + dwells + lattice + 2;
    // The outputs are on the device, and twice on the host.
    const tile_contents& wanted = options.contents;
    const double outputs = (wanted.amplitudes ? machine.bin_bytes * 2 / 3 : 0) + (wanted.levels ? 2 : 0);
    return fine * static_cast<double>(grid_.looks.area()) + 3 * outputs + (wanted.values ? 2 * machine.bin_bytes : 0);
  }

  /// The pixels along each axis over which a stripmap's dwell moves on by twice its length.
  [[nodiscard]] extent dwell_reach() const {
    if (!pulses_.data().dwell_at) return size();
    const auto dwell_at = [&](index_t column, index_t row) {
      return pulses_.data().dwell_at(grid_.at(grid_.size().width * column / 8, grid_.size().height * row / 8).position);
    };
    const auto reach = [&](const dwell& before, const dwell& after, index_t side) {
      const double moved = std::abs(2. * (after.first - before.first) + after.count - before.count) / 2;
      const double pixels = 2. * dwell_at(4, 4).count * static_cast<double>(side) / 4 / moved;
      return before.count > 0 && after.count > 0 && pixels < static_cast<double>(side)
                 ? std::max<index_t>(static_cast<index_t>(pixels), 512)
                 : side;
    };
    return {reach(dwell_at(3, 4), dwell_at(5, 4), size().width), reach(dwell_at(4, 3), dwell_at(4, 5), size().height)};
  }

  /// Whole rows are best for writing, but FFBP and a stripmap's pulses want a tile that is not thin. Sides are
  /// multiples of a power of two: at least `smallest`, and if they are long, a GeoTIFF's blocks.
  [[nodiscard]] extent cut(double pixels, index_t smallest, int ranks) const {
    const auto side = [&](double most, index_t whole) {
      if (most >= static_cast<double>(whole)) return whole;
      const auto wanted = static_cast<index_t>(std::max(most, 1.));
      const auto multiple = std::max(
          smallest, std::min<index_t>(
                        256, static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(divide_up(wanted, 3))))));
      const index_t longest = std::max(wanted / multiple * multiple, multiple);
      return std::min(whole, round_up(divide_up(whole, divide_up(whole, longest)), multiple));
    };
    const extent reach = dwell_reach();
    const double square =
        std::max(std::sqrt(pixels), pixels / static_cast<double>(std::min(size().height, reach.height)));
    const double widest =
        std::min(pulses_.data().dwell_at ? square : 5 * square, pixels / static_cast<double>(smallest));
    extent chosen;
    chosen.width =
        side(std::min(static_cast<double>(size().width) <= widest ? widest : square, static_cast<double>(reach.width)),
             size().width);
    chosen.height =
        side(std::min(pixels / static_cast<double>(chosen.width), static_cast<double>(reach.height)), size().height);
    const index_t across = divide_up(size().width, chosen.width);
    if (tiling{size(), chosen}.count() * grid_.layers() < ranks)
      chosen.height =
          side(static_cast<double>(divide_up(size().height, divide_up<index_t>(ranks, across))), size().height);
    return chosen;
  }

  const job_pulses& pulses_;
  const fine_surface& grid_;
  part_survey whole_;
  index_t most_held_ = 1;
};

}  // namespace aperture::sar::detail
