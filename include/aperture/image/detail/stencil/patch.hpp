// A patch: the pixels that one GPU thread computes at a time. It is a few rows of up to 16 bytes, and every loop over
// it is unrolled, so that it lives in registers. This is register tiling, or thread coarsening.
#pragma once

#include "aperture/image/detail/stencil/defaults.hpp"

namespace aperture::detail {

template <tile_style Style, class Op>
struct patch {
  using in = typename Op::input_unit;
  using out = typename Op::output_unit;
  static constexpr int columns = patch_of<Op>(Style).columns;
  static constexpr int most_rows = patch_of<Op>(Style).rows;
  static constexpr int lane_units = Op::pairs && columns >= 4 ? 2 : 1;
  /// A user's stencil has no test for each column. A patch that is not wholly wanted goes a pixel at a time instead.
  static constexpr bool is_split = Op::guarded && Op::splits_ragged_patches && columns > 1;

  /// A row of the input, with `Before` and `After` more units.
  template <int Before, int After>
  using window = register_row<in, columns, Before, After>;

  int x;  // in units
  int y;
  int first;  // Columns [first, end) are wanted.
  int end;
  int rows;

  /// Calls `visit(patch)` for this thread's share of `pixels`. Patches start on multiples of their width.
  template <class Visit>
  APERTURE_INLINE static void cover(const box& pixels, int row_limit, int thread, const Visit& visit) {
    const box wanted = pixels.in_units(Op::step);
    const int left = wanted.left & -columns;
    const int across = divide_up(wanted.right - left, int{columns});
    const int rows_each = can_shorten<Op>(Style) ? smaller(row_limit, int{most_rows}) : most_rows;
    const int down = rows_each == most_rows ? divide_up(wanted.height(), int{most_rows})
                                            : cell_of(wanted.height() + rows_each - 1, rows_each).row;
    constexpr bool turned = Op::lanes_go_down && Style.tiled;
    distribute<Style.threads()>(turned ? down : across, turned ? across : down, thread, [&](int minor, int major) {
      const int at_x = left + (turned ? major : minor) * columns;
      const int at_y = wanted.top + (turned ? minor : major) * rows_each;
      visit(patch{at_x, at_y, wanted.left - at_x, smaller(wanted.right - at_x, int{columns}),
                  smaller(wanted.bottom - at_y, rows_each)});
    });
  }

  /// What the op sees at one column of a window: a unit, or a pair of them.
  template <class Window>
  APERTURE_INLINE static auto lane(const Window& row, int column) {
    if constexpr (lane_units == 2) {
      return row.pair(column);
    } else {
      return row[column];
    }
  }

  template <class Visit>
  APERTURE_INLINE void each_lane(const Visit& visit) const {
    APERTURE_UNROLL
    for (int column = 0; column < columns; column += lane_units) {
      if (!Op::guarded || is_split || (column >= first && column < end)) visit(column);
    }
  }

  /// Writes `result(column)` along one of the patch's rows, as one vector store.
  template <class Rows, class Result>
  APERTURE_INLINE void write_row(const Rows& sink, int row, const Result& result) const {
    out* target = sink.template from<out>(x, y).template at<out>(0, row);
    register_row<out, columns> results{};
    each_lane([&](int column) { results.set(column, result(column)); });
    results.store_to(target);
  }
};

}  // namespace aperture::detail
