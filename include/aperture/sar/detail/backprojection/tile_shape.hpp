// The mapping of a tile's pixels to its threads.
//
// Each thread sums a *thread tile* of pixels in registers. Eight consecutive threads take 4 x 2 adjacent pixels, whose
// ranges are nearly equal, so their reads of shared memory have no bank conflicts. A thread's next pixel is therefore
// two rows down, or four columns across.
#pragma once

#include "aperture/core/detail/math.hpp"
#include "aperture/sar/grids.hpp"
#include "aperture/sar/pulses.hpp"
#include "aperture/sar/tuning.hpp"

namespace aperture::sar::detail {

struct pixel_index {
  index_t column;
  index_t row;

  friend APERTURE_INLINE pixel_index operator+(const pixel_index& a, const pixel_index& b) {
    return {a.column + b.column, a.row + b.row};
  }
  friend APERTURE_INLINE pixel_index operator-(const pixel_index& a, const pixel_index& b) {
    return {a.column - b.column, a.row - b.row};
  }
};

/// The models for a plane need a thread tile that is one column. The others are more accurate with a compact one.
APERTURE_HOST_DEVICE constexpr bool follows_lines(range_model model) {
  return model == range_model::recurrence || model == range_model::polynomial;
}

/// Whether the model takes a pixel's offset as whole columns and rows, which are then compile-time constants.
APERTURE_HOST_DEVICE constexpr bool counts_pixels(range_model model) {
  return follows_lines(model) || model == range_model::raised;
}

struct tile_shape {
  range_model model;
  int block_x;
  int block_y;
  int pixels;  // pixels for each thread
  int resident_blocks;
  int loads = 4;  // that a thread has in flight as it stages, for linear interpolation in `float`

  friend bool operator==(const tile_shape&, const tile_shape&) = default;

  [[nodiscard]] APERTURE_HOST_DEVICE constexpr int threads() const { return block_x * block_y; }
  [[nodiscard]] APERTURE_HOST_DEVICE constexpr int thread_columns() const {
    if (follows_lines(model)) return 1;
    return pixels >= 16 && pixels % 4 == 0 ? 4 : 2;
  }
  [[nodiscard]] APERTURE_HOST_DEVICE constexpr int thread_rows() const { return pixels / thread_columns(); }
  [[nodiscard]] APERTURE_HOST_DEVICE constexpr extent tile() const {
    return {index_t{block_x} * thread_columns(), index_t{block_y} * thread_rows()};
  }

  /// Where pixel `member` of a thread tile lies within the block's tile.
  [[nodiscard]] APERTURE_INLINE constexpr pixel_index place(int thread, int member) const {
    const int patch = thread / 8;
    const int patches_across = block_x / 4;
    return {patch % patches_across * 4 * thread_columns() + thread % 4 + 4 * (member % thread_columns()),
            patch / patches_across * 2 * thread_rows() + thread / 4 % 2 + 2 * (member / thread_columns())};
  }

  /// From a thread tile's first pixel to its middle.
  [[nodiscard]] APERTURE_INLINE constexpr pixel_index to_middle() const {
    return {index_t{2} * (thread_columns() - 1), thread_rows() - 1};
  }

  [[nodiscard]] APERTURE_INLINE constexpr pixel_index center() const { return {tile().width / 2, tile().height / 2}; }
};

/// Where the line of sight is oblique to a plane's rows, 4 x 2 adjacent pixels can span so many bins that their reads
/// conflict. These two choices lay a patch of eight threads along a line of constant range instead.
struct pixel_layout {
  bool transposed = false;  // The kernel takes the image's rows for columns.
  int shear = 0;            // The patch's second row lies this many columns to the right, wrapping round the tile.

  /// The thread whose pixels `thread` takes.
  [[nodiscard]] APERTURE_INLINE int sheared(int thread, int block_x) const {
    const int in_band = thread % (2 * block_x);
    const int column = wrap_index(in_band / 8 * 4 + thread % 4 + thread / 4 % 2 * shear, block_x);
    return thread - in_band + column / 4 * 8 + (thread & 4) + column % 4;
  }
};

inline plane transposed(const plane& flat) {
  return {{flat.size.height, flat.size.width}, flat.origin, flat.row_step, flat.column_step};
}

/// An image cut into tiles, which are numbered row by row.
struct tiling {
  extent image;
  extent tile;

  [[nodiscard]] APERTURE_INLINE index_t across() const { return divide_up(image.width, tile.width); }
  [[nodiscard]] APERTURE_INLINE index_t count() const { return across() * divide_up(image.height, tile.height); }
  [[nodiscard]] APERTURE_INLINE pixel_index corner(index_t which) const {
    return {which % across() * tile.width, which / across() * tile.height};
  }
};

}  // namespace aperture::sar::detail
