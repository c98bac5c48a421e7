// What only the CPU runs of a chain. A core takes a whole tile, and the compiler vectorises the loop along each row.
#pragma once

#include "aperture/image/detail/stencil/patch.hpp"

namespace aperture::detail {

/// A CPU's patch is as tall as the tile, and many SIMD vectors wide. Its members mean what the GPU's do.
template <tile_style Style, class Op>
  requires(!Style.gpu)
struct patch<Style, Op> {
  using out = typename Op::output_unit;
  static constexpr int columns = patch_of<Op>(Style).columns;
  static constexpr int most_rows = patch_of<Op>(Style).rows;
  static constexpr int lane_units = 1;
  template <int Before, int After>
  using window = const typename Op::input_unit*;

  int x;
  int y;
  int end;
  int rows;

  template <class Visit>
  APERTURE_INLINE static void cover(const box& pixels, int /*row_limit*/, int /*thread*/, const Visit& visit) {
    const box wanted = pixels.in_units(Op::step);
    for (int top = wanted.top; top < wanted.bottom; top += most_rows) {
      for (int left = wanted.left; left < wanted.right; left += columns)
        visit(
            patch{left, top, smaller(wanted.right - left, int{columns}), smaller(wanted.bottom - top, int{most_rows})});
    }
  }

  APERTURE_INLINE static auto lane(window<0, 0> row, int column) { return row[column]; }

  template <class Visit>
  APERTURE_INLINE void each_lane(const Visit& visit) const {
    const int count = Op::guarded ? end : (end + cpu_granule - 1) & -cpu_granule;
    for (int column = 0; column < count; ++column) visit(column);
  }

  template <class Rows, class Result>
  APERTURE_INLINE void write_row(const Rows& sink, int row, const Result& result) const {
    out* target = sink.template from<out>(x, y).template at<out>(0, row);
    alignas(32) out spare[columns];  // for a row whose last granule would pass its end
    const bool whole = Op::guarded || end % cpu_granule == 0;
    write_lanes(whole ? target : spare, result);
    if (!whole) ::memcpy(target, spare, static_cast<std::size_t>(end) * sizeof(out));
  }

 private:
  template <class Result>
  APERTURE_INLINE void write_lanes(out* __restrict__ target, const Result& result) const {
    each_lane([=](int column) APERTURE_INLINE_LAMBDA { target[column] = result(column); });
  }
};

/// Runs a pixel op over `body`, which lies inside the image. The op is a copy, which no store of bytes can alias.
template <class Op, class Reader, class Rows>
APERTURE_INLINE void load_rows_on_cpu(const Op op, const Reader& reader, const tile_place& tile, const box& body,
                                      const Rows& sink) {
  const int count = body.width();
  for (int y = body.top; y < body.bottom; ++y) {
    const auto from = reader.template column_at<typename Op::input_unit>(tile, body.left, y, 1).next();
    auto* to = sink.template at<typename Op::output_unit>(body.left, y);
    if constexpr (std::same_as<Op, staging_op<typename Op::input>>) {
      ::memcpy(to, from, static_cast<std::size_t>(count) * sizeof *to);
    } else {
      for (int j = 0; j < count; ++j) to[j] = op(from[j]);
    }
  }
}

/// The CPU loads from any address, so any `Count` taps make a chunk. Returns the first tap that is left.
template <int Count, class Patch, class Op, class Source>
APERTURE_INLINE int add_chunks(const Op& op, const Patch& own, const Source& source, int row, int tap,
                               typename Op::sum* __restrict__ sums) {
  using sum = typename Op::sum;
  for (; tap + Count <= op.size.column * op.size.row; tap += Count) {
    const typename Op::input_unit* lines[Count];
    std::remove_cvref_t<decltype(op.taps[0])> weights[Count];
    for (int k = 0; k < Count; ++k) {
      const int down = Op::vertical ? tap + k : (tap + k) / op.size.column;
      const int across = tap + k - down * op.size.column;
      source.load(lines[k], own.x + (across - op.anchor.column) * Op::step, own.y + row + down - op.anchor.row);
      weights[k] = op.taps[tap + k];
    }
    own.each_lane([&](int column) APERTURE_INLINE_LAMBDA {
      sum total = sums[column];
      for (int k = 0; k < Count; ++k) total = add_term(total, weights[k], widen<sum>(lines[k][column]));
      sums[column] = total;
    });
  }
  return tap;
}

template <tile_style Style, class Op, class Source, class Rows>
  requires(Op::kind == op_kind::any_size && !Style.gpu)
APERTURE_INLINE void compute_patch(const Op& op, const patch<Style, Op>& own, const Source& source, const Rows& sink) {
  for (int row = 0; row < own.rows; ++row) {
    alignas(32) typename Op::sum sums[patch<Style, Op>::columns];
    own.each_lane([&](int column) APERTURE_INLINE_LAMBDA { sums[column] = 0; });
    const int tap = add_chunks<8>(op, own, source, row, 0, sums);
    add_chunks<1>(op, own, source, row, add_chunks<3>(op, own, source, row, tap, sums), sums);
    own.write_row(sink, row, [&](int column) APERTURE_INLINE_LAMBDA { return op.finish(sums[column]); });
  }
}

}  // namespace aperture::detail
