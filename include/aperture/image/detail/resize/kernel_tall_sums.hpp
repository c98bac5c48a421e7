// The vertical pass of a large reduction of bytes, which is nearly all of its work. The windows of neighbouring output
// rows overlap, so a thread sums four of them from each load. Sums are in `float` over a group of input rows, and in
// `double` beyond. Groups start at fixed rows, so the bits do not depend on the tile.
#pragma once

#include "aperture/core/detail/simd/swar.hpp"
#include "aperture/image/detail/resize/job.hpp"

namespace aperture::detail {

/// `Input` is a view of bytes, or `texture_channels`.
template <bool Gpu, class Input, class Space>
struct tall_sum_program {
  static constexpr int threads = Gpu ? 128 : 1;
  static constexpr int resident_blocks = 3;
  static constexpr int columns = Gpu ? 8 : 1024;
  static constexpr int rows = 4;
  static constexpr int group_rows = 32;

  /// One input row's weight in each output row. It is 0 outside a window.
  struct alignas(16) row_weights {
    float of[rows];
  };
  static constexpr index_t shared_bytes = group_rows * sizeof(row_weights);

  Input input;
  image_view<double, Space> output;
  tap_table<tap_window<double>, index_t> taps;
  tile_grid grid{output.size(), output.frames(), threads * columns, rows};

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    using block_type = thread_block<threads, VectorBytes == 0>;
    const block_type block;
    const output_tile tile = grid[id];
    const auto window = [&](int row) -> const tap_window<double>& {
      return taps[static_cast<int>(tile.y) + smaller(row, tile.height - 1)];
    };
    auto* weights = reinterpret_cast<row_weights*>(shared);
    typename block_type::template registers<sums<double>> totals{};
    const int end = window(rows).first + window(rows).count;
    APERTURE_UNROLL_BY(1)
    for (int top = window(0).first; top < end;) {
      const int count = smaller(group_rows - top % group_rows, end - top);
      for (const int thread : block) {
        for (int i = thread; i < group_rows * rows; i += threads) {
          const tap_window<double>& down = window(i % rows);
          const int tap = top + i / rows - down.first;
          const bool counts = i / rows < count && tap >= 0 && tap < down.count;
          weights[i / rows].of[i % rows] = counts ? static_cast<float>(down.weights()[tap]) * weight_scale : 0;
        }
      }
      block.barrier();  // Every thread reads every weight.

      for (const int thread : block) {
        if (thread * columns >= tile.width) break;
        sums<float> parts{};
        add_rows({static_cast<int>(tile.x) + thread * columns, top, count, tile.frame}, weights, parts);
        each_sum([&](int row, int j) { totals[thread].at[row][j] += parts.at[row][j]; });
      }
      block.barrier();  // The next group overwrites them.
      top += count;
    }

    for (const int thread : block) {
      each_sum([&](int row, int j) {
        if (row < tile.height && thread * columns + j < tile.width)
          output(tile.x + (thread * columns + j), tile.y + row, tile.frame) = totals[thread].at[row][j] * sum_scale;
      });
    }
  }

 private:
  // The GPU takes a byte's bits for a subnormal `float`, with no conversion. Powers of 2 change no rounding.
  static constexpr float weight_scale = Gpu ? 0x1p120F : 1;
  static constexpr double sum_scale = Gpu ? 0x1p29 : 1;
  static constexpr int batch = 8;
  using loaded_row = unaligned_row<std::uint8_t, 8>;
  using input_rows = strided<const std::uint8_t, index_t>;

  template <class T>
  struct sums {
    T at[rows][columns];
  };

  /// A thread's columns from x, in one group of rows.
  struct input_part {
    int x;
    int top;
    int count;
    index_t frame;
  };

  template <class Visit>
  APERTURE_INLINE static void each_sum(const Visit& visit) {
    APERTURE_UNROLL
    for (int row = 0; row < rows; ++row) {
      APERTURE_UNROLL
      for (int j = 0; j < columns; ++j) visit(row, j);
    }
  }

  APERTURE_INLINE void add_rows(const input_part& part, const row_weights* weights, sums<float>& parts) const {
    const int room = static_cast<int>(output.width()) - part.x;
    if constexpr (Gpu && image_like<Input>) {
      const input_rows from{input.row(part.top, part.frame) + part.x, input.pitch()};
      const bool aligned =
          (reinterpret_cast<std::uintptr_t>(input.row(0, part.frame)) | static_cast<std::uintptr_t>(input.pitch())) %
              8 ==
          0;
      if (aligned && room >= columns) return add_batches<true>(from, part.count, weights, parts);
      if (part.x > 0 && room >= columns + loaded_row::overreach)
        return add_batches<false>(from, part.count, weights, parts);
    }
    if constexpr (Gpu) {
      APERTURE_UNROLL_BY(1)
      for (int k = 0; k < part.count; ++k) {
        const auto line = input.row(part.top + k, part.frame);
        each_sum([&](int row, int j) {
          const std::uint8_t value = line[part.x + smaller(j, room - 1)];
          parts.at[row][j] = add_weighted_byte(parts.at[row][j], weights[k].of[row], value, 0);
        });
      }
    } else {
      for (int k = 0; k < part.count; k += 4) add_four_rows(part, k, smaller(room, int{columns}), weights + k, parts);
    }
  }

  /// On the CPU they share one load and one store of each sum.
  APERTURE_INLINE void add_four_rows(const input_part& part, int k, int width, const row_weights* weights,
                                     sums<float>& parts) const {
    const auto line = [&](int i) { return input.row(part.top + smaller(k + i, part.count - 1), part.frame) + part.x; };
    const std::uint8_t *a = line(0), *b = line(1), *c = line(2), *d = line(3);
    const auto add = [](float sum, float weight, std::uint8_t value)
                         APERTURE_INLINE_LAMBDA { return fused_multiply_add(weight, static_cast<float>(value), sum); };
    for (int row = 0; row < rows; ++row) {
      const float w[4]{weights[0].of[row], weights[1].of[row], weights[2].of[row], weights[3].of[row]};
      if (w[0] == 0 && w[1] == 0 && w[2] == 0 && w[3] == 0) continue;
      for (int j = 0; j < width; ++j)
        parts.at[row][j] = add(add(add(add(parts.at[row][j], w[0], a[j]), w[1], b[j]), w[2], c[j]), w[3], d[j]);
    }
  }

  /// A thread issues a batch of loads before it uses the first. Those beyond `count` repeat a row, at a weight of 0.
  template <bool Aligned>
  APERTURE_INLINE static void add_batches(input_rows from, int count, const row_weights* weights, sums<float>& parts) {
    APERTURE_UNROLL_BY(1)
    for (int k = 0; k < count; k += batch) {
      loaded_row loaded[batch];
      const std::uint8_t* line = nullptr;
      APERTURE_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (i == 0 || k + i < count) line = from.next();
        loaded[i].load(line, Aligned);
      }
      issue_loads();
      APERTURE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const auto bytes = loaded[i].units();
        const row_weights weight = weights[k + i];
        each_sum([&](int row, int j) {
          parts.at[row][j] = add_weighted_byte(parts.at[row][j], weight.of[row], bytes.word_at(j), j % 4);
        });
      }
    }
  }
};

}  // namespace aperture::detail
