// The shapes that chains use unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include <algorithm>

#include "aperture/image/detail/readers.hpp"
#include "aperture/image/detail/stencil/ops/op.hpp"
#include "aperture/image/detail/tile_style.hpp"

namespace aperture::detail {

/// The units that a thread computes at a time.
struct patch_shape {
  int columns;
  int rows;
};

/// The CPU does a multiple of this many units, so that its vector loops need no tail.
inline constexpr int cpu_granule = 32;

template <class Unit>
inline constexpr int access_of = widest_access(sizeof(Unit));
template <class A, class B>
inline constexpr int access_of<both<A, B>> = larger(access_of<A>, access_of<B>);

/// As wide as 16-byte accesses allow, and then as tall as the registers do: each row of the halo is loaded and summed
/// once for the whole patch.
template <class Op>
APERTURE_HOST_DEVICE constexpr patch_shape default_gpu_patch(int batch) {
  const int widest = 16 / larger(access_of<typename Op::input_unit>, access_of<typename Op::output_unit>);
  if constexpr (Op::kind == op_kind::pixel) {
    return {widest, batch};
  } else if constexpr (Op::kind == op_kind::any_size) {
    return {sizeof(typename Op::sum) == 8 ? 2 : smaller(widest, 4), Op::vertical ? 8 : 4};
  } else if constexpr (Op::pairs) {
    return {smaller(widest, Op::height <= 5 ? 16 : 8), Op::height == 3 ? 6 : 8};
  } else {
    const int sums = (Op::width * Op::height <= 9 ? 32 : 16) / static_cast<int>(sizeof(typename Op::sum));
    return {smaller(widest, sums), Op::height <= 3 ? 4 : 8};
  }
}

template <class Op>
APERTURE_HOST_DEVICE constexpr patch_shape patch_of(const tile_style& style) {
  if (!style.gpu) return {sizeof(typename Op::input_unit) == 1 ? 4096 : 2048, 1 << 20};
  const patch_shape usual = default_gpu_patch<Op>(style.batch);
  int columns = style.columns > 0 ? style.columns : usual.columns;
  if (Op::kind == op_kind::any_size) columns = smaller(columns, 8);
  if (style.pixels == 0) return {columns, usual.rows};
  while (style.pixels % columns != 0) columns /= 2;
  return {columns, style.pixels / columns};
}

/// Whether the plan may give a small image shorter patches, so that it fills the GPU.
template <class Op>
APERTURE_HOST_DEVICE constexpr bool can_shorten(const tile_style& style) {
  return style.gpu && style.pixels == 0 && Op::kind == op_kind::fixed;
}

/// A short patch spends more of its time on the halo. It pays while each multiprocessor gets no more than this many
/// threads for each of the patch's rows.
inline constexpr int threads_per_patch_row = 240;

/// The threads that should fit on a multiprocessor: as many as leave each the registers for an op's ring and taps.
template <class Op>
constexpr int default_resident_threads() {
  if constexpr (Op::kind != op_kind::fixed) {
    return Op::kind == op_kind::pixel ? 1024 : 512;
  } else {
    const int columns = default_gpu_patch<Op>(0).columns;
    const int sums = Op::parts > 0 ? Op::height * Op::parts * columns
                                   : Op::height * (columns + (Op::width - 1) * Op::step + Op::width);
    const int registers = sums * static_cast<int>(sizeof(typename Op::sum)) / 4;
    if (registers > 112) return 384;
    if (registers > 48 || Op::guarded) return 512;
    return Op::step > 1 ? 768 : 1024;
  }
}

template <class Executor, class... Ops>
constexpr tile_style style_of() {
  if (!runs_gpu_tiles<Executor>) return {.gpu = false};
  constexpr int stencils = (0 + ... + int{Ops::kind != op_kind::pixel});
  // Several stencils have a wider halo, which a taller tile spreads over more rows.
  // A row of RGB bytes starts on a whole word only every 16 pixels, which a wider one spreads in the same way.
  const bool wide = stencils == 1 && ((Ops::kind == op_kind::fixed && Ops::pairs && Ops::step == 3) || ...);
  const int columns = wide ? 64 : 32;
  const int rows = stencils > 1 ? 8 : 128 / columns;
  const int threads = std::min({default_resident_threads<Ops>()..., stencils > 1 ? 768 : 1024});
  return tuned_style<Executor>({.block_x = columns,
                                .block_y = rows,
                                .resident_blocks = threads / (columns * rows),
                                .batch = stencils > 0 ? 4 : 2});
}

}  // namespace aperture::detail
