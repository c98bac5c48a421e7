// One level of a Gaussian pyramid. A block stages a tile of the input as a stencil does. Each thread then makes a
// segment of one row: it sums down the columns, and then along them, for only the pixels that are kept.
//
//     down   1 4 6 4 1, at every second pixel
//     up     1 6 1 for an even pixel and 4 4 for an odd one, which is the same filter over inserted zeros
#pragma once

#include "aperture/image/detail/row_transfers.hpp"
#include "aperture/image/detail/stencil/load_phase.hpp"
#include "aperture/image/detail/stencil/sources.hpp"

namespace aperture::detail {

enum class pyramid_step : unsigned char { down, up };

template <tile_style Style, pyramid_step Step, class Pixel, class Space>
struct pyramid_program {
  static constexpr int threads = Style.threads();
  static constexpr int resident_blocks = Style.resident_blocks;
  static constexpr bool goes_down = Step == pyramid_step::down;
  static constexpr int reach = goes_down ? 2 : 1;
  static constexpr int pixel_bytes = sizeof(Pixel);

  /// The tile and a thread's segment, in pixels of the smaller image. The scales take those to the input and the
  /// output.
  static constexpr int tile_width =
      Style.gpu ? larger(16, static_cast<int>(std::bit_floor(384U / sizeof(Pixel)))) : 1024;
  static constexpr int tile_height = 16;
  static constexpr int segment = Style.gpu ? (pixel_bytes == 1 ? 8 : (sizeof(channel_of<Pixel>) == 8 ? 2 : 4)) : 128;
  static constexpr int input_scale = goes_down ? 2 : 1;
  static constexpr int output_scale = goes_down ? 1 : 2;

  /// Shared memory holds the input's tile, and after it the output's if that cannot be stored directly.
  static constexpr int input_left = round_up(reach * pixel_bytes, 16);
  static constexpr int input_pitch = 2 * input_left + input_scale * tile_width * pixel_bytes;
  static constexpr int input_bytes = input_pitch * (input_scale * tile_height + 2 * reach);
  static constexpr int output_pitch = output_scale * tile_width * pixel_bytes + 16;
  static constexpr int output_bytes = output_pitch * output_scale * tile_height;

  memory_reader<Pixel, Space> reader;
  image_view<Pixel, Space> output;
  border_mode border;
  tile_grid grid{output.size(), output.frames(), output_scale * tile_width, output_scale * tile_height};
  bool direct = !Style.gpu || (output.is_aligned(16) && output.width() % (output_scale * segment) == 0);

  [[nodiscard]] index_t shared_bytes() const { return input_bytes + (direct ? 0 : output_bytes); }

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    const thread_block<threads, VectorBytes == 0> block;
    const output_tile own = grid[id];
    const tile_place place{own.x / output_scale * input_scale, own.y / output_scale * input_scale, own.frame,
                           reader.image.size(), border};
    const box small{0, 0, divide_up(own.width, int{output_scale}), divide_up(own.height, int{output_scale})};

    // Load the tile and its halo.
    const byte_rows<int> staged{shared + (reach * input_pitch + input_left), input_pitch};
    const staging_op<Pixel> copy;
    const load_phase<Style, staging_op<Pixel>, memory_reader<Pixel, Space>, byte_rows<int>, halo_width::thin> load{
        copy, reader, place, staged};
    for (const int thread : block)
      load(box{0, 0, input_scale * small.right, input_scale * small.bottom}.grown({reach, reach}), Pixel{}, thread);
    block.barrier();  // A segment reads what other threads have loaded.

    const byte_rows<int> results{shared + input_bytes, output_pitch};
    const byte_rows<index_t> sink = direct ? rows_of(own, output) : byte_rows<index_t>{results.corner, results.pitch};
    for (const int thread : block) {
      distribute<threads>(divide_up(small.right, int{segment}), own.height, thread,
                          [&](int column, int row) APERTURE_INLINE_LAMBDA {
                            make_segment({staged}, place, column * segment, row, own.width, sink);
                          });
    }
    if constexpr (Style.gpu) {
      if (direct) return;
      block.barrier();  // The copy divides the tile among the threads in another way.
      for (const int thread : block)
        store_tile<threads, Pixel>(results, rows_of(own, output), own.width, own.height, thread);
    }
  }

 private:
  using channel = channel_of<Pixel>;
  /// The weights sum to at most 256, so 16 bits hold the sum of bytes, and the CPU takes twice as many at a time.
  using sum = std::conditional_t<std::integral<channel>,
                                 std::conditional_t<sizeof(channel) == 1 && !Style.gpu, std::uint16_t, int>,
                                 working_type<Pixel>>;
  static constexpr int channels = channel_count<Pixel>;
  static constexpr int input_units = input_scale * segment * channels;
  static constexpr int output_units = output_scale * segment * channels;
  static constexpr int halo_units = reach * channels;
  using window =
      std::conditional_t<Style.gpu, register_row<channel, input_units, halo_units, halo_units>, const channel*>;

  /// `at(k)` counts from the centre.
  template <class At>
  APERTURE_INLINE static sum filter(bool odd, const At& at) {
    const auto two = [&](int a, int b) APERTURE_INLINE_LAMBDA { return static_cast<sum>(at(a) + at(b)); };
    if constexpr (goes_down) {
      return add_term(add_term(two(-2, 2), 4, two(-1, 1)), 6, at(0));
    } else {
      return odd ? add_term(sum{0}, 4, two(0, 1)) : add_term(two(-1, 1), 6, at(0));
    }
  }

  APERTURE_INLINE static channel finish(sum total) {
    constexpr int shift = goes_down ? 8 : 6;
    if constexpr (std::integral<channel>) {
      return static_cast<channel>(static_cast<sum>(total + (1 << (shift - 1))) >> shift);
    } else {
      return saturate_cast<channel>(total * (sum{1} / (1 << shift)));
    }
  }

  /// `x` is in pixels of the smaller image, and `y` and `width` in those of the output. On the way up, OpenCV mirrors
  /// the top and the left but replicates the bottom and the right. The tile has the latter.
  APERTURE_INLINE static void make_segment(const tile_source<int>& tile, const tile_place& place, int x, int y,
                                           int width, const byte_rows<index_t>& sink) {
    const int middle = y / output_scale * input_scale;
    window lines[2 * reach + 1];
    APERTURE_UNROLL
    for (int k = -reach; k <= reach; ++k)
      tile.load(lines[reach + k], input_scale * x * channels, !goes_down && place.y + middle + k < 0 ? 1 : middle + k);

    sum columns[input_units + 2 * halo_units];
    const auto sum_columns = [&](bool odd) APERTURE_INLINE_LAMBDA {
      APERTURE_UNROLL
      for (int unit = -halo_units; unit < input_units + halo_units; ++unit) {
        columns[halo_units + unit] =
            filter(odd, [&](int k) APERTURE_INLINE_LAMBDA { return widen<sum>(lines[reach + k][unit]); });
      }
    };
    !goes_down&& y % 2 == 1 ? sum_columns(true) : sum_columns(false);
    APERTURE_UNROLL
    for (int c = 0; c < channels; ++c) {
      if (!goes_down && place.x + x == 0) columns[c] = columns[2 * channels + c];
    }

    channel values[output_units];
    APERTURE_UNROLL
    for (int pixel = 0; pixel < segment; ++pixel) {
      const sum* centre = columns + halo_units + input_scale * pixel * channels;
      APERTURE_UNROLL
      for (int unit = 0; unit < output_scale * channels; ++unit) {
        values[pixel * output_scale * channels + unit] = finish(filter(
            unit >= channels, [&](int k) APERTURE_INLINE_LAMBDA { return centre[k * channels + unit % channels]; }));
      }
    }
    auto* target = sink.at<Pixel>(output_scale * x, y);
    if constexpr (Style.gpu) {
      register_row<channel, output_units>::of(values).store_to(target);
    } else {
      ::memcpy(static_cast<void*>(target), values,
               static_cast<std::size_t>(smaller(width - output_scale * x, output_scale * segment)) * sizeof(Pixel));
    }
  }
};

}  // namespace aperture::detail
