// The vertical pass of a large reduction of bytes, which is nearly all of its work. The windows of neighbouring output
// rows overlap, so a thread sums four of them from each load. Sums are in `float` over a group of input rows, and in
// `double` beyond. Groups start at fixed rows, so the bits do not depend on the tile.
//
// Few warps fit beside so many sums, too few to hide the latency of memory. A GPU therefore copies the next group to
// shared memory while it sums this one: a software pipeline, with two buffers.
#pragma once

#include "aperture/core/detail/simd/swar.hpp"
#include "aperture/image/detail/resize/kernel_two_passes.hpp"
#include "aperture/image/detail/row_transfers.hpp"

namespace aperture::detail {

/// `Input` is a view of bytes, or `texture_channels`.
template <bool Gpu, class Input>
struct tall_sum_program {
  static constexpr int threads = Gpu ? 128 : 1;
  static constexpr int resident_blocks = 3;
  static constexpr int columns = Gpu ? 8 : 1024;
  static constexpr int rows = 4;
  static constexpr int group_rows = 28;  // Two buffers fit in 64 KiB.

  /// One input row's weight in each output row. It is 0 outside a window.
  struct alignas(16) row_weights {
    float of[rows];
  };
  static constexpr bool staged = Gpu && image_like<Input>;
  static constexpr int least_pitch = round_up(threads * columns + 30, 16);
  static constexpr int weight_bytes = group_rows * sizeof(row_weights);
  static constexpr int buffer_bytes = weight_bytes + (staged ? group_rows * (least_pitch + 16) : 0);
  static constexpr index_t shared_bytes = index_t{2} * buffer_bytes;

  Input input;
  middle_image<float, Gpu> output;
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
    const int end = window(rows).first + window(rows).count;
    const auto group_from = [&](int top) -> input_group {
      const int buffer_start = top / group_rows % 2 * buffer_bytes;
      return {tile, top, smaller(group_rows - top % group_rows, end - top), shared + buffer_start};
    };
    typename block_type::template registers<sums<double>> totals{};
    input_group current{tile, window(0).first, 0, shared};
    APERTURE_UNROLL_BY(1)
    while (current.top < end) {
      const input_group next = group_from(current.top + current.count);
      for (const int thread : block) {
        // Loads return in order, so a weight's comes before the copies. Nothing needs it until after the sums.
        constexpr int weights_each = divide_up(group_rows * rows, threads);
        double weights[weights_each];
        for (int i = 0; i < weights_each; ++i) {
          const int item = thread * weights_each + i;
          weights[i] = item / rows < next.count ? weight_in(window(item % rows), next.top + item / rows) : 0;
        }
        if (next.count > 0) start_copies(next, thread);

        if (current.count > 0 && thread * columns < tile.width) {
          sums<float> parts{};
          add_rows(current, thread * columns, parts);
          each_sum([&](int row, int j) { totals[thread].at[row][j] += parts.at[row][j]; });
        }

        for (int i = 0; i < weights_each && next.count > 0; ++i) {
          if (const int item = thread * weights_each + i; item < group_rows * rows)
            next.weights()[item / rows].of[item % rows] = static_cast<float>(weights[i]) * weight_scale;
        }
      }
      finish_copies();
      block.barrier();  // The next group is whole, and this one's buffer is free.
      current = next;
    }

    for (const int thread : block) {
      APERTURE_UNROLL
      for (int j = 0; j < columns; ++j) {
        if (thread * columns + j >= tile.width) break;
        float column[rows];
        APERTURE_UNROLL
        for (int row = 0; row < rows; ++row) column[row] = static_cast<float>(totals[thread].at[row][j] * sum_scale);
        const auto place = [&](int row) {
          return &output.row(tile.y + row, tile.frame)[tile.x + (thread * columns + j)];
        };
        if constexpr (Gpu) {
          register_row<float, rows>::of(column).store_to(place(0));
        } else {
          for (int row = 0; row < tile.height; ++row) *place(row) = column[row];
        }
      }
    }
  }

 private:
  // The GPU takes a byte's bits for a subnormal `float`, with no conversion. Powers of 2 change no rounding.
  static constexpr float weight_scale = Gpu ? 0x1p120F : 1;
  static constexpr double sum_scale = Gpu ? 0x1p29 : 1;

  template <class T>
  struct sums {
    T at[rows][columns];
  };

  /// `count` rows of the input from `top`. Its buffer holds their weights, and then their bytes.
  struct input_group {
    output_tile tile;
    int top;
    int count;
    std::byte* buffer;

    [[nodiscard]] APERTURE_INLINE row_weights* weights() const { return reinterpret_cast<row_weights*>(buffer); }
  };

  template <class Visit>
  APERTURE_INLINE static void each_sum(const Visit& visit) {
    APERTURE_UNROLL
    for (int row = 0; row < rows; ++row) {
      APERTURE_UNROLL
      for (int j = 0; j < columns; ++j) visit(row, j);
    }
  }

  [[nodiscard]] APERTURE_INLINE const std::byte* source_of(const input_group& group, int k) const {
    return reinterpret_cast<const std::byte*>(input.row(group.top + k, group.tile.frame) + group.tile.x);
  }

  /// In the buffer, each row keeps its address modulo 16.
  [[nodiscard]] APERTURE_INLINE byte_rows<int> copy_of(const input_group& group) const {
    return {group.buffer + (weight_bytes + misalignment(source_of(group, 0))),
            least_pitch + static_cast<int>(input.pitch() & 15)};
  }

  APERTURE_INLINE static double weight_in(const tap_window<double>& down, int y) {
    return y >= down.first && y - down.first < down.count ? down.weights()[y - down.first] : 0;
  }

  APERTURE_INLINE void start_copies([[maybe_unused]] const input_group& group, [[maybe_unused]] int thread) const {
    if constexpr (staged) {
      const row_part part = row_part::of(group.tile.x, group.tile.width, input.width());
      const byte_rows<int> copy = copy_of(group);
      stage_rows<threads, 4>(part, group.count, true, input.pitch(), copy.pitch, thread,
                             [&](int k) -> row_move { return {source_of(group, k), copy.at<std::byte>(0, k)}; });
    }
  }

  /// For the thread whose columns start at x of the tile.
  APERTURE_INLINE void add_rows(const input_group& group, int x, sums<float>& parts) const {
    if constexpr (staged) {
      const byte_rows<int> copy = copy_of(group).template from<std::byte>(x, 0);
      if ((misalignment(copy.corner) | copy.pitch) % 8 == 0) {
        add_each_row(group, parts, [&](int k) APERTURE_INLINE_LAMBDA {
          const piece<8> bytes = *copy.at<piece<8>>(0, k);
          return word_pair{bytes.word[0], bytes.word[1]};
        });
      } else {
        add_each_row(group, parts,
                     [&](int k) APERTURE_INLINE_LAMBDA { return eight_shared_bytes(copy.at<std::uint8_t>(0, k)); });
      }
    } else if constexpr (Gpu) {
      APERTURE_UNROLL_BY(1)
      for (int k = 0; k < group.count; ++k) {
        const auto line = input.row(group.top + k, group.tile.frame);
        each_sum([&](int row, int j) {
          const std::uint8_t value = line[static_cast<int>(group.tile.x) + smaller(x + j, group.tile.width - 1)];
          parts.at[row][j] = add_weighted_byte(parts.at[row][j], group.weights()[k].of[row], value, 0);
        });
      }
    } else {
      for (int k = 0; k < group.count; k += 4) add_four_rows(group, k, parts);
    }
  }

  template <class BytesOf>
  APERTURE_INLINE static void add_each_row(const input_group& group, sums<float>& parts, const BytesOf& bytes_of) {
    APERTURE_UNROLL_BY(7)
    for (int k = 0; k < group.count; ++k) {
      const word_pair bytes = bytes_of(k);
      const row_weights weight = group.weights()[k];
      each_sum([&](int row, int j) {
        parts.at[row][j] = add_weighted_byte(parts.at[row][j], weight.of[row], j < 4 ? bytes.low : bytes.high, j % 4);
      });
    }
  }

  /// On the CPU they share one load and one store of each sum.
  APERTURE_INLINE void add_four_rows(const input_group& group, int k, sums<float>& parts) const {
    const auto line = [&](int i) {
      return reinterpret_cast<const std::uint8_t*>(source_of(group, smaller(k + i, group.count - 1)));
    };
    const row_weights* weights = group.weights() + k;
    const int width = group.tile.width;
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
};

}  // namespace aperture::detail
