// A patch: the part of a tile that one thread computes at a time.
//
// On the GPU it is a few rows of up to 16 bytes, and every loop over it is unrolled, so that it lives in registers.
// On the CPU it is as tall as the tile and many vectors wide, and the compiler vectorises the loop along each row.
#pragma once

#include "aperture/image/detail/default_tunings.hpp"

namespace aperture::detail {

template <tile_style Style, class Op>
struct patch {
  using in = typename Op::input_unit;
  using out = typename Op::output_unit;
  static constexpr bool in_registers = Style.gpu;
  static constexpr int columns = patch_of<Op>(Style).columns;
  static constexpr int most_rows = patch_of<Op>(Style).rows;
  static constexpr int lane_units = in_registers && Op::pairs && columns >= 4 ? 2 : 1;

  /// A row of the input, with `Before` and `After` more units.
  template <int Before, int After>
  using window = std::conditional_t<in_registers, register_row<in, columns, Before, After>, const in*>;

  int x;  // in units
  int y;
  int first;  // Columns [first, end) are wanted.
  int end;
  int rows;

  /// Calls `visit(patch)` for this thread's share of `pixels`. The GPU's patches start on multiples of their width.
  template <class Visit>
  APERTURE_INLINE static void cover(const box& pixels, int row_limit, int thread, const Visit& visit) {
    const box wanted = pixels.in_units(Op::step);
    const int left = in_registers ? wanted.left & -columns : wanted.left;
    const int across = divide_up(wanted.right - left, int{columns});
    const int rows_each = can_shorten<Op>(Style) ? smaller(row_limit, int{most_rows}) : most_rows;
    const int down = rows_each == most_rows ? divide_up(wanted.height(), int{most_rows})
                                            : cell_of(wanted.height() + rows_each - 1, rows_each).row;
    share_out<Style.threads()>(across, down, thread, [&](int column, int row) APERTURE_INLINE_LAMBDA {
      const int at_x = left + column * columns;
      const int at_y = wanted.top + row * rows_each;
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
    if constexpr (in_registers) {
      APERTURE_UNROLL
      for (int column = 0; column < columns; column += lane_units) {
        if (!Op::guarded || (column >= first && column < end)) visit(column);
      }
    } else {
      const int count = Op::guarded ? end : (end + cpu_granule - 1) & -cpu_granule;
      for (int column = 0; column < count; ++column) visit(column);
    }
  }

  /// Writes `result(column)` along one of the patch's rows.
  template <class Rows, class Result>
  APERTURE_INLINE void write_row(const Rows& sink, int row, const Result& result) const {
    out* target = sink.template from<out>(x, y).template at<out>(0, row);
    if constexpr (in_registers) {
      register_row<out, columns> results{};
      each_lane([&](int column) APERTURE_INLINE_LAMBDA { results.set(column, result(column)); });
      results.store_to(target);
    } else {
      alignas(32) out spare[columns];  // for a row whose last granule would pass its end
      const bool whole = Op::guarded || end % cpu_granule == 0;
      write_lanes(whole ? target : spare, result);
      if (!whole) ::memcpy(target, spare, static_cast<std::size_t>(end) * sizeof(out));
    }
  }

 private:
  template <class Result>
  APERTURE_INLINE void write_lanes(out* __restrict__ target, const Result& result) const {
    each_lane([=](int column) APERTURE_INLINE_LAMBDA { target[column] = result(column); });
  }
};

}  // namespace aperture::detail
