// The shapes that `resize` uses unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include "aperture/image/detail/tile_style.hpp"

namespace aperture::detail {

/// `pixels` is the most for each thread: a tile gets shorter until it fits.
template <class Executor, class In, class Out>
constexpr tile_style two_tap_style() {
  if (!runs_gpu_tiles<Executor>) return {.gpu = false, .columns = 4096, .pixels = 4096 * 64};
  if (sizeof(In) == 1 && sizeof(Out) == 1)
    return tuned_style<Executor>({.block_x = 64, .block_y = 2, .resident_blocks = 8, .columns = 8, .pixels = 8 * 32});
  const int columns = 16 / sizeof(working_type<In, Out>) * (sizeof(Out) < 4 ? 2 : 1);
  if (sizeof(Out) < 4)
    return tuned_style<Executor>(
        {.block_x = 64, .block_y = 2, .resident_blocks = 8, .columns = columns, .pixels = 16 * columns});
  return tuned_style<Executor>(
      {.block_x = 64, .block_y = 2, .resident_blocks = columns > 2 ? 6 : 8, .columns = columns, .pixels = 8 * columns});
}

/// A thread amortises its columns' taps over its rows. Fewer rows per thread are faster while each multiprocessor has
/// no more than this many threads for each row. A reduced row is more work than an enlarged one.
inline constexpr int threads_per_enlarged_row = 96;
inline constexpr int threads_per_reduced_row = 480;

/// `columns` and `pixels` are what a thread sums down the columns at once, and in all for each band.
template <class Executor, class In, class Sum>
constexpr tile_style many_tap_style() {
  if (!runs_gpu_tiles<Executor>) return {.gpu = false, .columns = 1024, .pixels = 16 * 1024};
  const int columns = std::min<int>(16 / sizeof(In), 64 / sizeof(Sum));
  return tuned_style<Executor>(
      {.block_x = 32, .block_y = 8, .resident_blocks = 4, .columns = columns, .pixels = 128 / sizeof(Sum), .batch = 4});
}

}  // namespace aperture::detail
