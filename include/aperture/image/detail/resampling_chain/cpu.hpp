// What only the CPU runs of a resampling chain. Its resamplers are many times faster alone, where they work in SIMD
// vectors, so it runs the stages on either side apart, and this changes the layout.
#pragma once

#include "aperture/core/detail/launch/tile_grid.hpp"
#include "aperture/image/detail/resampling_chain/ends.hpp"
#include "aperture/image/layouts.hpp"

namespace aperture::detail {

/// The compiler vectorises a loop whose results go to a local buffer, a channel at a time, so a row goes through those.
/// The source has no ops.
template <class Source, class Sink>
struct layout_rows_program {
  static constexpr int threads = 1;
  static constexpr int resident_blocks = 1;
  static constexpr int columns = 512;
  static constexpr int rows = 16;

  Source source;
  Sink sink;
  tile_grid grid;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* /*shared*/) const {
    const output_tile tile = grid[id];
    for (index_t y = tile.y; y < tile.y + tile.height; ++y) {
      if constexpr (is_nv12<decltype(source.image)>) {
        rgb8 colours[columns];
        decode(tile, y, colours);
        write(tile, y, colours);
      } else {
        write(tile, y, reinterpret_cast<const in*>(&source.image(tile.x, y, tile.frame)));
      }
    }
  }

 private:
  using in = typename Source::value_type;
  using out = decltype(sink.ops(typename Sink::value_type{}));
  static constexpr int channels = channel_count<out>;
  /// A copy of a struct is not vectorised.
  using number = std::conditional_t<std::same_as<channel_of<out>, half>, std::uint16_t, channel_of<out>>;

  APERTURE_INLINE static number number_of(const channel_of<out>& channel) {
    if constexpr (std::same_as<channel_of<out>, half>) {
      return channel.bits;
    } else {
      return channel;
    }
  }

  APERTURE_INLINE void decode(const output_tile& tile, index_t y, rgb8 (&colours)[columns]) const {
    const auto image = source.image;
    const std::uint8_t* luma = &image.luma(tile.x, y, tile.frame);
    const pixel<std::uint8_t, 2>* pairs = &image.chroma(tile.x / 2, y / 2, tile.frame);
    int cb[columns];
    int cr[columns];
    for (index_t i = 0; i < (tile.width + 1) / 2; ++i) {
      cb[2 * i] = cb[2 * i + 1] = pairs[i][0] - 128;
      cr[2 * i] = cr[2 * i + 1] = pairs[i][1] - 128;
    }
    for (int x = 0; x < tile.width; ++x) {
      const rgb8 colour = image.colour_of(luma[x], cb[x], cr[x]);
      for (int c = 0; c < 3; ++c) colours[x][c] = colour[c];
    }
  }

  APERTURE_INLINE void write(const output_tile& tile, index_t y, const in* line) const {
    const auto ops = sink.ops;
    const int count = tile.width;
    number planes[channels][columns];
    for (int x = 0; x < count; ++x) {
      typename Sink::value_type value;
      for (int c = 0; c < channel_count<in>; ++c)
        channel_at(value, c) = saturate_cast<channel_of<decltype(value)>>(channel_at(line[x], c));
      const out result = ops(value);
      for (int c = 0; c < channels; ++c) planes[c][x] = number_of(channel_at(result, c));
    }
    if constexpr (sizeof(out) == sizeof *sink.image.data()) {
      auto* row = reinterpret_cast<number*>(&sink.image(tile.x, y, tile.frame));
      for (index_t x = 0; x < count; ++x) {
        for (int c = 0; c < channels; ++c) row[x * channels + c] = planes[c][x];
      }
    } else {
      for (int c = 0; c < channels; ++c)
        ::memcpy(static_cast<void*>(&sink.image(tile.x, y, tile.frame * channels + c)), planes[c],
                 static_cast<std::size_t>(count) * sizeof(number));
    }
  }
};

}  // namespace aperture::detail
