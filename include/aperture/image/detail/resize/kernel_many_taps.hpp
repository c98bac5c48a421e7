// The kernel for cubic, Lanczos, area and antialiased resizing: a separable filter, fused through shared memory.
//
// A tile is done in bands of 8 or 16 rows. The vertical pass comes first, because adjacent channels share their weights
// there and arrive in vector loads; a large reduction does nearly all its work in it. In the horizontal pass a thread
// makes one output column, and uses each weight for all the band's rows.
#pragma once

#include "aperture/image/detail/resize/plan.hpp"

namespace aperture::detail {

/// What the GPU's kernel and the CPU's share: a tile's taps, and its band of sums.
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

  /// The taps of the tile's column `x`, and the column of the band under the first of them.
  struct column_window {
    const window& taps;
    int first;
  };

  [[nodiscard]] APERTURE_INLINE column_window window_of(const tile_state& tile, int x) const {
    const int pixel = job.pixel_of(x);
    const window& across = tile.taps.columns[pixel];
    return {across, (across.first - pixel) * job.channels + x - tile.left};
  }
};

template <tile_style Style, class Job, class Taps>
struct many_tap_program : many_tap_tiles<Style, Job, Taps> {
  using tiles = many_tap_tiles<Style, Job, Taps>;
  using tiles::job, tiles::plan, tiles::aligned, tiles::threads;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    const thread_block<threads, VectorBytes == 0> block;
    const tile_state tile = this->find_tile(block, id, shared);
    const int height = plan.tall ? 2 * band_rows : band_rows;
    byte_rows<index_t> output = rows_of(tile.place, job.output);
    APERTURE_UNROLL_BY(1)
    for (int top = 0; top < tile.place.height; top += height, output = output.from<out>(0, height)) {
      // The vertical pass, from the input to the band. A warp keeps to a row, so its lanes have the same taps.
      const int rows = smaller(height, tile.place.height - top);
      for (const int thread : block) {
        APERTURE_UNROLL_BY(1)
        for (int x = thread % 32 * group; x < tile.span; x += 32 * group) sum_down(tile, x, top, rows, thread / 32);
      }
      block.barrier();  // An output column reads the sums of several threads.

      // The horizontal pass, from the band to the output.
      for (const int thread : block) {
        if (plan.width <= threads / 8) {  // There are so few columns that several threads share each.
          finish_pairs_of_rows(tile, output, rows, thread);
        } else if (plan.tall) {
          finish_columns<2 * band_rows>(tile, output, rows, thread);
        } else {
          finish_columns<band_rows>(tile, output, rows, thread);
        }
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
  static constexpr int sum_bytes = sizeof(sum);
  static constexpr int width = band_width(Style);
  /// The channels that a thread sums down at once, and how many of those sums it stores at once.
  static constexpr int group = Style.columns;
  static constexpr int per_store = smaller(group, 16 / sum_bytes);
  /// Bytes are summed with no conversion, which leaves 2^-29 of each sum. Powers of 2 change no rounding.
  static constexpr bool tiny_bytes = sizeof(in) == 1 && std::same_as<sum, float>;

  [[nodiscard]] APERTURE_INLINE int band_pitch() const { return (plan.tall ? width / 2 : width) * sum_bytes; }

  /// Where a byte of a row of the band lies. A lane's group is several stores of 16 bytes, and those of neighbouring
  /// lanes would meet in a few banks. A swizzle turns each 128 bytes another way.
  APERTURE_INLINE static int swizzled(int offset) { return offset ^ (offset >> 3 & 16 * (group / per_store - 1)); }

  /// A lane's group of columns from x, in its warp's rows of the band.
  APERTURE_INLINE void sum_down(const tile_state& tile, int x, int top, int rows, int warp) const {
    const int pitch = band_pitch();
    const auto each_row = [&](const auto& add_window) APERTURE_INLINE_LAMBDA {
      APERTURE_UNROLL_BY(1)
      for (int row = warp; row < rows; row += threads / 32) {
        sum sums[group]{};
        add_window(tile.taps.rows[top + row], sums);
        const int row_start = row * pitch;
        std::byte* line = reinterpret_cast<std::byte*>(tile.band) + row_start;
        APERTURE_UNROLL
        for (int j = 0; j < group; j += per_store) {
          register_row<sum, per_store> some{};
          APERTURE_UNROLL
          for (int i = 0; i < per_store; ++i) some.set(i, sums[j + i]);
          some.store_to(line + (swizzled(x * sum_bytes) ^ j * sum_bytes));
        }
      }
    };
    const int first = tile.left + x;
    if constexpr (Job::addressable && unaligned_row<in, group>::possible) {
      constexpr int margin = unaligned_row<in, group>::overreach;
      const auto* column = reinterpret_cast<const std::byte*>(job.input.row(0, tile.place.frame) + first);
      const index_t step = job.input.pitch();
      const auto by_wide_loads = [&]<bool Aligned>() APERTURE_INLINE_LAMBDA {
        each_row([&](const window& down, sum(&sums)[group]) APERTURE_INLINE_LAMBDA {
          sum_wide_loads<Aligned>({reinterpret_cast<const in*>(column + down.first * step), step}, down, sums);
        });
      };
      if (aligned && first + group <= job.input_width()) return by_wide_loads.template operator()<true>();
      if (first >= margin && first + group + margin <= job.input_width())
        return by_wide_loads.template operator()<false>();
    }
    each_row([&](const window& down, sum(&sums)[group])
                 APERTURE_INLINE_LAMBDA { sum_channels(tile, down, first, sums); });
  }

  template <int Rows>
  APERTURE_INLINE void finish_columns(const tile_state& tile, const byte_rows<index_t>& output, int rows,
                                      int thread) const {
    const byte_rows<int> band{reinterpret_cast<std::byte*>(tile.band), width * band_rows / Rows * sum_bytes};
    APERTURE_UNROLL_BY(1)
    for (int x = thread; x < tile.place.width; x += threads) sum_across<Rows, 1>(tile, band, x, output, rows);
  }

  /// A large reduction leaves a tile few columns, of many taps. Whole columns would keep most threads waiting.
  APERTURE_INLINE void finish_pairs_of_rows(const tile_state& tile, const byte_rows<index_t>& output, int rows,
                                            int thread) const {
    const byte_rows<int> band{reinterpret_cast<std::byte*>(tile.band), band_pitch()};
    distribute<threads>(tile.place.width, divide_up(rows, 2), thread, [&](int x, int pair) APERTURE_INLINE_LAMBDA {
      sum_across<2, 4>(tile, band.from<sum>(0, 2 * pair), x, output.from<out>(0, 2 * pair), rows - 2 * pair);
    });
  }

  /// Makes `Rows` of column x, and stores the first `rows`.
  template <int Rows, int Unroll>
  APERTURE_INLINE void sum_across(const tile_state& tile, const byte_rows<int>& band, int x,
                                  const byte_rows<index_t>& output, int rows) const {
    const auto across = this->window_of(tile, x);
    sum sums[Rows]{};
    APERTURE_UNROLL_BY(Unroll)
    for (int k = 0, at = across.first * sum_bytes; k < larger(across.taps.count, 1);
         ++k, at += job.channels * sum_bytes) {
      const sum weight = across.taps.weights()[k] * (tiny_bytes ? sum{0x1p29} : 1);
      if (!std::integral<in> && weight == 0) continue;
      const byte_rows<int> column = band.from<std::byte>(swizzled(at), 0);
      APERTURE_UNROLL
      for (int row = 0; row < Rows; ++row) sums[row] = fused_multiply_add(weight, *column.at<sum>(0, row), sums[row]);
    }

    strided<out, index_t> target{output.at<out>(x, 0), output.pitch};
    const auto store = [&](int count) APERTURE_INLINE_LAMBDA {
      APERTURE_UNROLL
      for (int row = 0; row < Rows; ++row) {
        if (row >= count) break;
        *target.next() = nearest_channel<out>(sums[row]);
      }
    };
    rows >= Rows ? store(Rows) : store(rows);  // A whole band needs no test for each row.
  }

  /// A load for each channel.
  APERTURE_INLINE void sum_channels(const tile_state& tile, const window& down, int x, sum (&sums)[group]) const {
    const int in_image = job.input_width() - x;  // Channels beyond its end are 0.
    APERTURE_UNROLL_BY(1)
    for (int k = 0; k < down.count; ++k) {
      const auto values = job.input.row(down.first + k, tile.place.frame);
      const sum weight = down.weights()[k];
      APERTURE_UNROLL
      for (int j = 0; j < group; ++j) {
        const in value = j < in_image ? values[x + j] : in{};
        if constexpr (tiny_bytes) {
          sums[j] = add_weighted_byte(sums[j], weight * 0x1p120F, value, 0);
        } else {
          sums[j] = add_weighted<std::integral<in>>(sums[j], weight, to_real<sum>(value));
        }
      }
    }
  }

  /// A thread issues a batch of loads before it uses the first, so that their latencies overlap. No window is empty,
  /// and the loop says so, to spare a test.
  template <bool Aligned>
  APERTURE_INLINE static void sum_wide_loads(strided<const in, index_t> rows, const window& down, sum (&sums)[group]) {
    const sum* weights = down.weights();
    APERTURE_UNROLL_BY(1)
    for (int left = larger(down.count, 1); left > 0; left -= Style.batch, weights += Style.batch) {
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
  }
};

}  // namespace aperture::detail
