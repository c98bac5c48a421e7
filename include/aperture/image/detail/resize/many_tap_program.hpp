// Cubic, Lanczos, area and antialiased resizing.
//
// A tile is done in bands of eight rows. Each goes down the columns first, where neighbouring channels share their
// weights and arrive in wide loads; a large reduction does nearly all of its work there. Those sums wait in shared
// memory. Then a thread goes along them for one output column, and uses each weight for all eight rows.
#pragma once

#include "aperture/image/detail/resize/job.hpp"

namespace aperture::detail {

inline constexpr int band_rows = 8;

/// Up to this many taps on an axis, a tile fits and a sum in `float` stays within half a level of 16 bits.
inline constexpr int most_tiled_taps = 128;

/// The input channels in a band: what the tuning asks for, if a GPU can hold that, and at least those of one output
/// pixel.
APERTURE_HOST_DEVICE constexpr int band_width(const tile_style& style) {
  const int asked = smaller(style.pixels * style.threads() / band_rows, style.gpu ? 1024 : 2048);
  return round_up(larger(asked, 4 * (most_tiled_taps + 2) + 16), 16);
}

/// A tile's size in channels and rows, and the band of sums that follows its taps in shared memory.
struct many_tap_plan {
  int width;
  int height;
  int band_start = 0;
  int shared_bytes = 0;
};

template <tile_style Style, class Job, class Taps>
struct many_tap_program {
  static constexpr int threads = Style.threads();
  static constexpr int resident_blocks = Style.resident_blocks;

  Job job;
  many_tap_plan plan;
  tile_grid grid;
  bool aligned;  // whether a group of the input is one load
  Taps taps;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    thread_block<char, threads, VectorBytes == 0> block;
    const output_tile place = grid[id];
    const tile_pixels pixels = job.pixels_of(place);
    const auto tables = taps.template of_tile<threads>(block, pixels, shared);
    const window& last = tables.columns[pixels.width - 1];
    const int left = tables.columns[0].first * job.channels & -(Style.gpu ? group : 1);
    const tile_state tile{place, tables, left, (last.first + last.count) * job.channels - left,
                          reinterpret_cast<sum*>(shared + plan.band_start)};

    APERTURE_UNROLL_BY(1)
    for (int top = 0; top < place.height; top += band_rows) {
      const int rows = smaller(band_rows, place.height - top);
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
        // The CPU fills every row, because stale bytes can be subnormal numbers, which it is slow to multiply.
        share_out<threads>(divide_up(tile.span, group), Style.gpu ? rows : band_rows, thread,
                           [&](int column, int row) APERTURE_INLINE_LAMBDA {
                             sum_down(tile, tables.rows[top + smaller(row, rows - 1)], column * group, row);
                           });
      });
      block.barrier();
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
        APERTURE_UNROLL_BY(1)
        for (int x = thread * columns_at_once; x < place.width; x += threads * columns_at_once) {
          const int count = Style.gpu ? 1 : smaller(columns_at_once, place.width - x);
          finish_columns<lanes_of<sum, Style.gpu ? 0 : VectorBytes>>(tile, x, count, top, rows);
        }
      });
      block.barrier();
    }
  }

 private:
  using in = typename Job::in;
  using out = typename Job::out;
  using sum = working_type<in, out>;
  using window = tap_window<sum>;
  /// The channels that a thread sums down at once.
  static constexpr int group = Style.columns;
  static constexpr int columns_at_once = Style.gpu ? 1 : 256;
  static constexpr int band_pitch = band_width(Style);

  struct tile_state {
    output_tile place;
    tile_taps<window> taps;
    int left;  // the channels of the input that it needs
    int span;
    sum* band;
  };

  /// A warp wants neighbouring columns side by side. A CPU's vector holds the eight rows of one column.
  [[nodiscard]] APERTURE_INLINE sum& band_at(const tile_state& tile, int x, int row) const {
    return tile.band[Style.gpu ? row * band_pitch + x : x * band_rows + row];
  }

  APERTURE_INLINE void sum_down(const tile_state& tile, const window& down, int x, int row) const {
    const int count = Style.gpu ? group : smaller(group, tile.span - x);
    sum sums[group];
    APERTURE_UNROLL
    for (int j = 0; j < count; ++j) sums[j] = 0;
    if constexpr (Style.gpu) {
      sum_group(tile, down, tile.left + x, sums);
      register_row<sum, group>::of(sums).store_to(&band_at(tile, x, row));
    } else {
      for (int k = 0; k < down.count; ++k) {
        const in* values = job.input.row(down.first + k, tile.place.frame) + tile.left + x;
        const sum weight = down.weights()[k];
        for (int j = 0; j < count && weight != 0; ++j)
          sums[j] = fused_multiply_add(weight, to_real<sum>(values[j]), sums[j]);
      }
      for (int j = 0; j < count; ++j) band_at(tile, x + j, row) = sums[j];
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

  /// A thread starts a batch of loads before it uses the first.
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

  /// Makes `count` columns of the output from `x` on. The CPU takes many, so that it can convert them in one loop.
  template <class Lanes>
  APERTURE_INLINE void finish_columns(const tile_state& tile, int x, int count, int top, int rows) const {
    sum sums[columns_at_once * band_rows];
    out results[columns_at_once * band_rows];
    for (int j = 0; j < count; ++j) sum_across<Lanes>(tile, x + j, sums + j * band_rows);
    APERTURE_UNROLL
    for (int i = 0; i < count * band_rows; ++i) results[i] = saturate_cast<out>(sums[i]);

    const byte_rows<index_t> output = tile.place.rows_in(job.output);
    strided<out, index_t> target{output.at<out>(x, top), output.pitch};
    APERTURE_UNROLL
    for (int row = 0; row < band_rows; ++row) {
      out* place = target.next();
      for (int j = 0; j < count && row < rows; ++j) place[j] = results[j * band_rows + row];
    }
  }
};

}  // namespace aperture::detail
