// A stencil whose size is known only at run time. Its patch keeps a sum for each unit and takes the taps a few at a
// time, in the order that a fixed stencil does, so the two give the same bits.
#pragma once

#include "aperture/image/detail/patch.hpp"

namespace aperture::detail {

/// The taps that a GPU thread takes at a time. Their units are a multiple of a patch's width, so loads stay aligned.
inline constexpr int taps_per_chunk = 8;

/// Adds taps [first, end) of the chunk that starts at `tap`, to `rows` rows. Each value that is loaded serves up to
/// eight of them.
template <tile_style Style, class Op, class Source, class Sums>
APERTURE_INLINE void add_chunk(const Op& op, const patch<Style, Op>& part, const Source& source, cell tap, int first,
                               int end, int rows, Sums& sums) {
  using code = patch<Style, Op>;
  using sum = typename Op::sum;
  constexpr int more_rows = Op::vertical ? taps_per_chunk - 1 : 0;
  constexpr int more_units = Op::vertical ? 0 : (taps_per_chunk - 1) * Op::step;

  std::remove_cvref_t<decltype(op.taps[0])> weights[taps_per_chunk];
  APERTURE_UNROLL
  for (int k = 0; k < taps_per_chunk; ++k) {
    weights[k] = op.taps[tap.row * op.size.column + tap.column + smaller(larger(k, first), end - 1)];
  }

  sum values[code::most_rows + more_rows][code::columns + more_units];
  const int last_row = rows - 1 + (Op::vertical ? end - 1 : 0);
  APERTURE_UNROLL
  for (int row = 0; row < code::most_rows + more_rows; ++row) {
    typename code::template window<0, more_units> line;
    source.load(line, part.x + (tap.column - op.anchor.column) * Op::step,
                part.y + tap.row - op.anchor.row + smaller(row, last_row));
    APERTURE_UNROLL
    for (int column = 0; column < code::columns + more_units; ++column) values[row][column] = widen<sum>(line[column]);
  }

  APERTURE_UNROLL
  for (int k = 0; k < taps_per_chunk; ++k) {
    if (k < first || k >= end) continue;  // A weight of zero would not do: it spreads a NaN.
    APERTURE_UNROLL
    for (int row = 0; row < code::most_rows; ++row) {
      part.each_lane([&](int column) APERTURE_INLINE_LAMBDA {
        const sum value = Op::vertical ? values[row + k][column] : values[row][column + k * Op::step];
        sums[row][column] = add_term(sums[row][column], weights[k], value);
      });
    }
  }
}

template <tile_style Style, class Op, class Source, class Rows>
  requires(Op::kind == op_kind::any_size && Style.gpu)
APERTURE_INLINE void run_patch(const Op& op, const patch<Style, Op>& part, const Source& source, const Rows& sink) {
  using code = patch<Style, Op>;
  typename Op::sum sums[code::most_rows][code::columns]{};

  // A row of taps starts early enough for its loads to be aligned.
  const int start = Op::vertical ? 0 : op.anchor.column - ((op.anchor.column + code::columns - 1) & -code::columns);
  APERTURE_UNROLL_BY(1)
  for (int row = 0; row < op.size.row; row += Op::vertical ? taps_per_chunk : 1) {
    APERTURE_UNROLL_BY(1)
    for (int column = start; column < (Op::vertical ? 1 : op.size.column); column += taps_per_chunk) {
      const int left = Op::vertical ? op.size.row - row : op.size.column - column;
      if (column >= 0 && left >= taps_per_chunk && part.rows == code::most_rows) {
        add_chunk(op, part, source, {column, row}, 0, taps_per_chunk, code::most_rows, sums);  // with no test left
      } else {
        add_chunk(op, part, source, {column, row}, -column, smaller(left, int{taps_per_chunk}), part.rows, sums);
      }
    }
  }

  APERTURE_UNROLL
  for (int row = 0; row < code::most_rows; ++row) {
    if (row >= part.rows) break;
    part.write_row(sink, row, [&](int column) APERTURE_INLINE_LAMBDA { return op.finish(sums[row][column]); });
  }
}

/// The CPU loads from any address, so any `Count` taps make a chunk. Returns the first tap that is left.
template <int Count, class Patch, class Op, class Source>
APERTURE_INLINE int add_chunks(const Op& op, const Patch& part, const Source& source, int row, int tap,
                               typename Op::sum* __restrict__ sums) {
  using sum = typename Op::sum;
  for (; tap + Count <= op.size.column * op.size.row; tap += Count) {
    const typename Op::input_unit* lines[Count];
    std::remove_cvref_t<decltype(op.taps[0])> weights[Count];
    for (int k = 0; k < Count; ++k) {
      const int down = Op::vertical ? tap + k : (tap + k) / op.size.column;
      const int across = tap + k - down * op.size.column;
      source.load(lines[k], part.x + (across - op.anchor.column) * Op::step, part.y + row + down - op.anchor.row);
      weights[k] = op.taps[tap + k];
    }
    part.each_lane([&](int column) APERTURE_INLINE_LAMBDA {
      sum total = sums[column];
      for (int k = 0; k < Count; ++k) total = add_term(total, weights[k], widen<sum>(lines[k][column]));
      sums[column] = total;
    });
  }
  return tap;
}

template <tile_style Style, class Op, class Source, class Rows>
  requires(Op::kind == op_kind::any_size && !Style.gpu)
APERTURE_INLINE void run_patch(const Op& op, const patch<Style, Op>& part, const Source& source, const Rows& sink) {
  for (int row = 0; row < part.rows; ++row) {
    alignas(32) typename Op::sum sums[patch<Style, Op>::columns];
    part.each_lane([&](int column) APERTURE_INLINE_LAMBDA { sums[column] = 0; });
    const int tap = add_chunks<8>(op, part, source, row, 0, sums);
    add_chunks<1>(op, part, source, row, add_chunks<3>(op, part, source, row, tap, sums), sums);
    part.write_row(sink, row, [&](int column) APERTURE_INLINE_LAMBDA { return op.finish(sums[column]); });
  }
}

}  // namespace aperture::detail
