// The shapes that warps use unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include "aperture/image/detail/tile_style.hpp"

namespace aperture::detail {

/// Under rotation a square tile has the smallest bounding box. Tabulated maps seldom rotate far, and their own loads
/// coalesce best in long rows.
template <class Executor, class In, class Out, bool FromTable>
constexpr tile_style warp_style() {
  if (!runs_gpu_tiles<Executor>) return {.gpu = false, .columns = 64, .pixels = 64 * 64};
  const std::size_t bytes = std::max(sizeof(In), sizeof(Out));
  if (bytes > 8 || sizeof(working_type<In, Out>) * channel_count<In> > 16) {
    return tuned_style<Executor>(
        {.block_x = 8, .block_y = 16, .resident_blocks = 4, .columns = 4, .pixels = 8, .batch = 2});
  }
  if (bytes > 4)
    return tuned_style<Executor>(
        {.block_x = 8, .block_y = 16, .resident_blocks = 6, .columns = 4, .pixels = 8, .batch = 4});
  if (FromTable)
    return tuned_style<Executor>(
        {.block_x = 32, .block_y = 4, .resident_blocks = 6, .columns = 4, .pixels = 32, .batch = 4});
  return tuned_style<Executor>(
      {.block_x = 16, .block_y = 8, .resident_blocks = 8, .columns = 4, .pixels = bytes == 1 ? 32 : 16, .batch = 4});
}

}  // namespace aperture::detail
