// The part of the input that a tile of a warp is expected to read, in shared memory.
#pragma once

#include "aperture/core/detail/launch/tile_grid.hpp"
#include "aperture/image/detail/row_transfers.hpp"
#include "aperture/image/detail/warp/sampling.hpp"

namespace aperture::detail {

/// How the footprints of a tile's four corners lie.
enum class box_fit : unsigned char { partly, wholly, beyond_constant_border };

/// It is empty if it would not fit. `corner` is the offset of its first pixel.
struct alignas(16) staged_box {
  index_t left = 0;
  index_t top = 0;
  int width = 0;
  int height = 0;
  int pitch = 0;
  int corner = 0;
  box_fit fit = box_fit::partly;
};

/// The box around the tile's corners, for `room` bytes from `start` on.
template <interpolation Filter, real T, class Image, class Map>
APERTURE_INLINE staged_box box_around(const Image& image, const Map& map, const output_tile& tile, int start,
                                      int room) {
  constexpr int taps = footprint<Filter>::taps;
  index_t low[2] = {INT64_MAX, INT64_MAX};
  index_t high[2] = {INT64_MIN, INT64_MIN};
  APERTURE_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const auto at =
        map.line(tile.x, tile.y + (corner < 2 ? 0 : tile.height - 1), tile.frame)(corner % 2 * (tile.width - 1));
    const index_t first[2] = {first_tap<Filter>(split<T>(bounded(at.x))), first_tap<Filter>(split<T>(bounded(at.y)))};
    for (int i = 0; i < 2; ++i) {
      low[i] = smaller(low[i], first[i] - Map::bulge);
      high[i] = larger(high[i], first[i] + taps + Map::bulge);
    }
  }
  const index_t left = larger(low[0], index_t{0});
  const index_t top = larger(low[1], index_t{0});
  const index_t width = smaller(high[0], image.size.width) - left;
  const index_t height = smaller(high[1], image.size.height) - top;
  if ((width <= 0 || height <= 0) && image.border == border_mode::constant)
    return {.fit = box_fit::beyond_constant_border};
  if (width < taps || height < taps || larger(width, height) > 4096) return {};

  // With the image's pitch modulo 16, every row keeps its misalignment.
  const auto& pixels = image.reader.image;
  const int pitch =
      staged_pitch(static_cast<int>(width * index_t{sizeof(*pixels.data())})) + static_cast<int>(pixels.pitch() & 15);
  if (static_cast<int>(height) * pitch + 16 > room) return {};
  const bool whole = width == high[0] - low[0] && height == high[1] - low[1];
  return {left,
          top,
          static_cast<int>(width),
          static_cast<int>(height),
          pitch,
          start + misalignment(&pixels(left, top, tile.frame)),
          whole ? box_fit::wholly : box_fit::partly};
}

template <int Threads, class Pixel, class Space>
APERTURE_INLINE void stage_box(const image_view<const Pixel, Space>& image, index_t frame, const staged_box& box,
                               std::byte* shared, int thread) {
  if (box.height == 0) return;
  constexpr int bytes = sizeof(Pixel);
  const auto* first = reinterpret_cast<const std::byte*>(&image(box.left, box.top, frame));
  stage_rows<Threads>(row_part::of(box.left * bytes, box.width * bytes, image.width() * bytes), box.height, true,
                      image.pitch(), box.pitch, thread, [&](int row) {
                        return row_move{first + row * image.pitch(), shared + (box.corner + row * box.pitch)};
                      });
  finish_copies();
}

/// A rectangle of the input that a thread can read with no border test: the staged box, or the image itself.
template <interpolation Filter, real T, class Pixel, class Offset>
struct input_window {
  const std::byte* corner;
  Offset pitch;
  index_t left;
  index_t top;
  int width;
  int height;

  /// A coordinate beyond what `floor_of` takes gives a number that is beyond any window too.
  template <real Coordinate>
  [[nodiscard]] APERTURE_INLINE bool holds(const floored<Coordinate>& x, const floored<Coordinate>& y) const {
    const auto places = [](int length) {
      return static_cast<unsigned>(larger(length - footprint<Filter>::taps + 1, 0));
    };
    return from(x, left) < places(width) && from(y, top) < places(height);
  }

  template <real Coordinate>
  [[nodiscard]] APERTURE_INLINE auto blend_at(const floored<Coordinate>& x, const floored<Coordinate>& y) const {
    const Offset offset =
        static_cast<int>(from(y, top)) * pitch + static_cast<int>(from(x, left)) * Offset{sizeof(Pixel)};
    return blend<Pixel>(corner + offset, pitch, axis_sample<Filter, T>::at(x), axis_sample<Filter, T>::at(y));
  }

 private:
  /// Where the footprint starts, modulo 2^64.
  template <real Coordinate>
  APERTURE_INLINE static std::uint64_t from(const floored<Coordinate>& at, index_t origin) {
    return static_cast<std::uint64_t>(at.whole) +
           static_cast<std::uint64_t>(first_tap<Filter>(floored<Coordinate>{0, at.fraction}) - origin);
  }
};

}  // namespace aperture::detail
