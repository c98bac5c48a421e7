// The shapes that chains use unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include "aperture/image/detail/op.hpp"
#include "aperture/image/detail/readers.hpp"
#include "aperture/image/tuning.hpp"

namespace aperture::detail {

/// Lets a test run the GPU's tile code on the CPU, where a sanitizer can watch it.
struct rehearse_gpu : policy<rehearse_gpu, true> {};

template <class Executor>
inline constexpr bool runs_gpu_tiles =
    std::same_as<typename Executor::memory_space, device_memory> || Executor::tuning_type::template has<rehearse_gpu>;

/// A tuning as one value. A 0 leaves the choice to `patch_of`.
struct tile_style {
  bool gpu;
  block_shape block;
  int resident_blocks;
  int columns;
  int pixels;
  pixel_memory source;

  [[nodiscard]] APERTURE_HOST_DEVICE constexpr int threads() const { return block.x * block.y; }
};

template <class Executor, class... Ops>
constexpr tile_style style_of(pixel_memory source) {
  using tuned = typename Executor::tuning_type;
  if (!runs_gpu_tiles<Executor>) return {false, {1, 1}, 1, 0, 0, pixel_memory::shared};
  constexpr bool any_size = ((Ops::kind == op_kind::any_size) || ...);
  const block_shape block = tuned::template value_or<block_shape>(any_size ? block_shape{16, 8} : block_shape{32, 4});
  return {true,
          block,
          tuned::template value_or<resident_blocks_kind>(smaller(16, larger(1, 512 / (block.x * block.y)))),
          tuned::template value_or<columns_per_thread_kind>(0),
          tuned::template value_or<pixels_per_thread_kind>(0),
          source};
}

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
APERTURE_HOST_DEVICE constexpr patch_shape default_gpu_patch() {
  const int widest = 16 / larger(access_of<typename Op::input_unit>, access_of<typename Op::output_unit>);
  if constexpr (Op::kind == op_kind::pixel) {
    return {widest, 4};
  } else if constexpr (Op::kind == op_kind::any_size) {
    return {sizeof(typename Op::sum) == 8 ? 2 : smaller(widest, 4), Op::vertical ? 8 : 4};
  } else if constexpr (Op::pairs) {
    return {smaller(widest, Op::height <= 5 ? 16 : 8), 8};
  } else {
    const int sums = (Op::width * Op::height <= 9 ? 32 : 16) / static_cast<int>(sizeof(typename Op::sum));
    return {smaller(widest, sums), Op::parts == 0 && Op::width * Op::height > 25 ? 4 : 8};
  }
}

template <class Op>
APERTURE_HOST_DEVICE constexpr patch_shape patch_of(const tile_style& style) {
  if (!style.gpu) return {sizeof(typename Op::input_unit) == 1 ? 4096 : 2048, 1 << 20};
  const patch_shape usual = default_gpu_patch<Op>();
  int columns = style.columns > 0 ? style.columns : usual.columns;
  if (Op::kind == op_kind::any_size) columns = smaller(columns, 8);
  if (style.pixels == 0) return {columns, usual.rows};
  while (style.pixels % columns != 0) columns /= 2;
  return {columns, style.pixels / columns};
}

}  // namespace aperture::detail
