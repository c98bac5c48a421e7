// The shapes that chains use unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include <algorithm>

#include "aperture/image/detail/readers.hpp"
#include "aperture/image/detail/stencil/ops/banded.hpp"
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
    const int narrowing = sizeof(typename Op::sum) == 8 ? 2 : 1;
    if (!Op::vertical) return {(Op::is_dense && Op::step == 1 && !Op::pairs ? 32 : 16) / narrowing, 1};
    return Op::slides ? patch_shape{Op::pairs ? 4 : 2 / narrowing, 16} : patch_shape{4 / narrowing, 8};
  } else if constexpr (Op::kind == op_kind::banded) {
    return {band_tables::strip_bytes, band_tables::group_rows};
  } else if constexpr (Op::parts > 2) {
    return {(Op::parts == 3 ? 16 : 8) / static_cast<int>(sizeof(typename Op::sum)), 8};
  } else if constexpr (Op::pairs) {
    return {smaller(widest, Op::height <= 5 ? 16 : 8), Op::height == 3 ? 6 : 8};
  } else {
    const int most_taps = Op::parts == 0 && Op::step == 1 && widest == 16 ? 25 : 9;  // Bytes are costly to convert.
    const int sums = (Op::width * Op::height <= most_taps ? 32 : 16) / static_cast<int>(sizeof(typename Op::sum));
    return {smaller(widest, sums), Op::height <= 3 ? 4 : 8};
  }
}

/// Long rows suit the CPU's prefetcher.
template <class Op>
inline constexpr int cpu_tile_width = sizeof(typename Op::input_unit) == 1 ? 4096 : 2048;

/// An op that reads many rows for each of its own takes narrower strips, so that those stay in the first-level cache.
template <class Op>
APERTURE_HOST_DEVICE constexpr int cpu_patch_columns() {
  if constexpr (Op::kind == op_kind::any_size) {
    if (Op::vertical) return 2048 / static_cast<int>(sizeof(typename Op::input_unit));
  } else if constexpr (Op::kind == op_kind::fixed) {
    if (Op::parts > 2) return 2048 / static_cast<int>(sizeof(typename Op::input_unit));
  }
  return cpu_tile_width<Op>;
}

template <class Op>
APERTURE_HOST_DEVICE constexpr patch_shape patch_of(const tile_style& style) {
  if (!style.gpu) return {cpu_patch_columns<Op>(), 1 << 20};
  const patch_shape usual = default_gpu_patch<Op>(style.batch);
  int columns = style.columns > 0 ? style.columns : usual.columns;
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
  if constexpr (Op::kind == op_kind::any_size) {
    // A Gaussian of 16-bit pixels, whose multiply-adds of integers take twice as long.
    constexpr bool whole = !Op::slides && !Op::pairs && !real<typename Op::sum> && Op::step == 1;
    return whole && sizeof(typename Op::input_unit) + sizeof(typename Op::output_unit) == 6 ? 640 : 512;
  } else if constexpr (Op::kind != op_kind::fixed) {
    return Op::kind == op_kind::pixel ? 1024 : 512;
  } else {
    const int columns = default_gpu_patch<Op>(0).columns;
    const int sums = Op::parts > 0 ? Op::height * Op::parts * columns
                                   : Op::height * (columns + (Op::width - 1) * Op::step + Op::width);
    const int registers = sums * static_cast<int>(sizeof(typename Op::sum)) / 4;
    if (registers > 112) return 384;
    if (registers > 48 || Op::guarded) return 512;
    return Op::step > 1 || Op::height > 7 ? 768 : 1024;
  }
}

/// The costs by which the plan compares the tiles of a kernel of any size, in about a thread's instructions. They are
/// fitted to a sweep of the tiles of 25 filters.
struct tile_costs {
  static constexpr float per_tile = 10000;
  static constexpr float per_loaded_row = 110;
  static constexpr float per_loaded_byte = 1.85F;
  static constexpr float per_shifted_byte = 1.8F;  // of a misaligned row, on the way in or out
  static constexpr float per_shifted_row = 590;    // on the way out
  static constexpr float per_image_byte = 5;       // that a launch for each op would write and read again
  static constexpr float idle_threads = 245;       // as if so many more were resident, and only waited
  static constexpr float costly_op = 36;
  static constexpr float last_waves = 0.35F;  // that fill and drain the GPU
};

/// For each unit that an op computes.
template <class Op>
float cost_of([[maybe_unused]] const Op& op) {
  constexpr float per_result = 12;
  if constexpr (Op::kind == op_kind::banded) {
    return static_cast<float>(2 + op.bands.steps + op.bands.groups);
  } else if constexpr (Op::kind == op_kind::any_size) {
    const float per_term = real<typename Op::sum> ? 1 : 2;
    const float per_tap = Op::slides ? 1 / (3 * per_term) : per_term;
    return per_result + per_tap * static_cast<float>(op.size.column * op.size.row);
  } else if constexpr (Op::kind == op_kind::fixed) {
    return per_result + (Op::parts > 0 ? Op::parts * (Op::width + Op::height) : Op::width * Op::height);
  } else {
    return 0;
  }
}

template <class Executor, pixel_memory Source, class... Ops>
constexpr tile_style style_of() {
  if (!runs_gpu_tiles<Executor>) return {.gpu = false};
  constexpr int stencils = (0 + ... + int{Ops::kind != op_kind::pixel});
  // Several stencils have a wider halo, which a taller tile spreads over more rows.
  // A row of RGB bytes starts on a whole word only every 16 pixels, which a wider one spreads in the same way.
  const bool wide = stencils == 1 && ((Ops::kind == op_kind::fixed && Ops::pairs && Ops::step == 3) || ...);
  const int columns = wide ? 64 : 32;
  // Its strips for the tensor cores come in threes, and its wide halo leaves room for few blocks.
  const bool in_threes = stencils == 1 && ((Ops::kind == op_kind::banded && Ops::step == 3) || ...);
  const int rows = stencils > 1 && !(has_any_size(Ops::kind) || ...) ? 8 : in_threes ? 6 : 128 / columns;
  const int threads = std::min({default_resident_threads<Ops>()..., stencils > 1 ? 768 : 1024});
  tile_style style = tuned_style<Executor>({.block_x = columns,
                                            .block_y = rows,
                                            .resident_blocks = threads / (columns * rows),
                                            .batch = stencils > 0 ? 4 : 2});
  // A kernel too large for any tile is rare, and small patches are quick to compile.
  if (style.tiled && Source != pixel_memory::shared) style.columns = style.pixels = 4, style.tiled = false;
  return style;
}

}  // namespace aperture::detail
