// What one launch of backprojection works on.
#pragma once

#include <algorithm>
#include <span>

#include "aperture/core/detail/math.hpp"
#include "aperture/fourier/detail/window_series.hpp"
#include "aperture/sar/detail/pixel_grid.hpp"
#include "aperture/sar/detail/tile_shape.hpp"

namespace aperture::sar::detail {

/// A profile's geometry as the kernels want it: with no division left to do, and the sign folded into the phase.
struct projection_pulse {
  vec3 position;
  double reference_range;
  double start_range;
  double bins_per_metre;
  double turns_per_metre;

  static projection_pulse from(const profile_geometry& profile, phase_sign sign) {
    const double turns_per_metre = -static_cast<int>(sign) * 2 * profile.carrier / speed_of_light;
    // To move the reference and the bins by the same hair in opposite ways changes the phase and nothing else.
    const double turns = std::remainder(profile.phase_correction / (2 * pi), 1.);
    const double hair = turns == 0 ? 0 : turns / turns_per_metre;
    return {profile.position, profile.reference_range - hair, profile.start_range + hair, 1 / profile.bin_spacing,
            turns_per_metre};
  }

  [[nodiscard]] bool is_left_out() const { return start_range >= 1e200; }

  [[nodiscard]] APERTURE_INLINE double bin_at(double beyond_reference) const {
    return (beyond_reference - start_range) * bins_per_metre;
  }
};

/// Its profile lies beyond every pixel.
inline constexpr projection_pulse pulse_left_out{{}, 0, 1e200, 1, 0};

/// Pulses held by value, which as part of a kernel's argument puts them in constant memory.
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

/// The pulses of one block. They are split over several blocks where the tiles alone would not fill the processor.
struct pulse_range {
  int first;
  int end;
};

/// The (tile, pulse) pairs that the tiled program could not do, and that it leaves to the direct one. Each block has
/// one word that says whether it left any, then a bit for each of its pulses.
struct leftover_marks {
  std::uint32_t* words;
  int words_per_block;
  int splits;

  [[nodiscard]] APERTURE_INLINE std::uint32_t* of_block(index_t tile, int split) const {
    return words + (tile * splits + split) * words_per_block;
  }
};

/// What only bistatic and stripmap collections need.
template <real T>
struct general_terms {
  const vec3* receivers = nullptr;  // one for each pulse, or null
  index_t first_pulse = 0;          // the number of the launch's first, as dwells count
  window_series<T> window{};
};

/// `Bins` is `global_bins` or a `texture_ref`; `Pulses` is a pointer or a `pulse_table`.
template <real T, class Space, class Bins, class Pulses>
struct projection_job {
  using value_type = T;

  pixel_grid grid;
  image_view<complex<T>, Space> sums;  // a frame for each split, unless the tiles are listed
  bool accumulate;
  Bins bins;
  int bin_count;
  bool periodic;
  int pulse_count;
  int pulses_per_split;
  leftover_marks leftovers;
  Pulses pulses;
  general_terms<T> general;
  index_t tiles_per_split;
  const int* listed_tiles;  // for each split, or null if every split does every tile

  /// The tile of a block, or -1 for none.
  [[nodiscard]] APERTURE_INLINE index_t tile_of(index_t block, int split) const {
    return listed_tiles == nullptr ? block : listed_tiles[split * tiles_per_split + block];
  }

  [[nodiscard]] APERTURE_INLINE pulse_range pulses_of(int split) const {
    return {split * pulses_per_split, smaller(pulse_count, (split + 1) * pulses_per_split)};
  }

  APERTURE_INLINE void store(pixel_index pixel, int split, complex<T> sum) const {
    if (pixel.column >= sums.width() || pixel.row >= sums.height()) return;
    complex<T>& target = sums(pixel.column, pixel.row, listed_tiles == nullptr ? split : 0);
    target = accumulate ? target + sum : sum;
  }
};

/// What a pixel's sum starts from. One with no position starts, and so ends, as NaN.
template <real T>
APERTURE_INLINE T initial_sum(const vec3& position) {
  return is_finite(position) ? 0 : not_a_number<T>();
}

/// Adds up the splits, always in the same order, so that a run repeats bit for bit.
template <real T, class Space>
struct sum_splits {
  image_view<const complex<T>, Space> splits;
  image_view<complex<T>, Space> image;
  bool accumulate;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    complex<T> sum{};
    for (index_t split = 0; split < splits.frames(); ++split) sum = sum + splits(x, y, split);
    image(x, y) = accumulate ? image(x, y) + sum : sum;
  }
};

}  // namespace aperture::sar::detail
