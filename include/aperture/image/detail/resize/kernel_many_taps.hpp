// The kernel for cubic, Lanczos, area and antialiased resizing: a separable filter, fused through shared memory.
//
// A tile is done in bands of eight rows. The vertical pass comes first, because adjacent channels share their weights
// there and arrive in vector loads; a large reduction does nearly all its work in it. In the horizontal pass a thread
// makes one output column, and uses each weight for all eight rows.
#pragma once

#include "aperture/image/detail/resize/plan.hpp"

namespace aperture::detail {

/// What the GPU's kernel and the CPU's share: a tile's taps, its band of sums, and the horizontal pass.
template <tile_style Style, class Job, class Taps>
struct many_tap_tiles {
  using in = typename Job::in;
  using sum = working_type<in, typename Job::out>;
  using window = tap_window<sum>;
  static constexpr int threads = Style.threads();
  static constexpr int resident_blocks = Style.resident_blocks;

  struct tile_state {
    output_tile place;
    tile_taps<window> taps;
    int left;  // the channels of the input that it needs
    int span;
    sum* band;
  };

  Job job;
  many_tap_plan plan;
  tile_grid grid;
  bool aligned;  // whether a group of the input is one load
  Taps taps;

  template <class Block>
  APERTURE_INLINE tile_state find_tile(Block block, block_id id, std::byte* shared) const {
    const output_tile place = grid[id];
    const tile_pixels pixels = job.pixels_of(place);
    const auto own = taps.template of_tile<threads>(block, pixels, shared);
    const window& last = own.columns[pixels.width - 1];
    const int left = own.columns[0].first * job.channels & -(Style.gpu ? Style.columns : 1);
    return {place, own, left, (last.first + last.count) * job.channels - left,
            reinterpret_cast<sum*>(shared + plan.band_start)};
  }

  /// Neighbouring columns lie in neighbouring banks of shared memory. A CPU's vector holds the rows of one column.
  [[nodiscard]] APERTURE_INLINE sum& band_at(const tile_state& tile, int x, int row) const {
    constexpr int pitch = band_width(Style);
    return tile.band[Style.gpu ? row * pitch + x : x * band_rows + row];
  }

  /// One output column of the band. Rows beyond the tile are summed too, but never stored.
  template <class Lanes>
  APERTURE_INLINE void sum_across(const tile_state& tile, int x, sum* results) const {
    const int pixel = job.pixel_of(x);
    const window& across = tile.taps.columns[pixel];
    int at = (across.first - pixel) * job.channels + x - tile.left;
    constexpr int parts = band_rows / lane_count<Lanes>;
    Lanes sums[parts]{};
    APERTURE_UNROLL_BY(2)
    for (int k = 0; k < across.count; ++k, at += job.channels) {
      const sum weight = across.weights()[k];
      if (!std::integral<in> && weight == 0) continue;
      APERTURE_UNROLL
      for (int part = 0; part < parts; ++part) {
        const auto values = load_lanes<Lanes>(&band_at(tile, at, part * lane_count<Lanes>));
        sums[part] = fused_multiply_add(Lanes(weight), values, sums[part]);
      }
    }
    APERTURE_UNROLL
    for (int part = 0; part < parts; ++part) store_lanes(results + part * lane_count<Lanes>, sums[part]);
  }
};

template <tile_style Style, class Job, class Taps>
struct many_tap_program : many_tap_tiles<Style, Job, Taps> {
  using tiles = many_tap_tiles<Style, Job, Taps>;
  using tiles::job, tiles::aligned, tiles::threads;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    const thread_block<threads, VectorBytes == 0> block;
    const tile_state tile = this->find_tile(block, id, shared);
    APERTURE_UNROLL_BY(1)
    for (int top = 0; top < tile.place.height; top += band_rows) {
      // The vertical pass, from the input to the band.
      const int rows = smaller(band_rows, tile.place.height - top);
      for (const int thread : block) {
        distribute<threads>(divide_up(tile.span, group), rows, thread, [&](int column, int row) {
          sum sums[group]{};
          sum_group(tile, tile.taps.rows[top + row], tile.left + column * group, sums);
          register_row<sum, group>::of(sums).store_to(&this->band_at(tile, column * group, row));
        });
      }
      block.barrier();  // An output column reads the sums of several threads.

      // The horizontal pass, from the band to the output.
      for (const int thread : block) {
        APERTURE_UNROLL_BY(1)
        for (int x = thread; x < tile.place.width; x += threads) finish_column(tile, x, top, rows);
      }
      block.barrier();  // The next band overwrites those sums.
    }
  }

 private:
  using in = typename Job::in;
  using out = typename Job::out;
  using sum = typename tiles::sum;
  using window = tap_window<sum>;
  using tile_state = typename tiles::tile_state;
  /// The channels that a thread sums down at once.
  static constexpr int group = Style.columns;

  APERTURE_INLINE void finish_column(const tile_state& tile, int x, int top, int rows) const {
    sum sums[band_rows];
    this->template sum_across<sum>(tile, x, sums);
    const byte_rows<index_t> output = rows_of(tile.place, job.output);
    strided<out, index_t> target{output.at<out>(x, top), output.pitch};
    APERTURE_UNROLL
    for (int row = 0; row < band_rows; ++row) {
      out* place = target.next();
      if (row < rows) *place = saturate_cast<out>(sums[row]);
    }
  }

  APERTURE_INLINE void sum_group(const tile_state& tile, const window& down, int x, sum (&sums)[group]) const {
    if constexpr (Job::addressable && unaligned_row<in, group>::possible) {
      constexpr int margin = unaligned_row<in, group>::overreach;
      const strided<const in, index_t> rows{job.input.row(down.first, tile.place.frame) + x, job.input.pitch()};
      if (aligned && x + group <= job.input_width()) return sum_wide_loads<true>(rows, down, sums);
      if (x >= margin && x + group + margin <= job.input_width()) return sum_wide_loads<false>(rows, down, sums);
    }
    const int in_row = job.input_width() - x;  // Channels beyond its end are 0.
    APERTURE_UNROLL_BY(1)
    for (int k = 0; k < down.count; ++k) {
      const auto values = job.input.row(down.first + k, tile.place.frame);
      const sum weight = down.weights()[k];
      APERTURE_UNROLL
      for (int j = 0; j < group; ++j)
        sums[j] = add_weighted<std::integral<in>>(sums[j], weight, to_real<sum>(j < in_row ? values[x + j] : in{}));
    }
  }

  /// A thread issues a batch of loads before it uses the first, so that their latencies overlap.
  template <bool Aligned>
  APERTURE_INLINE static void sum_wide_loads(strided<const in, index_t> rows, const window& down, sum (&sums)[group]) {
    constexpr bool tiny_bytes = sizeof(in) == 1 && std::same_as<sum, float>;
    const sum* weights = down.weights();
    APERTURE_UNROLL_BY(1)
    for (int left = down.count; left > 0; left -= Style.batch, weights += Style.batch) {
      std::conditional_t<Aligned, register_row<in, group>, unaligned_row<in, group>> loaded[Style.batch];
      APERTURE_UNROLL
      for (int i = 0; i < Style.batch; ++i) {
        const in* first = rows.next();
        if (i > 0 && i >= left) continue;
        if constexpr (Aligned) {
          loaded[i].load_from(first);
        } else {
          loaded[i].load(first, false);
        }
      }
      asm volatile("" : : : "memory");  // or the compiler moves each load down to its use
      APERTURE_UNROLL
      for (int i = 0; i < Style.batch; ++i) {
        if (i > 0 && i >= left) break;
        const sum weight = weights[i];
        if (!std::integral<in> && weight == 0) continue;
        register_row<in, group> values;
        if constexpr (Aligned) {
          values = loaded[i];
        } else {
          values = loaded[i].units();
        }
        APERTURE_UNROLL
        for (int j = 0; j < group; ++j) {
          if constexpr (tiny_bytes) {
            sums[j] = add_weighted_byte(sums[j], weight * 0x1p120F, values.word_at(j), j % 4);
          } else {
            sums[j] = fused_multiply_add(weight, to_real<sum>(values[j]), sums[j]);
          }
        }
      }
    }
    if constexpr (tiny_bytes) {
      APERTURE_UNROLL
      for (int j = 0; j < group; ++j) sums[j] *= 0x1p29F;  // Powers of 2 change no rounding.
    }
  }
};

}  // namespace aperture::detail
