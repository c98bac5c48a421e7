// Where a chain's first op finds its pixels: global memory, a texture, or two images at once.
#pragma once

#include "aperture/image/border.hpp"
#include "aperture/image/detail/box.hpp"
#include "aperture/image/detail/complex_parts.hpp"
#include "aperture/image/detail/registers.hpp"

namespace aperture::detail {

/// A tile's place in the input.
struct tile_place {
  index_t x;
  index_t y;
  index_t frame;
  extent image_size;
  border_mode border;

  /// The image in the tile's coordinates, cut off far beyond any halo.
  [[nodiscard]] APERTURE_INLINE box image() const {
    const auto near = [](index_t distance) { return static_cast<int>(smaller(distance, index_t{1} << 28)); };
    return {-near(x), -near(y), near(image_size.width - x), near(image_size.height - y)};
  }

  /// The image's column or row for one of the tile's, or -1 beyond a constant border.
  [[nodiscard]] APERTURE_INLINE index_t column(int at) const { return border_index(x + at, image_size.width, border); }
  [[nodiscard]] APERTURE_INLINE index_t row(int at) const { return border_index(y + at, image_size.height, border); }
};

template <class Pixel, class Space>
struct memory_reader {
  static constexpr bool addressable = true;
  template <class Unit, int Count>
  using group = unaligned_row<Unit, Count>;

  image_view<const Pixel, Space> image;
  bool aligned;  // whether every row of every tile starts on a multiple of 16 bytes

  template <class Unit>
  [[nodiscard]] APERTURE_INLINE Unit read(index_t column, int channel, index_t row, index_t frame) const {
    return reinterpret_cast<const Unit*>(&image(column, row, frame))[channel];
  }

  /// Every `stride`th row from (x, y), which is inside the image. `x` counts units from the tile's corner.
  template <class Unit>
  [[nodiscard]] APERTURE_INLINE strided<const Unit, index_t> column_at(const tile_place& tile, int x, index_t y,
                                                                       int stride) const {
    return {reinterpret_cast<const Unit*>(image.row(tile.y + y, tile.frame) + tile.x) + x, image.pitch() * stride};
  }
};

template <class Pixel, class Space>
memory_reader<std::remove_const_t<Pixel>, Space> reader_of(const image_view<Pixel, Space>& image, index_t left = 0) {
  return {image, image.is_aligned(16) && left * index_t{sizeof(Pixel)} % 16 == 0};
}

template <class TextureRef>
struct texture_reader {
  static constexpr bool addressable = false;

  TextureRef texture;

  template <class Unit>
  [[nodiscard]] APERTURE_INLINE Unit read(index_t column, int channel, index_t row, index_t /*frame*/) const {
    const auto whole = call_user(texture, static_cast<int>(column), static_cast<int>(row));
    if constexpr (sizeof(Unit) == sizeof(whole)) {
      return relabelled<Unit>(whole);
    } else {
      Unit chosen = whole[0];  // A run-time index would move the pixel out of its registers.
      APERTURE_UNROLL
      for (int other = 1; other < channel_count<std::remove_const_t<decltype(whole)>>; ++other) {
        if (channel == other) chosen = whole[other];
      }
      return chosen;
    }
  }
};

/// What is at the same place in two images: pixels, pointers or groups.
template <class A, class B>
struct both {
  A first;
  B second;

  APERTURE_INLINE auto operator[](int which) const {
    using one = std::remove_cvref_t<decltype(first[which])>;
    using other = std::remove_cvref_t<decltype(second[which])>;
    return both<one, other>{first[which], second[which]};
  }

  APERTURE_INLINE auto next() {
    return both<decltype(first.next()), decltype(second.next())>{first.next(), second.next()};
  }
};

template <class A, class B, class Space>
struct zip_reader {
  static constexpr bool addressable = true;

  template <class Unit, int Count>
  struct group : both<unaligned_row<A, Count>, unaligned_row<B, Count>> {
    static constexpr bool possible = unaligned_row<A, Count>::possible && unaligned_row<B, Count>::possible;
    static constexpr int overreach = larger(unaligned_row<A, Count>::overreach, unaligned_row<B, Count>::overreach);

    APERTURE_INLINE void load(both<const A*, const B*> from, bool whole_pieces) {
      this->first.load(from.first, whole_pieces);
      this->second.load(from.second, whole_pieces);
    }

    [[nodiscard]] APERTURE_INLINE both<register_row<A, Count>, register_row<B, Count>> units() const {
      return {this->first.units(), this->second.units()};
    }
  };

  memory_reader<A, Space> first;
  memory_reader<B, Space> second;
  bool aligned = first.aligned && second.aligned;

  template <class Unit>
  [[nodiscard]] APERTURE_INLINE Unit read(index_t column, int /*channel*/, index_t row, index_t frame) const {
    return {first.image(column, row, frame), second.image(column, row, frame)};
  }

  template <class Unit>
  [[nodiscard]] APERTURE_INLINE auto column_at(const tile_place& tile, int x, index_t y, int stride) const {
    return both<strided<const A, index_t>, strided<const B, index_t>>{first.template column_at<A>(tile, x, y, stride),
                                                                      second.template column_at<B>(tile, x, y, stride)};
  }
};

}  // namespace aperture::detail
