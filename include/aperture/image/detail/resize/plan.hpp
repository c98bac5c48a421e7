// Tiles for a resize that fit in shared memory, and are enough to fill the processor.
#pragma once

#include <algorithm>
#include <functional>

#include "aperture/image/detail/resize/defaults.hpp"
#include "aperture/image/detail/resize/job.hpp"
#include "aperture/image/detail/row_transfers.hpp"

namespace aperture::detail {

/// A thread with adjacent columns writes them in one vector store. But in a reduction, the threads of a warp would then
/// read so far apart that they conflict in shared memory's banks. There the threads' columns are interleaved, in groups
/// of this many.
APERTURE_HOST_DEVICE constexpr int interleaved_columns(int columns, int out_bytes) {
  return out_bytes == 1 && columns > 1 ? 2 : 1;
}

/// A tile's size in channels and rows, and what it keeps in shared memory after its taps.
struct two_tap_plan {
  int width;
  int height;
  /// 0 where a tile stages every input row in its span. Where most go unused, each output row has this many slots.
  int slots_per_row = 0;
  bool side_by_side = true;
  /// The block's width is halved, and its height doubled, this many times.
  int folds = 0;
  int input_start = 0;
  int input_pitch = 0;
  /// 0 where threads store straight to the output.
  int output_pitch = 0;
  int output_start = 0;
  int shared_bytes = 0;
};

/// A GPU's band may instead be *tall*: twice the rows, of half the width.
inline constexpr int band_rows = 8;

/// Up to this many taps on an axis, a tile fits and a sum in `float` stays within half a level of 16 bits.
inline constexpr int most_tiled_taps = 128;

/// The input channels in a band: what the tuning asks for, if a GPU can hold that, and at least those of one output
/// pixel.
APERTURE_HOST_DEVICE constexpr int band_width(const tile_style& style) {
  const int asked = smaller(style.pixels * style.threads() / band_rows, style.gpu ? 1024 : 2048);
  return round_up(larger(asked, 4 * (most_tiled_taps + 2) + 16), 32);
}

/// A tile's size in channels and rows, and the band of sums that follows its taps in shared memory.
struct many_tap_plan {
  int width;
  int height;
  bool tall = false;
  int band_start = 0;
  int shared_bytes = 0;
};

/// What the planners need, with no types, so that they are compiled once.
struct resize_facts {
  tile_style style;
  resize_axis across;
  resize_axis down;
  int channels;
  index_t frames;
  block_resources resources;
  std::function<index_t(int columns, int rows)> tap_bytes;

  [[nodiscard]] index_t tiles(int width, int height) const {
    return tile_grid::count_of({index_t{across.to} * channels, down.to}, frames, width, height);
  }

  /// Whether tiles of this size leave some of a GPU idle.
  [[nodiscard]] bool too_few_tiles(int width, int height) const {
    return style.gpu && tiles(width, height) < resources.resident_blocks;
  }
};

/// At least the input pixels that `pixels` of the output need, if each has `taps`.
inline index_t span_of(const resize_axis& axis, int pixels, int taps) {
  return std::min<index_t>(static_cast<index_t>((pixels - 1) * axis.scale) + taps + 2, axis.from);
}

/// A job that would leave much of the GPU idle gets smaller tiles. It halves the width first, because the work of
/// computing the columns' taps then halves too.
inline void spread_out(const resize_facts& job, two_tap_plan& plan) {
  const tile_style& style = job.style;
  if (!style.gpu) return;
  const int fewest_lanes = plan.side_by_side ? 16 : 32;
  const index_t multiprocessors = divide_up(job.resources.resident_blocks, style.resident_blocks);
  const index_t threads_per_row = job.down.scale > 1 ? threads_per_reduced_row : threads_per_enlarged_row;
  while (true) {
    two_tap_plan next = plan;
    if (style.reshapes != 0 && style.block_x >> plan.folds > fewest_lanes) {
      next.width = std::min(plan.width, (style.block_x >> ++next.folds) * style.columns);
    } else {
      next.height /= 2;
    }
    const int rows_each = next.height / (style.block_y << next.folds);
    if (rows_each < 2 ||
        job.tiles(next.width, next.height) > multiprocessors * rows_each * threads_per_row / style.threads())
      return;
    plan = next;
  }
}

/// A tile gets shorter until it fits, and then narrower. One channel of one row always fits.
APERTURE_OUT_OF_LINE two_tap_plan plan_two_taps(const resize_facts& job, bool staged, index_t in_bytes, int out_bytes,
                                                int output_alignment) {
  const tile_style& style = job.style;
  const int row_channels = job.across.to * job.channels;
  const int taps = job.down.filter == interpolation::nearest ? 1 : 2;
  two_tap_plan plan{std::min(style.block_x * style.columns, row_channels),
                    std::min(style.block_y * std::max(style.pixels / style.columns, 1), job.down.to),
                    job.down.scale > taps ? taps : 0};
  const auto takes_groups = [&](int group) {
    return output_alignment % widest_access(static_cast<std::size_t>(group) * static_cast<std::size_t>(out_bytes)) ==
               0 &&
           row_channels % group == 0 && plan.width % group == 0;
  };
  // In a longer row, rounding could put the taps of neighbouring pixels two apart.
  const bool enlarges = job.across.from <= job.across.to && job.across.to <= 1 << 24;
  plan.side_by_side = enlarges && (out_bytes < 4 || takes_groups(style.columns));
  spread_out(job, plan);

  while (true) {
    const int pixels = (plan.width + job.channels - 2) / job.channels + 1;
    const index_t row_bytes = (span_of(job.across, pixels, 2) + 1) * job.channels * in_bytes + 8;
    const index_t slots = plan.slots_per_row == 0 ? span_of(job.down, plan.height, 2) : index_t{taps} * plan.height;
    const bool direct = takes_groups(plan.side_by_side ? style.columns : interleaved_columns(style.columns, out_bytes));
    plan.input_start = static_cast<int>(job.tap_bytes(pixels, plan.height));
    plan.input_pitch = staged ? staged_pitch(static_cast<int>(std::min<index_t>(row_bytes, 1 << 20))) : 0;
    plan.output_pitch = direct || !style.gpu ? 0 : round_up(round_up(plan.width, style.columns) * out_bytes, 16) + 16;
    const index_t output_start = plan.input_start + slots * plan.input_pitch;
    const index_t bytes = output_start + index_t{plan.height} * plan.output_pitch;
    if (bytes <= job.resources.shared_bytes || (plan.width == 1 && plan.height == 1)) {
      plan.output_start = static_cast<int>(output_start);
      plan.shared_bytes = static_cast<int>(bytes);
      return plan;
    }
    if (plan.height > style.block_y) {
      plan.height = round_up(plan.height, style.block_y) - style.block_y;
    } else if (plan.width > 1) {
      plan.width = plan.width > style.columns ? round_up(plan.width / 2, style.columns) : plan.width / 2;
    } else {
      plan.height /= 2;
    }
  }
}

/// A tile is as wide as its band of sums allows, and has enough bands to amortise computing its columns' taps. A tall
/// band spreads a column's set-up over more rows, but more of its width is halo, so it is for few taps.
APERTURE_OUT_OF_LINE many_tap_plan plan_many_taps(const resize_facts& job, int taps, int sum_bytes) {
  const tile_style& style = job.style;
  const int band = band_width(style);
  const bool tall = style.gpu && (taps + 2) * job.channels <= band / 8;
  const int span = (tall ? band / 2 : band) - (style.gpu ? style.columns : 0);
  const double spare = static_cast<double>(span) / job.channels - taps - 2;
  const int widest = band / job.channels;
  int pixels = static_cast<int>(std::clamp<double>(1 + spare / job.across.scale, 1, widest));
  int bands = tall ? 4 : 8;
  while (true) {
    pixels = divide_up(job.across.to, divide_up(job.across.to, pixels));  // All tiles alike.
    many_tap_plan plan{pixels * job.channels, bands * (tall ? 2 : 1) * band_rows, tall};
    plan.band_start = static_cast<int>(job.tap_bytes(pixels, std::min(plan.height, job.down.to)));
    plan.shared_bytes = plan.band_start + band_rows * band * sum_bytes;
    const bool fits = plan.shared_bytes <= job.resources.shared_bytes || plan.band_start <= 4096;
    if (bands > 1 &&
        (job.too_few_tiles(plan.width, 2 * plan.height) || (!fits && job.tap_bytes(0, plan.height) > 4096))) {
      bands /= 2;
    } else if (!fits && pixels > 1) {
      pixels = pixels * 3 / 4;
    } else {
      return plan;
    }
  }
}

}  // namespace aperture::detail
