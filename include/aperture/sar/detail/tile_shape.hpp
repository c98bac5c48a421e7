// How a tile's pixels are dealt to its threads.
//
// Each thread has a *run* of pixels, summed in registers. Eight neighbouring threads work on a patch of 4 x 2
// neighbouring pixels: they see nearly the same range, so their reads of shared memory fall in different banks.
// A thread's next pixel is therefore two rows on, or four columns.
#pragma once

#include "aperture/core/detail/math.hpp"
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

/// The models for a plane need each run on a straight line. The others gain accuracy from a compact run.
APERTURE_HOST_DEVICE constexpr bool follows_lines(range_model model) {
  return model == range_model::recurrence || model == range_model::polynomial;
}

/// These count a pixel's place in whole columns and rows.
APERTURE_HOST_DEVICE constexpr bool counts_pixels(range_model model) {
  return follows_lines(model) || model == range_model::raised;
}

struct tile_shape {
  range_model model;
  int block_x;
  int block_y;
  int run;  // pixels for each thread
  int resident_blocks;
  int loads = 4;  // that a thread has in flight as it stages, for linear interpolation in `float`

  friend bool operator==(const tile_shape&, const tile_shape&) = default;

  [[nodiscard]] APERTURE_HOST_DEVICE constexpr int threads() const { return block_x * block_y; }
  [[nodiscard]] APERTURE_HOST_DEVICE constexpr int run_columns() const {
    if (follows_lines(model)) return 1;
    return run >= 16 && run % 4 == 0 ? 4 : 2;
  }
  [[nodiscard]] APERTURE_HOST_DEVICE constexpr int run_rows() const { return run / run_columns(); }
  [[nodiscard]] APERTURE_HOST_DEVICE constexpr extent tile() const {
    return {index_t{block_x} * run_columns(), index_t{block_y} * run_rows()};
  }

  /// Where, within the tile, pixel `member` of a thread's run is.
  [[nodiscard]] APERTURE_INLINE constexpr pixel_index place(int thread, int member) const {
    const int patch = thread / 8;
    const int patches_across = block_x / 4;
    return {patch % patches_across * 4 * run_columns() + thread % 4 + 4 * (member % run_columns()),
            patch / patches_across * 2 * run_rows() + thread / 4 % 2 + 2 * (member / run_columns())};
  }

  /// From a run's first pixel to its middle.
  [[nodiscard]] APERTURE_INLINE constexpr pixel_index to_middle() const {
    return {index_t{2} * (run_columns() - 1), run_rows() - 1};
  }

  [[nodiscard]] APERTURE_INLINE constexpr pixel_index center() const { return {tile().width / 2, tile().height / 2}; }
};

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
