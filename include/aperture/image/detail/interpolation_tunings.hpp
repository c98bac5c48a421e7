// The shapes that `resize` and warps use unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include "aperture/image/detail/tile_style.hpp"

namespace aperture::detail {

/// `pixels` is the most for each thread: a tile gets shorter until it fits.
template <class Executor, class In, class Out>
constexpr tile_style two_tap_style() {
  if (!runs_gpu_tiles<Executor>) return {false, 1, 1, 1, 4096, 4096 * 64, 1};
  const int columns = std::min<int>(16 / sizeof(working_type<In, Out>) * (sizeof(Out) < 4 ? 2 : 1), 8);
  return tuned_style<Executor>({true, 32, 4, 8, columns, 16 * columns, 1});
}

/// `columns` and `pixels` are what a thread sums down the columns at once, and in all for each band.
template <class Executor, class In, class Sum>
constexpr tile_style many_tap_style() {
  if (!runs_gpu_tiles<Executor>) return {false, 1, 1, 1, 1024, 32 * 1024, 1};
  const int columns = std::min<int>(16 / sizeof(In), 32 / sizeof(Sum));
  return tuned_style<Executor>({true, 32, 8, 4, columns, 128 / sizeof(Sum), 4});
}

/// A warp of 8 x 4 pixels reads a compact patch, however the image is turned.
template <class Executor, class In, class Out>
constexpr tile_style warp_style() {
  if (!runs_gpu_tiles<Executor>) return {false, 1, 1, 1, 64, 64 * 64, 1};
  const std::size_t bytes = std::max(sizeof(In), sizeof(Out));
  const int columns = bytes <= 4 ? 8 : 4;
  const bool many_registers = sizeof(working_type<In, Out>) * channel_count<In> > 16 || bytes > 8;
  return tuned_style<Executor>({true, 8, 16, many_registers ? 4 : 8, columns, 2 * columns, 1});
}

}  // namespace aperture::detail
