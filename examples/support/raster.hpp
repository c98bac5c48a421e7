// An image whose pixel type is known only at run time, as one from a file is.
#pragma once

#include <span>
#include <string>

#include "aperture/core.hpp"
#include "examples/support/annotations.hpp"
#include "examples/support/text.hpp"

namespace support {

namespace ap = aperture;

enum class sample_type : unsigned char { uint8, uint16, int16, float16, float32, float64 };

/// Calls `use` with a value of the library's type for `type`.
template <class Use>
decltype(auto) with_type(sample_type type, const Use& use) {
  switch (type) {
    case sample_type::uint8: return use(std::uint8_t{});
    case sample_type::uint16: return use(std::uint16_t{});
    case sample_type::int16: return use(std::int16_t{});
    case sample_type::float16: return use(ap::half{});
    case sample_type::float32: return use(float{});
    case sample_type::float64: break;
  }
  return use(double{});
}

/// As NumPy names it.
std::string name_of(sample_type type);

struct raster_shape {
  ap::extent size;
  int channels = 1;
  sample_type type = sample_type::uint8;
  ap::index_t frames = 1;

  [[nodiscard]] ap::index_t sample_bytes() const;
  [[nodiscard]] ap::index_t pixel_bytes() const { return channels * sample_bytes(); }
  [[nodiscard]] ap::index_t row_bytes() const { return size.width * pixel_bytes(); }
  /// In `double`, because a file may declare anything.
  [[nodiscard]] double bytes() const;
  bool operator==(const raster_shape&) const = default;
};

/// For people: "451 x 300 pixels of 3 x uint8".
std::string describe(const raster_shape& shape);

/// Interleaved pixels in host memory, with no gaps.
class raster {
 public:
  /// Throws `memory_error` if the machine could not hold it and work on it.
  explicit raster(const raster_shape& shape);

  [[nodiscard]] const raster_shape& shape() const { return shape_; }
  [[nodiscard]] annotations& stored() { return stored_; }
  [[nodiscard]] const annotations& stored() const { return stored_; }
  [[nodiscard]] band_layout bands() const { return stored_.bands.value_or(band_layout::usual(shape_.channels)); }
  [[nodiscard]] std::byte* row(ap::index_t y, ap::index_t frame = 0) { return bytes_.view().row(y, frame); }
  [[nodiscard]] const std::byte* row(ap::index_t y, ap::index_t frame = 0) const { return bytes_.view().row(y, frame); }

  template <class Pixel>
  [[nodiscard]] ap::host_view<Pixel> as() {
    return {reinterpret_cast<Pixel*>(bytes_.data()), shape_.size, 0, {shape_.frames}};
  }
  template <class Pixel>
  [[nodiscard]] ap::host_view<const Pixel> as() const {
    return {reinterpret_cast<const Pixel*>(bytes_.data()), shape_.size, 0, {shape_.frames}};
  }

  template <class Sample>
  [[nodiscard]] std::span<Sample> samples() {
    return {as<Sample>().data(), static_cast<std::size_t>(bytes_.bytes()) / sizeof(Sample)};
  }
  template <class Sample>
  [[nodiscard]] std::span<const Sample> samples() const {
    return {as<Sample>().data(), static_cast<std::size_t>(bytes_.bytes()) / sizeof(Sample)};
  }

 private:
  raster_shape shape_;
  annotations stored_;
  ap::host_image<std::byte> bytes_;
};

/// The first `channels` of each pixel.
raster first_channels(const raster& image, int channels);

/// With each sample as `saturate_cast` converts it.
raster converted(const raster& image, sample_type type);

/// Each channel of each frame as a frame of its own, and back.
raster split_channels(const raster& image);
raster join_channels(const raster& planes, int channels);

/// The upright image, for an orientation from 1 to 8 as EXIF and TIFF number them. Any other changes nothing.
raster upright(raster image, int orientation);

/// Cyan, magenta, yellow and black as RGB, with no colour profile. `inverted` means that 0 is full ink.
raster rgb_of_cmyk(const raster& inks, bool inverted);

}  // namespace support
