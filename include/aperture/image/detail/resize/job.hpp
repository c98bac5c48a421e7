// A resize as its kernels see it. They count a row in channels, and take the number in a pixel at run time, so one
// kernel serves pixels of one to four.
#pragma once

#include "aperture/image/detail/readers.hpp"
#include "aperture/image/detail/resize/tap_tables.hpp"
#include "aperture/image/detail/resize/taps.hpp"

namespace aperture::detail {

/// The same memory, with each channel as a pixel.
template <class Pixel, class Space>
auto as_channels(const image_view<Pixel, Space>& image) {
  using plain = std::remove_const_t<Pixel>;
  using channel = with_const_of<Pixel, channel_of<plain>>;
  return image_view<channel, Space>{reinterpret_cast<channel*>(image.data()),
                                    {image.width() * channel_count<plain>, image.height()},
                                    image.pitch(),
                                    {image.frames(), image.frame_stride()}};
}

/// A texture with the `row(y, frame)[channel]` of such a view.
template <class Pixel, class Reader>
struct texture_channels {
  using value_type = channel_of<Pixel>;

  struct row_ref {
    const Reader& reader;
    index_t y;

    APERTURE_INLINE value_type operator[](int x) const {
      return reader.template read<value_type>(x / channel_count<Pixel>, x % channel_count<Pixel>, y, 0);
    }
  };

  Reader reader;

  [[nodiscard]] APERTURE_INLINE row_ref row(index_t y, index_t /*frame*/) const { return {reader, y}; }
};

/// `Input` is a view of channels, or `texture_channels`.
template <class Input, class Out, class Space>
struct resize_job {
  using in = typename Input::value_type;
  using out = Out;
  static constexpr bool addressable = image_like<Input>;

  Input input;
  image_view<Out, Space> output;
  resize_axis across;
  resize_axis down;
  int channels;
  divisor by_channels{static_cast<std::uint32_t>(channels)};

  [[nodiscard]] extent size() const { return {across.to, down.to}; }
  [[nodiscard]] APERTURE_INLINE int input_width() const { return across.from * channels; }
  [[nodiscard]] double output_channels() const { return static_cast<double>(output.size().area() * output.frames()); }

  [[nodiscard]] APERTURE_INLINE int pixel_of(int x) const {
    return static_cast<int>(by_channels.quotient_of(static_cast<std::uint32_t>(x)));
  }

  /// The pixels that a tile of channels touches.
  [[nodiscard]] APERTURE_INLINE tile_pixels pixels_of(const output_tile& tile) const {
    const int first = pixel_of(static_cast<int>(tile.x));
    return {first, static_cast<int>(tile.y), pixel_of(static_cast<int>(tile.x) + tile.width - 1) - first + 1,
            tile.height};
  }
};

}  // namespace aperture::detail
