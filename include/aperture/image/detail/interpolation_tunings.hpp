// The shapes that `resize` and warps use unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include "aperture/image/detail/tile_style.hpp"

namespace aperture::detail {

/// `pixels` is the most for each thread: a tile gets shorter until it fits.
template <class Executor, class In, class Out>
constexpr tile_style two_tap_style() {
  if (!runs_gpu_tiles<Executor>) return {false, 1, 1, 1, 4096, 4096 * 64, 1};
  if (sizeof(In) == 1 && sizeof(Out) == 1) return tuned_style<Executor>({true, 64, 2, 8, 8, 8 * 32, 1});
  const int columns = 16 / sizeof(working_type<In, Out>) * (sizeof(Out) < 4 ? 2 : 1);
  if (sizeof(Out) < 4) return tuned_style<Executor>({true, 64, 2, 8, columns, 16 * columns, 1});
  return tuned_style<Executor>({true, 64, 2, columns > 2 ? 6 : 8, columns, 8 * columns, 1});
}

/// A thread repays its columns' taps over its rows. Fewer rows pay while each multiprocessor gets no more than this
/// many threads for each of them. A reduced row is more work than an enlarged one.
inline constexpr int threads_per_enlarged_row = 96;
inline constexpr int threads_per_reduced_row = 480;

/// `columns` and `pixels` are what a thread sums down the columns at once, and in all for each band.
template <class Executor, class In, class Sum>
constexpr tile_style many_tap_style() {
  if (!runs_gpu_tiles<Executor>) return {false, 1, 1, 1, 1024, 16 * 1024, 1};
  const int columns = std::min<int>(16 / sizeof(In), 64 / sizeof(Sum));
  return tuned_style<Executor>({true, 32, 8, 4, columns, 128 / sizeof(Sum), 4});
}

/// A square tile has the smallest box when it is turned. Maps from a table seldom turn far, and read best in long rows.
template <class Executor, class In, class Out, bool FromTable>
constexpr tile_style warp_style() {
  if (!runs_gpu_tiles<Executor>) return {false, 1, 1, 1, 64, 64 * 64, 1};
  const std::size_t bytes = std::max(sizeof(In), sizeof(Out));
  if (bytes > 8 || sizeof(working_type<In, Out>) * channel_count<In> > 16) {
    return tuned_style<Executor>({true, 8, 16, 4, 4, 8, 2});
  }
  if (bytes > 4) return tuned_style<Executor>({true, 8, 16, 6, 4, 8, 4});
  if (FromTable) return tuned_style<Executor>({true, 32, 4, 6, 4, 32, 4});
  return tuned_style<Executor>({true, 16, 8, 8, 4, bytes == 1 ? 32 : 16, 4});
}

}  // namespace aperture::detail
