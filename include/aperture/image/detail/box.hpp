// Rectangles within a tile, and their distribution over a block's threads.
#pragma once

#include <cstddef>

#include "aperture/core/detail/launch/tile_grid.hpp"

namespace aperture::detail {

/// How far a stencil looks from its pixel, to either side.
struct halo {
  int x = 0;
  int y = 0;

  friend APERTURE_HOST_DEVICE constexpr halo operator+(halo a, halo b) { return {a.x + b.x, a.y + b.y}; }
};

/// Columns [left, right) of rows [top, bottom), counted from a tile's corner.
struct box {
  int left;
  int top;
  int right;
  int bottom;

  [[nodiscard]] APERTURE_INLINE int width() const { return right - left; }
  [[nodiscard]] APERTURE_INLINE int height() const { return bottom - top; }
  [[nodiscard]] APERTURE_INLINE box grown(halo by) const {
    return {left - by.x, top - by.y, right + by.x, bottom + by.y};
  }

  /// The same area, in units of which a pixel has `step`.
  [[nodiscard]] APERTURE_INLINE box in_units(int step) const { return {left * step, top, right * step, bottom}; }

  /// The part inside `outer`. An empty result still lies in `outer`.
  [[nodiscard]] APERTURE_INLINE box within(const box& outer) const {
    const int x = smaller(larger(left, outer.left), outer.right);
    const int y = smaller(larger(top, outer.top), outer.bottom);
    return {x, y, larger(x, smaller(right, outer.right)), larger(y, smaller(bottom, outer.bottom))};
  }

  [[nodiscard]] APERTURE_INLINE bool contains(const box& inner) const {
    return left <= inner.left && top <= inner.top && right >= inner.right && bottom >= inner.bottom;
  }
};

/// Rows of bytes around a tile's corner, in any memory. Offsets in shared memory need only 32 bits.
template <class Offset>
struct byte_rows {
  std::byte* corner;
  Offset pitch;

  template <class Unit>
  [[nodiscard]] APERTURE_INLINE Unit* at(int x, int y) const {
    return reinterpret_cast<Unit*>(corner + y * pitch) + x;
  }

  /// The same rows, counted from another corner.
  template <class Unit>
  [[nodiscard]] APERTURE_INLINE byte_rows from(int x, int y) const {
    return {reinterpret_cast<std::byte*>(at<Unit>(x, y)), pitch};
  }
};

/// A tile's rows in `image`.
template <class T, class Space>
APERTURE_INLINE byte_rows<index_t> rows_of(const output_tile& tile, const image_view<T, Space>& image) {
  return {reinterpret_cast<std::byte*>(&image(tile.x, tile.y, tile.frame)), image.pitch()};
}

/// Walks down a column.
template <class Unit, class Offset>
struct strided {
  Unit* place;
  Offset bytes;

  APERTURE_INLINE Unit* next() {
    Unit* now = place;
    place = reinterpret_cast<Unit*>(reinterpret_cast<with_const_of<Unit, std::byte>*>(place) + bytes);
    return now;
  }
};

struct cell {
  int column;
  int row;
};

/// The cell of the `item`th of fewer than 2^20. A reciprocal is exact enough for that, and a GPU has no integer
/// division.
APERTURE_INLINE cell cell_of(int item, int columns) {
  const auto row = static_cast<int>(quotient(static_cast<float>(2 * item + 1), static_cast<float>(2 * columns)));
  return {item - row * columns, row};
}

/// Calls `visit(column, row)` for this thread's cells of a grid. Consecutive threads get consecutive columns, so their
/// accesses coalesce.
template <int Threads, class Visit>
APERTURE_INLINE void distribute(int columns, int rows, [[maybe_unused]] int thread, const Visit& visit) {
  if constexpr (Threads == 1) {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) visit(column, row);
    }
  } else {
    APERTURE_UNROLL_BY(1)
    for (int item = thread; item < columns * rows; item += Threads) {
      const cell place = cell_of(item, columns);
      visit(place.column, place.row);
    }
  }
}

/// For work so light that the division in `cell_of` would dominate. A thread keeps to one column, so each row's address
/// is one addition: `visit(column, first_row, stride)` does every `stride`th row. Some threads may get nothing.
template <int Threads, class Visit>
APERTURE_INLINE void distribute_columns(int columns, int thread, const Visit& visit) {
  if (columns <= 0) return;
  const cell start = cell_of(thread, columns);
  const int stride = larger(cell_of(Threads, columns).row, 1);
  if (start.row >= stride) return;
  APERTURE_UNROLL_BY(1)
  for (int column = start.column; column < columns; column += Threads) visit(column, start.row, stride);
}

/// Calls `visit(x, y)` for this thread's points of a halo: those in `outer` and not in `hole`.
template <int Threads, class Visit>
APERTURE_INLINE void distribute_halo(const box& outer, const box& hole, int thread, const Visit& visit) {
  if (hole.contains(outer)) return;
  const box inner = hole.within(outer);
  APERTURE_UNROLL_BY(1)
  for (int pass = 0; pass < 2; ++pass) {
    // First the whole rows above and below, then the ends of the rows between.
    const bool ends = pass == 1;
    const int columns = outer.width() - (ends ? inner.width() : 0);
    const int rows = ends ? inner.height() : outer.height() - inner.height();
    distribute<Threads>(columns, rows, thread, [&](int column, int row) APERTURE_INLINE_LAMBDA {
      const int x = outer.left + column;
      const int y = (ends ? inner.top : outer.top) + row;
      visit(ends && x >= inner.left ? x + inner.width() : x, !ends && y >= inner.top ? y + inner.height() : y);
    });
  }
}

}  // namespace aperture::detail
