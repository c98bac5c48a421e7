// Reductions with too many taps for a tile: one axis at a time, through scratch memory. The sums are in `double`, since
// so many terms would lose whole levels in `float`. kernel_tall_sums.hpp has a faster first pass for bytes.
#pragma once

#include "aperture/image/detail/resize/job.hpp"

namespace aperture::detail {

/// The image between the passes. On a GPU a horizontal pass reads it *transposed*: a warp's lanes then take the same
/// column of neighbouring rows, so they share their weights and their loads coalesce.
template <class T, bool Gpu>
struct middle_image {
  using value_type = T;

  struct row_ref {
    T* first;
    index_t step;

    APERTURE_INLINE T& operator[](index_t x) const { return first[Gpu ? x * step : x]; }
  };

  T* data;
  extent shape;
  index_t frame_count;
  bool transposed;

  /// A transposed column is whole stores of four rows.
  [[nodiscard]] APERTURE_INLINE extent padded() const {
    return {shape.width, transposed ? round_up(shape.height, 4) : shape.height};
  }
  [[nodiscard]] extent size() const { return shape; }
  [[nodiscard]] index_t frames() const { return frame_count; }

  [[nodiscard]] APERTURE_INLINE row_ref row(index_t y, index_t frame) const {
    return {data + frame * padded().area() + (transposed ? y : y * shape.width), transposed ? padded().height : 1};
  }
};

template <bool Gpu, class Input, class Output>
struct pass_program {
  static constexpr int threads = Gpu ? 128 : 1;
  static constexpr int resident_blocks = 1;
  static constexpr int columns = Gpu ? 1 : 512;

  Input input;
  Output output;
  tap_table<tap_window<double>, index_t> taps;
  bool vertical;
  int channels;
  bool transposed;  // whether the input is
  /// For a transposed input, the output's columns are laid end to end.
  tile_grid grid{transposed ? extent{output.size().area(), 1} : output.size(), output.frames(), threads * columns, 1};
  index_t height = output.size().height;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* /*shared*/) const {
    const output_tile tile = grid[id];
    for (const int thread : thread_block<threads, VectorBytes == 0>{}) {
      if (thread >= tile.width) break;
      const index_t item = tile.x + thread;
      const auto x = static_cast<int>(transposed ? item / height : item);
      const line own{transposed ? item % height : tile.y, tile.frame};
      const int count = Gpu ? 1 : tile.width;
      long_sum sums[columns];
      if (vertical) {
        sum_down(own, x, count, sums);
      } else {
        for (int j = 0; j < count; ++j) sum_across(own, x + j, sums[j]);
      }
      for (int j = 0; j < count; ++j)
        output.row(own.y, own.frame)[x + j] = saturate_cast<typename Output::value_type>(sums[j].total);
    }
  }

 private:
  struct line {
    index_t y;
    index_t frame;
  };

  static constexpr bool finite = std::integral<typename Input::value_type>;

  /// Taps are summed plainly in groups of this many, and the groups by Kahan summation.
  static constexpr int group_length = 16;

  APERTURE_INLINE void sum_down(const line& own, int x, int count, long_sum (&sums)[columns]) const {
    const tap_window<double>& down = taps[static_cast<int>(own.y)];
    for (int start = 0; start < down.count; start += group_length) {
      double parts[columns]{};
      APERTURE_UNROLL_BY(8)
      for (int k = start; k < smaller(start + group_length, down.count); ++k) {
        const auto row = input.row(down.first + k, own.frame);
        const double weight = down.weights()[k];
        for (int j = 0; j < count; ++j) parts[j] = add_weighted<finite>(parts[j], weight, to_real<double>(row[x + j]));
      }
      for (int j = 0; j < count; ++j) sums[j].add(parts[j]);
    }
  }

  APERTURE_INLINE void sum_across(const line& own, int x, long_sum& sum) const {
    const tap_window<double>& across = taps[x / channels];
    const auto row = input.row(own.y, own.frame);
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
