// Nearest and linear resizing.
//
// A thread owns a few columns of a tile, keeps their taps in registers, and slides down them. It interpolates along an
// input row once, however many output rows use it. So an enlarged pixel costs little more than its one step down the
// column, and doubling needs no kernel of its own.
#pragma once

#include "aperture/image/detail/resize/job.hpp"
#include "aperture/image/detail/resize/linear_arithmetic.hpp"
#include "aperture/image/detail/resize/row_gather.hpp"
#include "aperture/image/detail/stage_rows.hpp"
#include "aperture/image/detail/write_out.hpp"

namespace aperture::detail {

/// A tile's size in channels and rows, and what it keeps in shared memory after its taps.
struct two_tap_plan {
  int width;
  int height;
  /// 0 where a tile stages every input row in its span. Where most go unused, each output row has this many slots.
  int slots_per_row = 0;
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

    if constexpr (Staged) {
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA { stage(tile, thread); });
      block.barrier();
    }

    // A thread stores its columns whole. Where the output cannot take them so, they go to shared memory first.
    const byte_rows<index_t> output = place.rows_in(job.output);
    const byte_rows<int> held{shared + plan.output_start, plan.output_pitch};
    const bool direct = plan.output_pitch == 0;
    block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
      run_thread(tile, direct ? output : byte_rows<index_t>{held.corner, held.pitch}, thread);
    });
    if constexpr (Style.gpu) {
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
  using weight = typename arithmetic::template lane_weight<Style.gpu>;
  using row_sum = typename arithmetic::template row_sum<Style.gpu>;
  static constexpr int columns = Style.columns;
  static constexpr int in_bytes = sizeof(in);

  struct tile_state {
    output_tile place;
    tile_pixels pixels;
    tile_taps<record> taps;
    int left;  // the first channel and row of the input that it needs
    int top;
    std::byte* slots;
  };

  /// Where each of a thread's columns finds its first tap, from the tile's `left`, and the share of its second.
  struct column_taps {
    int offset[columns];
    weight share[columns];
  };

  /// A thread's columns. On a GPU that is a constant, so that they stay in registers.
  APERTURE_INLINE static int count_of(const tile_state& tile) { return Style.gpu ? columns : tile.place.width; }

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
    stage_rows<threads>(part, slots, thread, [&](int slot) APERTURE_INLINE_LAMBDA {
      if (spread == 0) return move_of(tile, tile.top + slot, slot);
      const record pair = tile.taps.rows[slot >> (spread - 1)];
      const int tap = slot & (spread - 1);
      return tap == 1 && pair.weight == 0 ? row_move{} : move_of(tile, pair.first + tap, slot);
    });
  }

  APERTURE_INLINE void run_thread(const tile_state& tile, const byte_rows<index_t>& sink, int thread) const {
    const int x = thread % Style.block_x * columns;
    const int rows_each = divide_up(plan.height, Style.block_y);
    const int first_y = Style.block_y == 1 ? 0 : thread / Style.block_x * rows_each;
    const int end_y = smaller(first_y + rows_each, tile.place.height);
    if (x >= tile.place.width || first_y >= end_y) return;

    column_taps own;
    find_columns(tile, x, own);
    const strided<out, index_t> target{sink.at<out>(x, first_y), sink.pitch};
    if constexpr (Style.gpu) {
      slide_down(tile, own, first_y, end_y, target,
                 [&](int row, int slot, auto& first, auto& second)
                     APERTURE_INLINE_LAMBDA { fetch(tile, own, row, slot, first, second); });
    } else {
      const row_gather<in, columns> gather(own.offset, tile.place.width, job.channels, job.input_width() - tile.left);
      slide_down(tile, own, first_y, end_y, target,
                 [&](int row, int /*slot*/, auto& first, auto& second) APERTURE_INLINE_LAMBDA {
                   const auto start = [&](int y) {
                     return job.input.row(smaller(y, job.down.from - 1), tile.place.frame) + tile.left;
                   };
                   gather(start(row), start(row + 1), first, second);
                 });
    }
  }

  /// A GPU thread's columns beyond the tile repeat its last.
  APERTURE_INLINE void find_columns(const tile_state& tile, int x, column_taps& own) const {
    APERTURE_UNROLL
    for (int j = 0; j < count_of(tile); ++j) {
      const int at = static_cast<int>(tile.place.x) + smaller(x + j, tile.place.width - 1);
      const int pixel = job.pixel_of(at);
      const record pair = tile.taps.columns[pixel - tile.pixels.x];
      own.offset[j] = (pair.first - pixel) * job.channels + at - tile.left;
      own.share[j] = static_cast<weight>(pair.weight);
    }
  }

  /// `upper` and `lower` are the last two input rows, interpolated at the thread's columns.
  template <class Fetch>
  APERTURE_INLINE void slide_down(const tile_state& tile, const column_taps& own, int y, int end_y,
                                  strided<out, index_t> target, const Fetch& fetch_row) const {
    const int count = count_of(tile);
    row_sum upper[columns];
    row_sum lower[columns];
    APERTURE_UNROLL
    for (int j = 0; j < count; ++j) lower[j] = 0;
    record pair = tile.taps.rows[y];
    APERTURE_UNROLL_BY(1)
    for (int row = pair.first;; row = larger(row + 1, pair.first)) {
      in first[columns];
      in second[columns];
      fetch_row(row, plan.slots_per_row == 0 ? row - tile.top : plan.slots_per_row * y + row - pair.first, first,
                second);
      APERTURE_UNROLL
      for (int j = 0; j < count; ++j) {
        upper[j] = lower[j];
        lower[j] = arithmetic::across(first[j], second[j], own.share[j]);
      }

      // Each output row leaves as soon as its last input row is in. One with a single tap takes all of that.
      APERTURE_UNROLL_BY(1)
      while (pair.first + (pair.weight != 0 ? 1 : 0) == row) {
        store_row(upper, lower, static_cast<weight>(pair.weight != 0 ? pair.weight : arithmetic::one), count,
                  target.next());
        if (++y == end_y) return;
        pair = tile.taps.rows[y];
      }
    }
  }

  APERTURE_INLINE void fetch(const tile_state& tile, const column_taps& own, int row, [[maybe_unused]] int slot,
                             in (&first)[columns], in (&second)[columns]) const {
    if constexpr (Staged) {
      // A slot has room after its row, so a second tap can be read even where its weight is 0.
      const auto* start = reinterpret_cast<const in*>(move_of(tile, row, slot).to);
      APERTURE_UNROLL
      for (int j = 0; j < columns; ++j) {
        first[j] = start[own.offset[j]];
        second[j] = (start + job.channels)[own.offset[j]];
      }
    } else {
      const auto start = job.input.row(row, tile.place.frame);
      APERTURE_UNROLL
      for (int j = 0; j < columns; ++j) {
        first[j] = start[tile.left + own.offset[j]];
        second[j] = start[smaller(tile.left + own.offset[j] + job.channels, job.input_width() - 1)];
      }
    }
  }

  APERTURE_INLINE static void store_row(const row_sum (&upper)[columns], const row_sum (&lower)[columns], weight share,
                                        [[maybe_unused]] int count, out* target) {
    if constexpr (!Style.gpu) {
      for (int j = 0; j < count; ++j) target[j] = arithmetic::down(upper[j], lower[j], share);
    } else if constexpr (sizeof(in) == 1 && sizeof(out) == 1 && columns % 4 == 0) {
      register_row<out, columns> results;
      APERTURE_UNROLL
      for (int j = 0; j < columns; j += 4)
        results.word_at(j) = arithmetic::four_bytes_down(upper + j, lower + j, share);
      results.store_to(target);
    } else {
      out results[columns];
      APERTURE_UNROLL
      for (int j = 0; j < columns; ++j) results[j] = arithmetic::down(upper[j], lower[j], share);
      register_row<out, columns>::of(results).store_to(target);
    }
  }
};

}  // namespace aperture::detail
