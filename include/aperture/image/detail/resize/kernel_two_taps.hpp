// Nearest and linear resizing.
//
// A thread owns a few columns of a tile, keeps their taps in registers, and slides down them. It interpolates along an
// input row once, however many output rows use it. So an enlarged pixel costs little more than its one step down the
// column, and doubling needs no kernel of its own.
#pragma once

#include "aperture/image/detail/resize/column_taps.hpp"
#include "aperture/image/detail/resize/plan.hpp"
#include "aperture/image/detail/row_transfers.hpp"

namespace aperture::detail {

/// What the GPU's kernel and the CPU's share: a tile's taps, and the walk down its rows.
template <bool Staged, class Job, class Taps>
struct two_tap_tiles {
  using arithmetic = linear_arithmetic<typename Job::in, typename Job::out>;
  using record = typename pair_rule<arithmetic>::record;

  struct tile_state {
    output_tile place;
    tile_pixels pixels;
    tile_taps<record> taps;
    int left;  // the first channel and row of the input that it needs
    int top;
    std::byte* slots;
  };

  Job job;
  two_tap_plan plan;
  tile_grid grid;
  Taps taps;

  template <int Threads, class Block>
  APERTURE_INLINE tile_state find_tile(Block block, block_id id, std::byte* shared) const {
    const output_tile place = grid[id];
    const tile_pixels pixels = job.pixels_of(place);
    const auto own = taps.template of_tile<Threads>(block, pixels, shared);
    return {place, pixels, own, own.columns[0].first * job.channels, own.rows[0].first, shared + plan.input_start};
  }

  /// The taps of column x. Columns beyond the tile repeat its last.
  [[nodiscard]] APERTURE_INLINE record taps_of(const tile_state& tile, int x) const {
    const int at = static_cast<int>(tile.place.x) + smaller(x, tile.place.width - 1);
    const int pixel = job.pixel_of(at);
    const record pair = tile.taps.columns[pixel - tile.pixels.x];
    return {(pair.first - pixel) * job.channels + at - (Staged ? tile.left : 0), pair.weight};
  }

  /// Calls `take(row, slot)` for each input row that output rows [y, end_y) need, and `give(weight)` for each output
  /// row as soon as its lower input row has been taken. `weight` is that row's.
  template <class Take, class Give>
  APERTURE_INLINE void slide_down(const tile_state& tile, int y, int end_y, const Take& take, const Give& give) const {
    record pair = tile.taps.rows[y];
    APERTURE_UNROLL_BY(1)
    for (int row = pair.first;; row = larger(row + 1, pair.first)) {
      take(row, row + (plan.slots_per_row == 0 ? -tile.top : plan.slots_per_row * y - pair.first));
      APERTURE_UNROLL_BY(1)
      while (pair.first + (pair.weight != 0 ? 1 : 0) == row) {
        give(pair.weight != 0 ? pair.weight : arithmetic::one);
        if (++y == end_y) return;
        pair = tile.taps.rows[y];
      }
    }
  }
};

template <tile_style Style, bool Staged, class Job, class Taps>
struct two_tap_program : two_tap_tiles<Staged, Job, Taps> {
  using tiles = two_tap_tiles<Staged, Job, Taps>;
  using tiles::job, tiles::plan;
  static constexpr int threads = Style.threads();
  static constexpr int resident_blocks = Style.resident_blocks;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    // Work out the tile's taps, and start to copy its input to shared memory.
    const thread_block<threads, VectorBytes == 0> block;
    const tile_state tile = this->template find_tile<threads>(block, id, shared);
    if constexpr (Staged) {
      for (const int thread : block) stage(tile, thread);
    }

    // Interpolate. If the output's rows cannot take a thread's vector stores, the results go to shared memory.
    const byte_rows<index_t> output = rows_of(tile.place, job.output);
    const byte_rows<int> held{shared + plan.output_start, plan.output_pitch};
    const bool direct = plan.output_pitch == 0;
    const byte_rows<index_t> sink = direct ? output : byte_rows<index_t>{held.corner, held.pitch};
    if (plan.side_by_side) {
      interpolate<columns, std::conditional_t<packs, packed_taps<columns>, separate>>(block, tile, sink);
    } else {
      interpolate<interleaved_columns(columns, sizeof(out)), separate>(block, tile, sink);
    }
    if (direct) return;

    block.barrier();  // The copy divides the tile among the threads in another way.
    for (const int thread : block) store_tile<threads, out>(held, output, tile.place.width, tile.place.height, thread);
  }

 private:
  using in = typename Job::in;
  using out = typename Job::out;
  using record = typename tiles::record;
  using tile_state = typename tiles::tile_state;
  using row_sum = typename tiles::arithmetic::template row_sum<true>;
  static constexpr int columns = Style.columns;
  static constexpr int in_bytes = sizeof(in);
  static constexpr bool packs = Staged && sizeof(in) == 1 && sizeof(out) == 1 && columns % 4 == 0;
  using separate = separate_taps<in, out, columns, Staged>;
  static constexpr int warp_width = Style.block_x % 32 == 0 ? 32 : Style.block_x;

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
    const auto move_to = [&](int slot) {
      if (spread == 0) return move_of(tile, tile.top + slot, slot);
      const record pair = tile.taps.rows[slot >> (spread - 1)];
      const int tap = slot & (spread - 1);
      return tap == 1 && pair.weight == 0 ? row_move{} : move_of(tile, pair.first + tap, slot);
    };
    stage_rows<threads>(part, slots, spread == 0, job.input.pitch(), plan.input_pitch, thread, move_to);
  }

  /// A thread has groups of `Group` adjacent columns, and the rest of its warp has those between.
  template <int Group, class Columns, class Block>
  APERTURE_INLINE void interpolate(Block block, const tile_state& tile, const byte_rows<index_t>& sink) const {
    const int folds = Style.reshapes ? plan.folds : 0;
    const auto band_of = [&](int thread) { return (thread << folds) / Style.block_x; };
    const auto first_column = [&](int thread) {
      const int lane = thread - band_of(thread) * (Style.block_x >> folds);
      return lane / warp_width * warp_width * columns + lane % warp_width * Group;
    };
    // Each thread puts its columns' taps in registers, while the asynchronous copies are in flight.
    typename Block::template registers<Columns> own;
    for (const int thread : block) {
      const int x = first_column(thread);
      const auto taps_at = [&](int j) { return this->taps_of(tile, x + j / Group * warp_width * Group + j % Group); };
      own[thread] = {taps_at, job.channels, job.input_width() - 1};
      finish_copies();
    }
    if constexpr (Staged) block.barrier();  // A thread has waited only for its own copies, but reads others'.

    // It then slides down its band of rows.
    for (const int thread : block) {
      const int x = first_column(thread);
      const int rows_each = (divide_up(plan.height, Style.block_y) + (1 << folds) - 1) >> folds;
      const int y = band_of(thread) * rows_each;
      if (x >= tile.place.width || y >= tile.place.height) continue;
      const auto rows = input_rows(tile);
      strided<out, index_t> target{sink.at<out>(x, y), sink.pitch};
      last_rows<in, out, columns> last;
      const auto take_input_row = [&](int row, int slot) {
        row_sum sums[columns];
        own[thread](rows(row, slot), sums);
        last.push(sums);
      };
      this->slide_down(tile, y, smaller(y + rows_each, tile.place.height), take_input_row, [&](auto share) {
        last.template store_between<Group>(static_cast<row_sum>(share), target.next(), warp_width,
                                           tile.place.width - x);
      });
    }
  }

  /// A function from an input row and its slot in shared memory to the address from which its taps are indexed.
  [[nodiscard]] APERTURE_INLINE auto input_rows(const tile_state& tile) const {
    if constexpr (Staged) {
      const auto skew = static_cast<unsigned>(misalignment(move_of(tile, 0, 0).from));
      return [&, skew](int row, int slot) {
        const unsigned skipped = (skew + static_cast<unsigned>(row) * static_cast<unsigned>(job.input.pitch())) % 16;
        return reinterpret_cast<const in*>(tile.slots + (slot * plan.input_pitch + static_cast<int>(skipped)));
      };
    } else {
      return [&](int row, int /*slot*/) { return job.input.row(row, tile.place.frame); };
    }
  }
};

}  // namespace aperture::detail
