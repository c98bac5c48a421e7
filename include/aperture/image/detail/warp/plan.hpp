// Lays out a warp's shared memory.
#pragma once

#include <algorithm>

#include "aperture/image/detail/warp/defaults.hpp"
#include "aperture/image/detail/warp/staged_box.hpp"

namespace aperture::detail {

/// Channels of one or two bytes would make partial, uncoalesced stores, so they are first collected in shared memory.
template <class Out>
inline constexpr bool stores_directly = sizeof(channel_of<Out>) >= 4;

/// Shared memory holds the `staged_box`, the tile's results, and up to `box_bytes` of the input.
struct warp_plan {
  static constexpr int results_start = sizeof(staged_box);

  int results_pitch;
  int box_start;
  int box_bytes;
};

/// How a warp reads its input. The last leaves the interpolation to the texture unit.
enum class warp_source : unsigned char { image, staged, filtered };

/// `shared_bytes()` is what a block can have.
template <warp_source Source, class In, class Out>
warp_plan plan_warp(const tile_style& style, cell tile, int taps, function_ref<index_t()> shared_bytes) {
  if (!style.gpu) return {};
  const int results_pitch = stores_directly<Out> ? 0 : staged_pitch(tile.column * int{sizeof(Out)});
  const int box_start = warp_plan::results_start + tile.row * results_pitch;
  if (Source != warp_source::staged) return {results_pitch, box_start, 0};
  // Room for the tile's footprint under any rotation, and a reduction by about a third.
  const int side = tile.column + tile.row + taps;
  const index_t useful = index_t{side} * staged_pitch(side * int{sizeof(In)});
  return {results_pitch, box_start, static_cast<int>(std::clamp<index_t>(shared_bytes() - box_start, 0, useful))};
}

}  // namespace aperture::detail
