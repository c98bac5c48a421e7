// A tuning, as the image module's tile code sees it.
#pragma once

#include <algorithm>

#include "aperture/core/view.hpp"
#include "aperture/image/tuning.hpp"

namespace aperture::detail {

template <class Executor>
inline constexpr pixel_memory pixel_memory_of =
    Executor::tuning_type::template value_or<pixel_memory>(pixel_memory::shared);

template <class Executor>
inline constexpr tap_memory tap_memory_of = Executor::tuning_type::template value_or<tap_memory>(tap_memory::automatic);

/// A tuning as one value. In a chain, a 0 leaves the choice to `patch_of`. It nests no struct: with one, GCC 12 can
/// mangle a kernel's name in two ways, and its launch fails.
struct tile_style {
  bool gpu = true;
  int block_x = 1;
  int block_y = 1;
  int resident_blocks = 1;
  int columns = 0;  // for each thread
  int pixels = 0;
  int batch = 1;      // the loads that a thread has in flight
  int reshapes = 1;   // 0 where a tuning names the block, so that a plan must keep its shape
  bool tiled = true;  // whether stencils read shared memory

  [[nodiscard]] APERTURE_HOST_DEVICE constexpr int threads() const { return block_x * block_y; }
};

/// `usual`, with whatever the executor's tuning says. Another block keeps as many threads resident.
template <class Executor>
constexpr tile_style tuned_style(const tile_style& usual) {
  using tuned = typename Executor::tuning_type;
  const auto block = tuned::template value_or<block_shape>(block_shape{usual.block_x, usual.block_y});
  const int resident = std::clamp(usual.threads() * usual.resident_blocks / (block.x * block.y), 1, 16);
  return {true,
          block.x,
          block.y,
          tuned::template value_or<resident_blocks_kind>(resident),
          tuned::template value_or<columns_per_thread_kind>(usual.columns),
          tuned::template value_or<pixels_per_thread_kind>(usual.pixels),
          usual.batch,
          tuned::template has<block_shape> ? 0 : 1,
          pixel_memory_of<Executor> == pixel_memory::shared};
}

}  // namespace aperture::detail
