// What one launch of backprojection works on.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "aperture/core/detail/math.hpp"
#include "aperture/fourier/detail/window_series.hpp"
#include "aperture/sar/detail/backprojection/tile_shape.hpp"
#include "aperture/sar/detail/pixel_grid.hpp"

namespace aperture::sar::detail {

/// A profile's geometry as the kernels want it: with no division left to do, and the sign folded into the phase.
struct projection_pulse {
  vec3 position;
  double reference_range;
  double start_range;
  double bins_per_metre;
  double cycles_per_metre;

  static projection_pulse from(const profile_geometry& profile, phase_sign sign) {
    const double cycles_per_metre = -static_cast<int>(sign) * 2 * profile.carrier / speed_of_light;
    // Moving the reference range and the first bin by equal and opposite distances applies the phase correction, and
    // leaves every pixel's bin as it was.
    const double cycles = part_cycle(profile.phase_correction / (2 * pi));
    const double phase_shift_metres = cycles == 0 ? 0 : cycles / cycles_per_metre;
    return {profile.position, profile.reference_range - phase_shift_metres, profile.start_range + phase_shift_metres,
            1 / profile.bin_spacing, cycles_per_metre};
  }

  /// A placeholder whose profile starts beyond every pixel, so that it adds nothing.
  static APERTURE_INLINE projection_pulse left_out() {
    return {.position = {}, .reference_range = 0, .start_range = 1e200, .bins_per_metre = 1, .cycles_per_metre = 0};
  }
  [[nodiscard]] bool is_left_out() const { return start_range >= 1e200; }

  [[nodiscard]] APERTURE_INLINE double bin_at(double beyond_reference) const {
    return (beyond_reference - start_range) * bins_per_metre;
  }

  /// With a `receiver`, the mean of the two legs.
  [[nodiscard]] APERTURE_INLINE double range_to(const vec3& point, const vec3* receiver) const {
    const double out = length(point - position);
    return receiver == nullptr ? out : (out + length(point - *receiver)) / 2;
  }
};

/// The profiles' geometry, checked and in the form that the kernels read.
struct usable_geometry {
  std::vector<projection_pulse> pulses;
  std::vector<vec3> receivers;
  index_t left_out = 0;

  /// `given_receivers` is empty, or has one for each profile.
  APERTURE_OUT_OF_LINE usable_geometry(std::span<const profile_geometry> profiles,
                                       std::span<const vec3> given_receivers, phase_sign sign)
      : receivers(given_receivers.begin(), given_receivers.end()) {
    pulses.reserve(profiles.size());
    for (const profile_geometry& profile : profiles) {
      const std::size_t number = pulses.size();
      if (!is_usable(profile) || (!receivers.empty() && !is_finite(receivers[number]))) {
        pulses.push_back(projection_pulse::left_out());
        if (!receivers.empty()) receivers[number] = {};
        ++left_out;
        continue;
      }
      require(profile.bin_spacing != 0, "backprojection: the bin spacing of pulse ", number, " is 0");
      require(profile.carrier != 0 || profile.phase_correction == 0, "backprojection: pulse ", number,
              " has a phase correction, but its carrier is 0");
      pulses.push_back(projection_pulse::from(profile, sign));
    }
  }
};

/// Pulses held by value. A kernel's arguments are in constant memory, so this puts the pulses there.
template <int Capacity>
struct pulse_table {
  projection_pulse pulse[Capacity]{};

  explicit pulse_table(std::span<const projection_pulse> pulses) { std::ranges::copy(pulses, pulse); }
  APERTURE_INLINE const projection_pulse& operator[](int which) const { return pulse[which]; }
};

/// Reads bins from global memory, as `texture_ref` does from a texture.
template <real T>
struct global_bins {
  const complex<T>* first;
  index_t row_stride;

  [[nodiscard]] APERTURE_INLINE const complex<T>* address(int bin, int pulse) const {
    return first + pulse * row_stride + bin;
  }
  APERTURE_INLINE complex<T> operator()(int bin, int pulse) const { return load_aligned(address(bin, pulse)); }
};

/// Pulses [first, end).
struct pulse_range {
  int first;
  int end;

  [[nodiscard]] APERTURE_INLINE int count() const { return end > first ? end - first : 0; }
  [[nodiscard]] APERTURE_INLINE bool holds(index_t pulse) const { return pulse >= first && pulse < end; }
  [[nodiscard]] APERTURE_INLINE pulse_range within(pulse_range other) const {
    return {larger(first, other.first), smaller(end, other.end)};
  }
};

/// The (tile, pulse) pairs that the tiled kernel could not do, and that it leaves to the direct one. Each block has
/// one word that says whether it left any, then a bit for each of its pulses.
struct leftover_marks {
  std::uint32_t* words;
  int words_per_block;
  int splits;

  [[nodiscard]] APERTURE_INLINE std::uint32_t* of_block(index_t tile, int split) const {
    return words + (tile * splits + split) * words_per_block;
  }
};

/// Restricts a launch to some of FFBP's subimages, each of which is a whole number of tiles.
struct subimage_choice {
  extent size{};  // of each, in pixels; empty for the image as a whole
  index_t first = 0;
  index_t count = 0;
  const std::uint8_t* marks = nullptr;  // for every subimage of the image, or null
  /// If set, each subimage has its own merged pulses, and marked subimages are skipped. If not, only the marked ones
  /// are done.
  bool own_pulses = false;
  double share = 1;  // of the image's tiles, those that are expected to be done
};

/// Lists the tiles of each chosen subimage. A tile that is not to be done is -1.
struct list_tiles {
  subimage_choice subimages;
  tiling tiles;
  int* list;

  APERTURE_INLINE void operator()(index_t member, index_t chosen) const {
    const index_t subimage = subimages.first + chosen;
    const pixel_index pixel =
        tiling{tiles.image, subimages.size}.corner(subimage) + tiling{subimages.size, tiles.tile}.corner(member);
    const bool marked = subimages.marks != nullptr && subimages.marks[subimage] != 0;
    const bool wanted =
        marked != subimages.own_pulses && pixel.column < tiles.image.width && pixel.row < tiles.image.height;
    const index_t tile = pixel.row / tiles.tile.height * tiles.across() + pixel.column / tiles.tile.width;
    list[chosen * (subimages.size.area() / tiles.tile.area()) + member] = wanted ? static_cast<int>(tile) : -1;
  }
};

/// What only bistatic and stripmap collections need.
template <real T>
struct general_terms {
  const vec3* receivers = nullptr;  // one for each pulse, or null
  index_t first_pulse = 0;          // the number of the launch's first, as dwells count
  window_series<T> window{};
  /// For FFBP's merged pulses: the number of each, counted from `first_pulse`. Every subimage has the same
  /// `merged_count` of them, and the same receivers.
  const int* merged_numbers = nullptr;
  int merged_count = 0;

  [[nodiscard]] APERTURE_INLINE bool is_merged() const { return merged_numbers != nullptr; }
  [[nodiscard]] APERTURE_INLINE int number_of(int pulse) const {
    return is_merged() ? merged_numbers[pulse % merged_count] : pulse;
  }
  [[nodiscard]] APERTURE_INLINE const vec3* receiver_of(int pulse) const {
    return receivers == nullptr ? nullptr : receivers + (is_merged() ? pulse % merged_count : pulse);
  }

  /// The window's weight. A merged pulse stands only for pulses within the dwell, but may itself lie beyond it, where
  /// the window's cosines carry on.
  [[nodiscard]] APERTURE_INLINE T weight(int pulse, dwell lit) const {
    const index_t place = first_pulse + number_of(pulse) - lit.first;
    const bool counts = is_merged() ? lit.count > 0 : place >= 0 && place < lit.count;
    return counts ? window.weight(place, lit.count) : 0;
  }
};

/// Restricts a stripmap's launch to the pulses before, or after, those that FFBP merges for each subimage.
struct dwell_fringe {
  const pulse_range* merged = nullptr;  // for each subimage, as dwells count; null for no restriction
  extent subimage{};
  bool after = false;

  [[nodiscard]] APERTURE_INLINE pulse_range at(pixel_index pixel, extent image) const {
    if (merged == nullptr) return {INT32_MIN, INT32_MAX};
    const pulse_range own =
        merged[pixel.row / subimage.height * divide_up(image.width, subimage.width) + pixel.column / subimage.width];
    return after ? pulse_range{own.end, INT32_MAX} : pulse_range{INT32_MIN, own.first};
  }
};

/// `Bins` is `global_bins` or a `texture_ref`; `Pulses` is a pointer or a `pulse_table`.
template <real T, class Space, class Bins, class Pulses>
struct projection_job {
  using value_type = T;

  pixel_grid grid;
  image_view<complex<T>, Space> sums;  // a frame for each split, unless each has its own tiles
  bool accumulate;
  Bins bins;
  int bin_count;
  bool periodic;
  int pulse_count;
  int pulses_per_split;
  leftover_marks leftovers;
  Pulses pulses;
  general_terms<T> general;
  dwell_fringe fringe;
  pixel_layout layout;
  index_t tiles_per_split;
  const int* listed_tiles;  // or null for all
  bool own_tiles;           // Each split is a subimage, with its own part of that list.

  /// The tile of a block, or -1 for none.
  [[nodiscard]] APERTURE_INLINE index_t tile_of(index_t block, int split) const {
    return listed_tiles == nullptr ? block : listed_tiles[(own_tiles ? split * tiles_per_split : 0) + block];
  }

  /// A tile's pulses are split over several blocks where the tiles alone would not fill the processor.
  [[nodiscard]] APERTURE_INLINE pulse_range pulses_of(int split) const {
    return {split * pulses_per_split, smaller(pulse_count, (split + 1) * pulses_per_split)};
  }

  APERTURE_INLINE void store(pixel_index pixel, int split, complex<T> sum) const {
    if (layout.transposed) pixel = {pixel.row, pixel.column};
    if (pixel.column >= sums.width() || pixel.row >= sums.height()) return;
    complex<T>& target = sums(pixel.column, pixel.row, own_tiles ? 0 : split);
    target = accumulate ? target + sum : sum;
  }
};

/// The initial value of a pixel's sum: 0, or NaN for a pixel whose position is not finite.
template <real T>
APERTURE_INLINE T initial_sum(const vec3& position) {
  return is_finite(position) ? 0 : not_a_number<T>();
}

/// Adds up the splits, always in the same order, so that the result is reproducible bit for bit.
template <real T, class Space>
struct sum_splits {
  image_view<const complex<T>, Space> splits;
  image_view<complex<T>, Space> image;
  bool accumulate;
  subimage_choice only;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    if (only.marks != nullptr &&
        only.marks[y / only.size.height * divide_up(image.width(), only.size.width) + x / only.size.width] == 0)
      return;
    complex<T> sum{};
    for (index_t split = 0; split < splits.frames(); ++split) sum = sum + splits(x, y, split);
    image(x, y) = accumulate ? image(x, y) + sum : sum;
  }
};

}  // namespace aperture::sar::detail
