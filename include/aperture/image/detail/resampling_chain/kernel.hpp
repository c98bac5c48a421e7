// Resampling with pixel ops at both ends. A thread makes whole pixels, since an op may mix their channels, and each
// frame may have a geometry of its own. The arithmetic is that of `resize` and `warp`, step for step.
#pragma once

#include "aperture/image/detail/box.hpp"
#include "aperture/image/detail/resampling_chain/ends.hpp"
#include "aperture/image/detail/resampling_chain/placement.hpp"
#include "aperture/image/detail/resize/linear_arithmetic.hpp"
#include "aperture/image/detail/resize/tap_tables.hpp"

namespace aperture::detail {

/// A warp takes a row of a tile, and a block a band of rows at a time.
struct resampling_block {
  static constexpr int columns = 32;
  static constexpr int band_height = 8;
  static constexpr int rows = 4 * band_height;
  static constexpr int threads = columns * band_height;
  static constexpr int resident_blocks = 4;

  /// Calls `visit(x, y)` for a thread's pixels.
  template <class Visit>
  APERTURE_INLINE static void each_pixel(const output_tile& tile, int thread, const Visit& visit) {
    if (thread % columns >= tile.width) return;
    APERTURE_UNROLL_BY(1)
    for (int y = thread / columns; y < tile.height; y += band_height) visit(thread % columns, y);
  }
};

/// For a `Value` that needs no table: `value(x, y, frame)` is a pixel of the output.
template <class Value, class Sink>
struct sampling_program : resampling_block {
  Value value;
  Sink sink;
  tile_grid grid;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* /*shared*/) const {
    const output_tile tile = grid[id];
    for (const int thread : thread_block<threads, VectorBytes == 0>{}) {
      each_pixel(tile, thread, [&](int x, int y) APERTURE_INLINE_LAMBDA {
        sink(tile.x + x, tile.y + y, tile.frame,
             saturate_cast<typename Sink::value_type>(value(tile.x + x, tile.y + y, tile.frame)));
      });
    }
  }
};

/// What a block's threads share. The records of the taps follow it.
template <class Rule>
struct alignas(16) placed_tile {
  resize_rules<Rule> rules;
  small_box source;
  tile_pixels part;  // of the resized box, which the tile shows
  int left;          // where that lies in the tile
  int top;

  [[nodiscard]] APERTURE_INLINE bool shows(int x, int y) const {
    return x >= left && x - left < part.width && y >= top && y - top < part.height;
  }
};

/// `Rule` is a `pair_rule` or a `window_rule`.
template <class Rule, class Source, class Sink>
struct crop_program : resampling_block {
  using in = typename Source::value_type;
  using out = typename Sink::value_type;
  using sum = working_type<in, out>;
  using placed = placed_tile<Rule>;
  static constexpr int channels = channel_count<in>;
  static constexpr bool has_windows = std::same_as<Rule, window_rule<sum>>;
  /// The input columns whose vertical sums are in shared memory at once.
  static constexpr int chunk = 128;
  static constexpr int band_bytes = has_windows ? band_height * channels * chunk * int{sizeof(sum)} : 0;
  static constexpr int records_start = band_bytes + int{sizeof(placed)};

  Source source;
  Sink sink;
  placement boxes;
  out border;
  tile_grid grid;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    const thread_block<threads, VectorBytes == 0> block;
    const output_tile tile = grid[id];

    // Place the frame's box on the tile.
    auto& own = *reinterpret_cast<placed*>(shared + band_bytes);
    for (const int thread : block) {
      if (thread == 0) own = place(tile);
    }
    block.barrier();  // Every thread needs the geometry.

    // Work out the taps of the tile's columns and rows.
    const auto taps = computed_taps<Rule>{own.rules}.template of_tile<threads>(block, own.part, shared + records_start);
    const index_t frame = boxes.shares_input ? 0 : tile.frame;
    const auto pixel_at = [this, frame, corner = own.source](int x, int y)
                              APERTURE_INLINE_LAMBDA { return source(corner.x + x, corner.y + y, frame); };

    if constexpr (has_windows) {
      APERTURE_UNROLL_BY(1)
      for (int top = 0; top < tile.height; top += band_height)
        filter_band(block, tile, own, taps, top, pixel_at, reinterpret_cast<sum*>(shared));
    } else {
      for (const int thread : block) {
        each_pixel(tile, thread, [&](int x, int y) APERTURE_INLINE_LAMBDA {
          sink(tile.x + x, tile.y + y, tile.frame,
               own.shows(x, y) ? interpolate(taps.columns[x - own.left], taps.rows[y - own.top], pixel_at) : border);
        });
      }
    }
  }

 private:
  using record = typename Rule::record;

  [[nodiscard]] APERTURE_CALLED_ON_CPU placed place(const output_tile& tile) const {
    const small_box from = boxes.source_of(tile.frame);
    const small_box to = boxes.target_of(from);
    const small_box part =
        small_box::of({tile.x - to.x, tile.y - to.y, tile.width, tile.height}, {to.width, to.height});
    const bool empty = part.width == 0 || part.height == 0;
    return {{Rule{boxes.axis(larger(from.width, 1), larger(to.width, 1))},
             Rule{boxes.axis(larger(from.height, 1), larger(to.height, 1))}},
            from,
            empty ? tile_pixels{} : tile_pixels{part.x, part.y, part.width, part.height},
            to.x + part.x - static_cast<int>(tile.x),
            to.y + part.y - static_cast<int>(tile.y)};
  }

  /// Across two rows, and then down.
  template <class PixelAt>
  APERTURE_INLINE static out interpolate(const record across, const record down, const PixelAt& pixel_at) {
    using arithmetic = linear_arithmetic<channel_of<in>, channel_of<out>>;
    using row_sum = typename arithmetic::template row_sum<true>;
    const int right = across.first + (across.weight != 0 ? 1 : 0);
    const int below = down.first + (down.weight != 0 ? 1 : 0);
    const in corners[4] = {pixel_at(across.first, down.first), pixel_at(right, down.first),
                           pixel_at(across.first, below), pixel_at(right, below)};
    const auto share = static_cast<row_sum>(across.weight);
    out result;
    APERTURE_UNROLL
    for (int c = 0; c < channels; ++c) {
      channel_at(result, c) =
          arithmetic::down(arithmetic::across(channel_at(corners[0], c), channel_at(corners[1], c), share),
                           arithmetic::across(channel_at(corners[2], c), channel_at(corners[3], c), share),
                           static_cast<row_sum>(down.weight != 0 ? down.weight : arithmetic::one));
    }
    return result;
  }

  /// Down the columns, and then across. A box may be of any width, so its columns come in chunks, and each thread keeps
  /// the sums of one output pixel from chunk to chunk.
  template <class Block, class PixelAt>
  APERTURE_INLINE void filter_band(Block block, const output_tile& tile, const placed& own,
                                   const tile_taps<record>& taps, int top, const PixelAt& pixel_at, sum* band) const {
    constexpr bool finite = std::integral<channel_of<in>>;
    using sums = with_channel<in, sum>;
    typename Block::template registers<sums> totals{};
    const int first_row = larger(top, own.top);
    const int band_rows = smaller(top + band_height, own.top + own.part.height) - first_row;
    const bool shown = band_rows > 0 && own.part.width > 0;
    const int end = shown ? taps.columns[own.part.width - 1].first + taps.columns[own.part.width - 1].count : 0;
    APERTURE_UNROLL_BY(1)
    for (int start = shown ? taps.columns[0].first : 0; start < end; start += chunk) {
      const int count = smaller(int{chunk}, end - start);
      for (const int thread : block) {
        distribute<threads>(count, band_rows, thread, [&](int column, int row) APERTURE_INLINE_LAMBDA {
          const record& down = taps.rows[first_row + row - own.top];
          sum part[channels]{};
          APERTURE_UNROLL_BY(2)
          for (int k = 0; k < down.count; ++k) {
            const in value = pixel_at(start + column, down.first + k);
            APERTURE_UNROLL
            for (int c = 0; c < channels; ++c)
              part[c] = add_weighted<finite>(part[c], down.weights()[k], to_real<sum>(channel_at(value, c)));
          }
          APERTURE_UNROLL
          for (int c = 0; c < channels; ++c) band[(row * channels + c) * chunk + column] = part[c];
        });
      }
      block.barrier();  // An output pixel reads the sums of several threads.

      for (const int thread : block) {
        const int y = top + thread / columns;
        if (!own.shows(thread % columns, y)) continue;
        const record& across = taps.columns[thread % columns - own.left];
        const sum* row = band + (y - first_row) * channels * chunk;
        const int last = smaller(across.first + across.count, start + count);
        APERTURE_UNROLL_BY(2)
        for (int x = larger(across.first, start); x < last; ++x) {
          APERTURE_UNROLL
          for (int c = 0; c < channels; ++c) {
            sum& total = channel_at(totals[thread], c);
            total = add_weighted<finite>(total, across.weights()[x - across.first], row[c * chunk + x - start]);
          }
        }
      }
      block.barrier();  // The next chunk overwrites those sums.
    }

    for (const int thread : block) {
      const int x = thread % columns;
      const int y = top + thread / columns;
      if (x < tile.width && y < tile.height)
        sink(tile.x + x, tile.y + y, tile.frame, own.shows(x, y) ? saturate_cast<out>(totals[thread]) : border);
    }
  }
};

}  // namespace aperture::detail
