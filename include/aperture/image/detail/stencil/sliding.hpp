// A sliding window: the sum or the maximum of n neighbours along one axis, in about n / 6 + 7 operations.
//
// A comb is every eighth value of the window, and eight neighbouring combs cover it. A pixel shares seven of its combs
// with the next. Nothing is subtracted, as in a running sum, so a NaN or a huge value reaches only the pixels whose
// window holds it. The order of the terms does not depend on the pixel's place, so neither do the bits.
#pragma once

#include "aperture/image/detail/stencil/any_size.hpp"

namespace aperture::detail {

/// Sets `sums` from the combs. The values come in blocks of eight, and each block is a tooth of several blocks of
/// combs.
template <tile_style Style, class Op, class Source>
APERTURE_INLINE void add_combs(const Op& op, const patch<Style, Op>& own, const Source& source,
                               patch_sums<Style, Op>& sums) {
  using patch_type = patch<Style, Op>;
  constexpr int rows = Op::vertical ? comb_stride : patch_type::most_rows;
  constexpr int units = Op::vertical ? patch_type::columns : comb_stride * Op::step;
  constexpr int blocks = Op::vertical ? divide_up(patch_type::most_rows + comb_stride - 1, comb_stride)
                                      : divide_up(patch_type::columns + (comb_stride - 1) * Op::step, units);
  using block_type = term_block<Style, Op, rows, units>;
  typename block_type::term combs[blocks][rows][units]{};

  const auto add_block = [&](auto& to, const block_type& values) {
    APERTURE_UNROLL
    for (int row = 0; row < rows; ++row) {
      APERTURE_UNROLL
      for (int unit = 0; unit < units; unit += Op::vertical ? patch_type::lane_units : 1)
        to[row][unit] = op.reduce.join(to[row][unit], values.at[row][unit]);
    }
  };
  const int teeth = op.teeth();
  const auto load = [&](int block, bool is_inside) {
    const int tap = op.head() + block * comb_stride;
    const int last_row = own.rows - 1 + (Op::vertical ? op.length() - 1 - tap : 0);
    return block_type(op, own, source, op.cell_of_tap(tap), Op::vertical && is_inside ? rows : last_row);
  };

  // Where the order of the terms cannot matter, the teeth that all the combs have are joined once, and first.
  const int shared = real<typename Op::sum> || blocks == 1 ? 0 : larger(teeth - (blocks - 1), 0);
  if (shared > 0) {
    APERTURE_UNROLL_BY(2)
    for (int block = blocks - 1; block < teeth; ++block) add_block(combs[0], load(block, true));
    APERTURE_UNROLL
    for (int item = 0; item < (blocks - 1) * rows * units; ++item)
      combs[1 + item / (rows * units)][item / units % rows][item % units] = combs[0][item / units % rows][item % units];
  }
  APERTURE_UNROLL_BY(1)
  for (int block = 0; block < teeth + blocks - 1; block += block == blocks - 2 ? shared + 1 : 1) {
    const block_type values = load(block, false);
    APERTURE_UNROLL
    for (int of = 0; of < blocks; ++of) {
      if (block >= of && block < of + teeth) add_block(combs[of], values);
    }
  }

  APERTURE_UNROLL
  for (int row = 0; row < patch_type::most_rows; ++row) {
    own.each_lane([&](int column) {
      sums.at[row][column] = Op::join_combs([&](int k) {
        const int unit = column + k * Op::step;
        return Op::vertical ? combs[(row + k) / rows][(row + k) % rows][column]
                            : combs[unit / units][row][unit % units];
      });
    });
  }
}

template <tile_style Style, class Op, class Source, class Rows>
  requires(Op::kind == op_kind::any_size && Style.gpu && Op::slides)
APERTURE_INLINE void compute_patch(const Op& op, const patch<Style, Op>& own, const Source& source, const Rows& sink) {
  patch_sums<Style, Op> sums;
  if (op.teeth() > 0) add_combs(op, own, source, sums);
  if constexpr (!Op::vertical) {
    if (const int head = op.head(); head > 0) {
      sums.template add_chunk<tap_alignment>(op, own, source, {head - tap_alignment, 0}, tap_alignment - head,
                                             tap_alignment, own.rows);
    }
  }
  if (const int tail = op.tail(); tail < op.length()) {
    sums.template add_chunk<comb_stride - 1>(op, own, source, op.cell_of_tap(tail), 0, op.length() - tail, own.rows);
  }
  sums.store(op, own, sink);
}

}  // namespace aperture::detail
