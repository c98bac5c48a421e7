// A stencil whose size is known only at run time. Its patch keeps a sum for each unit and takes the taps a few at a
// time, in the order that a fixed stencil does, so the two give the same bits.
#pragma once

#include "aperture/image/detail/stencil/patch.hpp"

namespace aperture::detail {

/// The taps that a GPU thread takes at a time. Their units are a multiple of a patch's width, so loads stay aligned.
inline constexpr int taps_per_chunk = 8;

/// Adds taps [first, end) of the chunk that starts at `tap`, to `rows` rows. Each value that is loaded serves up to
/// eight of them.
template <tile_style Style, class Op, class Source, class Sums>
APERTURE_INLINE void add_chunk(const Op& op, const patch<Style, Op>& own, const Source& source, cell tap, int first,
                               int end, int rows, Sums& sums) {
  using patch_type = patch<Style, Op>;
  using sum = typename Op::sum;
  constexpr int more_rows = Op::vertical ? taps_per_chunk - 1 : 0;
  constexpr int more_units = Op::vertical ? 0 : (taps_per_chunk - 1) * Op::step;

  std::remove_cvref_t<decltype(op.taps[0])> weights[taps_per_chunk];
  APERTURE_UNROLL
  for (int k = 0; k < taps_per_chunk; ++k) {
    weights[k] = op.taps[tap.row * op.size.column + tap.column + smaller(larger(k, first), end - 1)];
  }

  sum values[patch_type::most_rows + more_rows][patch_type::columns + more_units];
  const int last_row = rows - 1 + (Op::vertical ? end - 1 : 0);
  APERTURE_UNROLL
  for (int row = 0; row < patch_type::most_rows + more_rows; ++row) {
    typename patch_type::template window<0, more_units> line;
    source.load(line, own.x + (tap.column - op.anchor.column) * Op::step,
                own.y + tap.row - op.anchor.row + smaller(row, last_row));
    APERTURE_UNROLL
    for (int column = 0; column < patch_type::columns + more_units; ++column)
      values[row][column] = widen<sum>(line[column]);
  }

  APERTURE_UNROLL
  for (int k = 0; k < taps_per_chunk; ++k) {
    if (k < first || k >= end) continue;  // A weight of zero would not do: it spreads a NaN.
    APERTURE_UNROLL
    for (int row = 0; row < patch_type::most_rows; ++row) {
      own.each_lane([&](int column) {
        const sum value = Op::vertical ? values[row + k][column] : values[row][column + k * Op::step];
        sums[row][column] = add_term(sums[row][column], weights[k], value);
      });
    }
  }
}

template <tile_style Style, class Op, class Source, class Rows>
  requires(Op::kind == op_kind::any_size && Style.gpu)
APERTURE_INLINE void compute_patch(const Op& op, const patch<Style, Op>& own, const Source& source, const Rows& sink) {
  using patch_type = patch<Style, Op>;
  typename Op::sum sums[patch_type::most_rows][patch_type::columns]{};

  // A row of taps starts early enough for its loads to be aligned.
  const int start =
      Op::vertical ? 0 : op.anchor.column - ((op.anchor.column + patch_type::columns - 1) & -patch_type::columns);
  APERTURE_UNROLL_BY(1)
  for (int row = 0; row < op.size.row; row += Op::vertical ? taps_per_chunk : 1) {
    APERTURE_UNROLL_BY(1)
    for (int column = start; column < (Op::vertical ? 1 : op.size.column); column += taps_per_chunk) {
      const int left = Op::vertical ? op.size.row - row : op.size.column - column;
      if (column >= 0 && left >= taps_per_chunk && own.rows == patch_type::most_rows) {
        add_chunk(op, own, source, {column, row}, 0, taps_per_chunk, patch_type::most_rows, sums);  // with no test left
      } else {
        add_chunk(op, own, source, {column, row}, -column, smaller(left, int{taps_per_chunk}), own.rows, sums);
      }
    }
  }

  APERTURE_UNROLL
  for (int row = 0; row < patch_type::most_rows; ++row) {
    if (row >= own.rows) break;
    own.write_row(sink, row, [&](int column) { return op.finish(sums[row][column]); });
  }
}

}  // namespace aperture::detail
