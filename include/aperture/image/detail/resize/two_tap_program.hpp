// Nearest and linear resizing.
//
// A thread owns a few columns of a tile, keeps their taps in registers, and slides down them. It interpolates along an
// input row once, however many output rows use it. So an enlarged pixel costs little more than its one step down the
// column, and doubling needs no kernel of its own.
#pragma once

#include "aperture/image/detail/resize/column_taps.hpp"
#include "aperture/image/detail/resize/cpu_taps.hpp"
#include "aperture/image/detail/resize/job.hpp"
#include "aperture/image/detail/resize/last_rows.hpp"
#include "aperture/image/detail/stage_rows.hpp"
#include "aperture/image/detail/write_out.hpp"

namespace aperture::detail {

/// Side by side, a thread's columns leave in one wide store. But where the image shrinks, the threads of a warp then
/// read so far apart that they collide in shared memory's banks. So there they take turns, in runs of this many.
APERTURE_HOST_DEVICE constexpr int short_run(int columns, int out_bytes) {
  return out_bytes == 1 && columns > 1 ? 2 : 1;
}

/// A tile's size in channels and rows, and what it keeps in shared memory after its taps.
struct two_tap_plan {
  int width;
  int height;
  /// 0 where a tile stages every input row in its span. Where most go unused, each output row has this many slots.
  int slots_per_row = 0;
  bool side_by_side = true;
  /// The block has been folded in half this many times, to be narrower and taller.
  int folds = 0;
  int input_start = 0;
  int input_pitch = 0;
  /// 0 where threads store straight to the output.
  int output_pitch = 0;
  int output_start = 0;
  int shared_bytes = 0;
};

template <tile_style Style, bool Staged, class Job, class Taps>
struct two_tap_program {
  static constexpr int threads = Style.threads();
  static constexpr int resident_blocks = Style.resident_blocks;

  Job job;
  two_tap_plan plan;
  tile_grid grid;
  Taps taps;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    thread_block<char, threads, VectorBytes == 0> block;
    const output_tile place = grid[id];
    const tile_pixels pixels = job.pixels_of(place);
    const auto tables = taps.template of_tile<threads>(block, pixels, shared);
    const tile_state tile{
        place, pixels, tables, tables.columns[0].first * job.channels, tables.rows[0].first, shared + plan.input_start};

    if constexpr (!Style.gpu) {
      run_on_cpu(tile);
    } else {
      if constexpr (Staged) {
        block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA { stage(tile, thread); });
      }

      // A thread stores its runs whole. Where the output cannot take them so, they go to shared memory first.
      const byte_rows<index_t> output = place.rows_in(job.output);
      const byte_rows<int> held{shared + plan.output_start, plan.output_pitch};
      const bool direct = plan.output_pitch == 0;
      const byte_rows<index_t> sink = direct ? output : byte_rows<index_t>{held.corner, held.pitch};
      if (plan.side_by_side) {
        run_threads<columns, std::conditional_t<packs, packed_taps<columns>, separate>, VectorBytes == 0>(tile, sink);
      } else {
        run_threads<short_run(columns, sizeof(out)), separate, VectorBytes == 0>(tile, sink);
      }
      if (direct) return;
      block.barrier();
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
        write_out<threads>(held, output, place.width * static_cast<int>(sizeof(out)), place.height, thread);
      });
    }
  }

 private:
  using in = typename Job::in;
  using out = typename Job::out;
  using arithmetic = linear_arithmetic<in, out>;
  using record = typename pair_rule<arithmetic>::record;
  using row_sum = typename arithmetic::template row_sum<Style.gpu>;
  static constexpr int columns = Style.columns;
  static constexpr int in_bytes = sizeof(in);
  static constexpr bool packs = Staged && sizeof(in) == 1 && sizeof(out) == 1 && columns % 4 == 0;
  using separate = separate_taps<in, out, columns, Staged>;
  static constexpr int warp_width = Style.block_x % 32 == 0 ? 32 : Style.block_x;

  struct tile_state {
    output_tile place;
    tile_pixels pixels;
    tile_taps<record> taps;
    int left;  // the first channel and row of the input that it needs
    int top;
    std::byte* slots;
  };

  [[nodiscard]] APERTURE_INLINE row_move move_of(const tile_state& tile, int input_row, int slot) const {
    const auto* from = reinterpret_cast<const std::byte*>(job.input.row(input_row, tile.place.frame) + tile.left);
    return {from, tile.slots + slot * plan.input_pitch + misalignment(from)};
  }

  APERTURE_INLINE void stage(const tile_state& tile, int thread) const {
    const int right = smaller(tile.taps.columns[tile.pixels.width - 1].first + 2, job.across.from) * job.channels;
    const int bottom = smaller(tile.taps.rows[tile.place.height - 1].first + 2, job.down.from);
    const row_part part = row_part::of(index_t{tile.left} * in_bytes, (right - tile.left) * in_bytes,
                                       index_t{job.input_width()} * in_bytes);
    const int spread = plan.slots_per_row;
    const int slots = spread == 0 ? bottom - tile.top : spread * tile.place.height;
    const auto move_to = [&](int slot) APERTURE_INLINE_LAMBDA {
      if (spread == 0) return move_of(tile, tile.top + slot, slot);
      const record pair = tile.taps.rows[slot >> (spread - 1)];
      const int tap = slot & (spread - 1);
      return tap == 1 && pair.weight == 0 ? row_move{} : move_of(tile, pair.first + tap, slot);
    };
    stage_rows<threads>(part, slots, spread == 0, job.input.pitch(), plan.input_pitch, thread, move_to);
  }

  /// The taps of column x. Columns beyond the tile repeat its last.
  [[nodiscard]] APERTURE_INLINE record taps_of(const tile_state& tile, int x) const {
    const int at = static_cast<int>(tile.place.x) + smaller(x, tile.place.width - 1);
    const int pixel = job.pixel_of(at);
    const record pair = tile.taps.columns[pixel - tile.pixels.x];
    return {(pair.first - pixel) * job.channels + at - (Staged ? tile.left : 0), pair.weight};
  }

  /// A thread has runs of `Run` columns, and the rest of its warp has those between.
  template <int Run, class Columns, bool OnGpu>
  APERTURE_INLINE void run_threads(const tile_state& tile, const byte_rows<index_t>& sink) const {
    const int folds = Style.reshapes ? plan.folds : 0;
    const auto band_of = [&](int thread) { return (thread << folds) / Style.block_x; };
    const auto first_column = [&](int thread) {
      const int lane = thread - band_of(thread) * (Style.block_x >> folds);
      return lane / warp_width * warp_width * columns + lane % warp_width * Run;
    };
    // It works out its columns while the input is on its way.
    thread_block<Columns, threads, OnGpu> block;
    block.each_thread([&](Columns& own, int thread) APERTURE_INLINE_LAMBDA {
      const int x = first_column(thread);
      own = {[&](int j) APERTURE_INLINE_LAMBDA { return taps_of(tile, x + j / Run * warp_width * Run + j % Run); },
             job.channels, job.input_width() - 1};
      finish_copies();
    });
    if constexpr (Staged) block.barrier();

    block.each_thread([&](const Columns& own, int thread) APERTURE_INLINE_LAMBDA {
      const int x = first_column(thread);
      const int rows_each = (divide_up(plan.height, Style.block_y) + (1 << folds) - 1) >> folds;
      const int y = band_of(thread) * rows_each;
      if (x >= tile.place.width || y >= tile.place.height) return;
      const auto rows = input_rows(tile);
      strided<out, index_t> target{sink.at<out>(x, y), sink.pitch};
      last_rows<in, out, columns> last;
      slide_down(
          tile, y, smaller(y + rows_each, tile.place.height),
          [&](int row, int slot) APERTURE_INLINE_LAMBDA {
            row_sum sums[columns];
            own(rows(row, slot), sums);
            last.push(sums);
          },
          [&](row_sum share) APERTURE_INLINE_LAMBDA {
            last.template store_between<Run>(share, target.next(), warp_width, tile.place.width - x);
          });
    });
  }

  /// The CPU is one thread that has every column of the tile.
  APERTURE_INLINE void run_on_cpu(const tile_state& tile) const {
    const int count = tile.place.width;
    const cpu_taps<in, out, columns> own([&](int x) { return taps_of(tile, x); }, job.channels, job.input_width() - 1,
                                         count);
    const auto start = [&](int row) { return job.input.row(smaller(row, job.down.from - 1), tile.place.frame); };
    strided<out, index_t> target{&job.output(tile.place.x, tile.place.y, tile.place.frame), job.output.pitch()};
    row_sum sums[2][columns];
    int later = 0;
    for (int j = 0; j < count; ++j) sums[later][j] = 0;
    slide_down(
        tile, 0, tile.place.height,
        [&](int row, int /*slot*/) APERTURE_INLINE_LAMBDA { own(start(row), start(row + 1), sums[later ^= 1]); },
        [&, count](row_sum share) APERTURE_INLINE_LAMBDA {
          const row_sum* upper = sums[later ^ 1];
          const row_sum* lower = sums[later];
          out* results = target.next();
          for (int j = 0; j < count; ++j) results[j] = arithmetic::down(upper[j], lower[j], share);
        });
  }

  /// Gives a function from a row of the input, and its slot, to where its taps count from.
  [[nodiscard]] APERTURE_INLINE auto input_rows(const tile_state& tile) const {
    if constexpr (Staged) {
      const auto skew = static_cast<unsigned>(misalignment(move_of(tile, 0, 0).from));
      return [&, skew](int row, int slot) APERTURE_INLINE_LAMBDA {
        const unsigned skipped = (skew + static_cast<unsigned>(row) * static_cast<unsigned>(job.input.pitch())) % 16;
        return reinterpret_cast<const in*>(tile.slots + (slot * plan.input_pitch + static_cast<int>(skipped)));
      };
    } else {
      return [&](int row, int /*slot*/) APERTURE_INLINE_LAMBDA { return job.input.row(row, tile.place.frame); };
    }
  }

  /// Calls `take(row, slot)` for each input row that rows [y, end_y) need, and `give(share)` for each of those as soon
  /// as its last is in. `share` is the weight of that last one.
  template <class Take, class Give>
  APERTURE_INLINE void slide_down(const tile_state& tile, int y, int end_y, const Take& take, const Give& give) const {
    record pair = tile.taps.rows[y];
    APERTURE_UNROLL_BY(1)
    for (int row = pair.first;; row = larger(row + 1, pair.first)) {
      take(row, row + (plan.slots_per_row == 0 ? -tile.top : plan.slots_per_row * y - pair.first));
      APERTURE_UNROLL_BY(1)
      while (pair.first + (pair.weight != 0 ? 1 : 0) == row) {
        give(static_cast<row_sum>(pair.weight != 0 ? pair.weight : arithmetic::one));
        if (++y == end_y) return;
        pair = tile.taps.rows[y];
      }
    }
  }
};

}  // namespace aperture::detail
