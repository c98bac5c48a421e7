// Reductions with too many taps for a tile: one axis at a time, through an image of `double`. So many terms would lose
// whole levels in `float`. kernel_tall_sums.hpp has a faster first pass for bytes.
#pragma once

#include "aperture/image/detail/resize/job.hpp"

namespace aperture::detail {

template <bool Gpu, class Input, class Out, class Space>
struct pass_program {
  static constexpr int threads = Gpu ? 128 : 1;
  static constexpr int resident_blocks = 1;
  static constexpr int columns = Gpu ? 1 : 512;

  Input input;
  image_view<Out, Space> output;
  tap_table<tap_window<double>, index_t> taps;
  bool vertical;
  int channels;
  tile_grid grid{output.size(), output.frames(), threads * columns, 1};

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* /*shared*/) const {
    const output_tile tile = grid[id];
    for (const int thread : thread_block<threads, VectorBytes == 0>{}) {
      if (thread >= tile.width) break;
      const int x = static_cast<int>(tile.x) + thread;
      const int count = Gpu ? 1 : tile.width;
      long_sum sums[columns];
      if (vertical) {
        sum_down(tile, x, count, sums);
      } else {
        for (int j = 0; j < count; ++j) sum_across(tile, x + j, sums[j]);
      }
      for (int j = 0; j < count; ++j) output(x + j, tile.y, tile.frame) = saturate_cast<Out>(sums[j].total);
    }
  }

 private:
  static constexpr bool finite = std::integral<typename Input::value_type>;

  /// Taps are summed plainly in groups of this many, and the groups by Kahan summation.
  static constexpr int group_length = 16;

  APERTURE_INLINE void sum_down(const output_tile& tile, int x, int count, long_sum (&sums)[columns]) const {
    const tap_window<double>& down = taps[static_cast<int>(tile.y)];
    for (int start = 0; start < down.count; start += group_length) {
      double parts[columns]{};
      APERTURE_UNROLL_BY(8)
      for (int k = start; k < smaller(start + group_length, down.count); ++k) {
        const auto row = input.row(down.first + k, tile.frame);
        const double weight = down.weights()[k];
        for (int j = 0; j < count; ++j) parts[j] = add_weighted<finite>(parts[j], weight, to_real<double>(row[x + j]));
      }
      for (int j = 0; j < count; ++j) sums[j].add(parts[j]);
    }
  }

  APERTURE_INLINE void sum_across(const output_tile& tile, int x, long_sum& sum) const {
    const tap_window<double>& across = taps[x / channels];
    const auto row = input.row(tile.y, tile.frame);
    const int first = across.first * channels + x % channels;
    for (int start = 0; start < across.count; start += group_length) {
      double part = 0;
      APERTURE_UNROLL_BY(8)
      for (int k = start; k < smaller(start + group_length, across.count); ++k) {
        part = add_weighted<finite>(part, across.weights()[k], to_real<double>(row[first + k * channels]));
      }
      sum.add(part);
    }
  }
};

}  // namespace aperture::detail
