// A launch on only some parts of the image, as the factorised method needs.
#pragma once

#include "aperture/sar/detail/tile_shape.hpp"

namespace aperture::sar::detail {

/// A part is a whole number of tiles.
struct part_choice {
  extent size{};  // of each, in pixels; empty for the image as a whole
  index_t first = 0;
  index_t count = 0;
  const std::uint8_t* marks = nullptr;  // for every part of the image, or null
  /// Each part has pulses of its own, and those with a mark are passed over. Otherwise they are the only ones done.
  bool own_pulses = false;
};

/// Lists the tiles of each chosen part. A tile that is not to be done is -1.
struct list_tiles {
  part_choice parts;
  tiling tiles;
  int* list;

  APERTURE_INLINE void operator()(index_t member, index_t chosen) const {
    const index_t part = parts.first + chosen;
    const pixel_index pixel =
        tiling{tiles.image, parts.size}.corner(part) + tiling{parts.size, tiles.tile}.corner(member);
    const bool marked = parts.marks != nullptr && parts.marks[part] != 0;
    const bool wanted =
        marked != parts.own_pulses && pixel.column < tiles.image.width && pixel.row < tiles.image.height;
    const index_t tile = pixel.row / tiles.tile.height * tiles.across() + pixel.column / tiles.tile.width;
    list[chosen * (parts.size.area() / tiles.tile.area()) + member] = wanted ? static_cast<int>(tile) : -1;
  }
};

}  // namespace aperture::sar::detail
