// Where a stencil reads its window: a tile in shared memory, or the image itself.
#pragma once

#include "aperture/image/detail/readers.hpp"

namespace aperture::detail {

/// A tile already holds its halo and its border, so reading it needs no test. The rows `down` from one place share its
/// address.
template <class Offset>
struct tile_source {
  static constexpr bool is_tile = true;

  byte_rows<Offset> rows;

  template <class Unit, int Count, int Before, int After>
  APERTURE_INLINE void load(register_row<Unit, Count, Before, After>& window, int x, int y, int down = 0) const {
    window.load_from(rows.template from<Unit>(x, y).template at<Unit>(0, down));
  }

  /// The CPU's window is a pointer.
  template <class Unit>
  APERTURE_INLINE void load(const Unit*& window, int x, int y) const {
    window = rows.template at<Unit>(x, y);
  }
};

/// Global memory or a texture, with a test of the border for each piece.
template <class Pixel, class Reader>
struct image_source {
  using channel = channel_of<Pixel>;
  static constexpr bool is_tile = false;
  static constexpr int channels = channel_count<Pixel>;
  static constexpr int channel_bytes = sizeof(channel);

  const Reader& reader;
  const tile_place& tile;
  const Pixel& outside;

  template <class Unit, int Count, int Before, int After>
  APERTURE_INLINE void load(register_row<Unit, Count, Before, After>& window, int x, int y, int down = 0) const {
    constexpr int bytes = register_row<Unit, Count>::piece_bytes;
    const box image = tile.image().in_units(channels);
    const index_t row = tile.row(y + down);
    window.load([&](int offset) {
      const int first = x * static_cast<int>(sizeof(Unit) / sizeof(channel)) + offset / channel_bytes;
      if (row < 0 || first < image.left || first + bytes / channel_bytes > image.right) {
        return across_border<bytes>(reader, tile, outside, first, row);
      }
      return inside<bytes>(first, row);
    });
  }

 private:
  template <int Bytes>
  [[nodiscard]] APERTURE_INLINE piece<Bytes> inside(int first, index_t row) const {
    if constexpr (Reader::addressable) {
      const auto* start = reinterpret_cast<const channel*>(reader.image.row(row, tile.frame) + tile.x) + first;
      if (reader.aligned) return *reinterpret_cast<const piece<Bytes>*>(start);
      return gather<Bytes>([&](int i) { return start[i]; });
    } else {
      return gather<Bytes>([&](int i) {
        const int which = wrap_index(first + i, int{channels});
        return reader.template read<channel>(tile.x + (first + i - which) / channels, which, row, tile.frame);
      });
    }
  }

  /// Out of line, because it is long, seldom run, and called from every piece of every row.
  template <int Bytes>
  APERTURE_HOST_DEVICE __attribute__((noinline)) static piece<Bytes> across_border(const Reader& reader,
                                                                                   tile_place tile,
                                                                                   const Pixel& outside, int first,
                                                                                   index_t row) {
    constexpr int count = Bytes / channel_bytes;
    channel values[count]{};
    APERTURE_UNROLL_BY(1)
    for (int i = 0; i < count; ++i) {
      APERTURE_UNROLL  // A run-time index would move the values out of their registers.
      for (int later = 1; later < count; ++later) values[later - 1] = values[later];
      const int which = wrap_index(first + i, int{channels});
      const index_t column = tile.column((first + i - which) / channels);
      values[count - 1] = column < 0 || row < 0 ? channel_at(outside, which)
                                                : reader.template read<channel>(column, which, row, tile.frame);
    }
    return bits_as<piece<Bytes>>(values);
  }

  template <int Bytes, class Read>
  APERTURE_INLINE static piece<Bytes> gather(const Read& read) {
    register_row<channel, Bytes / channel_bytes> values{};
    APERTURE_UNROLL
    for (int i = 0; i < Bytes / channel_bytes; ++i) values.set(i, read(i));
    return bits_as<piece<Bytes>>(values);
  }
};

}  // namespace aperture::detail
