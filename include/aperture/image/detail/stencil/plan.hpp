// Chooses the size of a chain's tile, and lays out its shared memory.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>

#include "aperture/core/detail/function_ref.hpp"
#include "aperture/core/executor.hpp"
#include "aperture/image/detail/stencil/any_size.hpp"

namespace aperture::detail {

/// What a chain does, apart from its pixel types.
struct chain_job {
  extent input_size;
  index_t frames;
  border_mode border;
  rectangle region;  // of the input; the output has its size
  std::byte* output;
  index_t output_pitch;
  index_t output_frame_stride;
  bool output_aligned;

  template <class Out, class Space>
  static chain_job of(extent input_size, border_mode border, rectangle region, const image_view<Out, Space>& output) {
    return {input_size,
            output.frames(),
            border,
            region,
            reinterpret_cast<std::byte*>(output.data()),
            output.pitch(),
            output.frame_stride(),
            output.is_aligned(16)};
  }
};

/// What the plan needs to know of an op.
struct op_facts {
  halo reach;
  patch_shape shape;
  int step;
  int output_bytes;  // of a pixel
  bool is_stencil;
  bool shortens;

  template <tile_style Style, class Op>
  static op_facts of(const Op& op) {
    return {op.reach(),
            patch_of<Op>(Style),
            Op::step,
            sizeof(typename Op::output),
            Op::kind != op_kind::pixel,
            can_shorten<Op>(Style)};
  }
};

/// Where an op leaves its results in shared memory.
struct tile_slot {
  halo margin;     // what the ops after it need around the tile
  index_t corner;  // the offset of pixel (0, 0)
  index_t pitch;
};

struct tile_plan {
  int width;
  int height;
  int patch_rows = INT32_MAX;  // the most, for the ops that can shorten theirs
  index_t shared_bytes = 0;
  tile_grid grid{};
};

class tile_planner {
 public:
  /// `slots` gets one entry for each op.
  tile_planner(const tile_style& style, std::span<const op_facts> ops, std::span<tile_slot> slots)
      : style_(style), ops_(ops), slots_(slots) {
    halo margin;
    for (std::size_t i = ops.size(); i-- > 0; margin = margin + ops[i].reach) {
      slots[i].margin = margin;
      if (style.gpu)
        alignment_ = std::max(alignment_, ops[i].shape.columns / std::gcd(ops[i].shape.columns, ops[i].step));
    }
  }

  /// Shortens the patches of a job that would leave much of the GPU idle.
  void spread_over(int multiprocessors, extent output, index_t frames) {
    const auto stays = [](const op_facts& op) { return op.is_stencil && !op.shortens; };
    if (!ops_.back().shortens || std::ranges::any_of(ops_, stays)) return;
    for (int rows = 8; rows > 0; --rows) {
      const tile_plan tile = gpu_tile(rows);
      const index_t tiles = divide_up(output.width, tile.width) * divide_up(output.height, tile.height) * frames;
      const int threads = std::min(rows * threads_per_patch_row, style_.resident_blocks * style_.threads());
      if (tiles * style_.threads() > index_t{multiprocessors} * threads) return;
      patch_rows_ = rows;
    }
  }

  /// The preferred tile, halved while it needs more than `budget` bytes, but not below 32 x 16.
  tile_plan plan(extent output, bool aligned_output, index_t budget) {
    tile_plan tile = style_.gpu ? gpu_tile(patch_rows_) : cpu_tile();
    tile.width = static_cast<int>(std::min(index_t{tile.width}, round_up(output.width, alignment_)));
    tile.height = static_cast<int>(std::min(index_t{tile.height}, output.height));
    const op_facts& last = ops_.back();
    const bool direct = !style_.gpu || (aligned_output && output.width * last.step % last.shape.columns == 0);
    while (true) {
      tile.shared_bytes = lay_out(tile, direct);
      if (tile.shared_bytes <= budget || (tile.width <= 32 && tile.height <= 16)) return tile;
      if (tile.width > 32 && (tile.width >= tile.height || tile.height <= 16)) {
        tile.width = round_up(tile.width / 2, alignment_);
      } else {
        tile.height /= 2;
      }
    }
  }

 private:
  /// One patch for each thread. The first stencil also computes the later ones' halo. If that halo is thin, the tile
  /// shrinks by it, so that no thread needs a second patch.
  [[nodiscard]] tile_plan gpu_tile(int patch_rows) const {
    const auto stencil = std::ranges::find_if(ops_, &op_facts::is_stencil);
    const auto first = stencil == ops_.end() ? 0 : static_cast<std::size_t>(stencil - ops_.begin());
    const halo margin = slots_[first].margin;
    int width = std::max(style_.block_x * ops_[first].shape.columns / ops_[first].step / alignment_, 1) * alignment_;
    int height = style_.block_y * std::min(patch_rows, std::max(ops_[first].shape.rows, ops_.back().shape.rows));
    if (const int lost = 2 * round_up(margin.x, alignment_); lost <= width / 4) width -= lost;
    if (const int lost = 2 * margin.y; lost <= height / 8) height -= lost;
    return {width, height, patch_rows};
  }

  /// Long rows suit the prefetcher, and the whole stays in the second-level cache.
  [[nodiscard]] tile_plan cpu_tile() const {
    const op_facts& last = ops_.back();
    return {last.shape.columns, std::max(16, 8 * (slots_[0].margin + ops_[0].reach).y)};
  }

  /// Each op reads the tile of the one before, so two buffers serve them all in turn.
  index_t lay_out(const tile_plan& tile, bool direct) {
    const std::size_t count = ops_.size() - (direct ? 1 : 0);
    index_t buffer_bytes[2]{};
    for (std::size_t i = 0; i < count; ++i) {
      const index_t bytes = ops_[i].output_bytes;
      const index_t left = round_up(round_up(slots_[i].margin.x, alignment_) * bytes, 16);
      const index_t rows = tile.height + 2 * index_t{slots_[i].margin.y};
      slots_[i].pitch = 2 * left + round_up(tile.width * bytes, 16);
      // A window is whole pieces, so it may start before its row or end after it.
      const int overshoot = style_.gpu ? taps_per_chunk + alignment_ : cpu_granule;
      const index_t slack = round_up(((i + 1 < ops_.size() ? ops_[i + 1].reach.x : 0) + overshoot) * bytes + 16, 16);
      slots_[i].corner = slack + slots_[i].margin.y * slots_[i].pitch + left;
      buffer_bytes[i % 2] = std::max(buffer_bytes[i % 2], 2 * slack + rows * slots_[i].pitch);
    }
    for (std::size_t i = 1; i < count; i += 2) slots_[i].corner += buffer_bytes[0];
    return buffer_bytes[0] + buffer_bytes[1];
  }

  tile_style style_;
  std::span<const op_facts> ops_;
  std::span<tile_slot> slots_;
  int patch_rows_ = INT32_MAX;
  int alignment_ = 1;  // in pixels: every op's patches start on a multiple of it
};

/// `resources(n)` is what there is for blocks of which n are to fit on a multiprocessor. Returns nothing if the tiles
/// are too large to be efficient, unless it `must`.
APERTURE_OUT_OF_LINE std::optional<tile_plan> plan_tiles(const tile_style& style, std::span<const op_facts> ops,
                                                         std::span<tile_slot> slots, const chain_job& job, bool must,
                                                         function_ref<block_resources(int)> resources) {
  const extent size{job.region.width, job.region.height};
  tile_planner planner(style, ops, slots);
  if (style.gpu) planner.spread_over(resources(1).resident_blocks, size, job.frames);
  tile_plan plan{};
  const auto fits = [&](index_t budget) {
    plan = planner.plan(size, job.output_aligned, budget);
    return plan.shared_bytes <= budget;
  };
  // On the GPU, a second block works while the first waits for its loads.
  if (!fits(style.gpu ? resources(2).shared_bytes : index_t{8} << 20)) {
    if (!must) return std::nullopt;
    require(!style.gpu || fits(resources(1).shared_bytes), "the stencils' halo needs ", plan.shared_bytes,
            " bytes of shared memory, which is more than the device has");
  }
  // Beyond this, a tile would spend more than two thirds of its first op on the halo.
  if (!must && plan.height < std::min<index_t>(slots[0].margin.y, size.height)) return std::nullopt;

  plan.grid = tile_grid(size, job.frames, plan.width, plan.height);
  return plan;
}

}  // namespace aperture::detail
