#include "examples/support/raster.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "examples/support/program.hpp"

namespace support {
namespace {

using ap::index_t;

/// Copies `count` items of `bytes`, which lie the given steps apart.
void copy_items(const std::byte* from, index_t from_step, std::byte* to, index_t to_step, index_t count,
                index_t bytes) {
  for (index_t i = 0; i < count; ++i) {
    for (index_t byte = 0; byte < bytes; ++byte) to[i * to_step + byte] = from[i * from_step + byte];
  }
}

template <class Sample>
void remove_inks(const raster& inks, bool inverted, raster& colours) {
  constexpr unsigned full = std::numeric_limits<Sample>::max();
  const auto paper = [&](unsigned ink) { return inverted ? ink : full - ink; };
  const auto* from = inks.as<ap::pixel<Sample, 4>>().data();
  auto* to = colours.as<ap::pixel<Sample, 3>>().data();
  for (index_t i = 0; i < inks.shape().size.area() * inks.shape().frames; ++i) {
    for (int c = 0; c < 3; ++c)
      to[i][c] = static_cast<Sample>((paper(from[i][c]) * paper(from[i][3]) + full / 2) / full);
  }
}

}  // namespace

std::string name_of(sample_type type) {
  return std::array{"uint8", "uint16", "int16", "float16", "float32", "float64"}[static_cast<std::size_t>(type)];
}

index_t raster_shape::sample_bytes() const {
  return with_type(type, [](auto sample) { return index_t{sizeof sample}; });
}

double raster_shape::bytes() const {
  return static_cast<double>(size.width) * static_cast<double>(size.height) *
         static_cast<double>(frames * pixel_bytes());
}

std::string describe(const raster_shape& shape) {
  return message(shape.frames == 1 ? "" : message(shape.frames, " frames of "), shape.size, " pixels of ",
                 shape.channels == 1 ? "" : message(shape.channels, " x "), name_of(shape.type));
}

raster::raster(const raster_shape& shape) : shape_(shape) {
  if (shape.bytes() > 1e7) require_host_memory(2 * shape.bytes(), "an image of " + describe(shape));
  bytes_ = ap::host_image<std::byte>({shape.row_bytes(), shape.size.height}, shape.frames);
}

raster converted(const raster& image, sample_type type) {
  const raster_shape& shape = image.shape();
  raster result({shape.size, shape.channels, type, shape.frames});
  with_type(shape.type, [&]<class From>(From) {
    with_type(type, [&]<class To>(To) {
      std::ranges::transform(image.samples<From>(), result.samples<To>().begin(),
                             [](From sample) { return ap::saturate_cast<To>(sample); });
    });
  });
  return result;
}

raster first_channels(const raster& image, int channels) {
  const raster_shape& shape = image.shape();
  raster part({shape.size, channels, shape.type, shape.frames});
  const index_t kept = part.shape().pixel_bytes();
  copy_items(image.row(0), shape.pixel_bytes(), part.row(0), kept, shape.size.area() * shape.frames, kept);
  return part;
}

raster split_channels(const raster& image) {
  const raster_shape& shape = image.shape();
  const index_t bytes = shape.sample_bytes();
  raster planes({shape.size, 1, shape.type, shape.frames * shape.channels});
  for (index_t plane = 0; plane < planes.shape().frames; ++plane) {
    copy_items(image.row(0, plane / shape.channels) + plane % shape.channels * bytes, shape.pixel_bytes(),
               planes.row(0, plane), bytes, shape.size.area(), bytes);
  }
  return planes;
}

raster join_channels(const raster& planes, int channels) {
  const raster_shape& shape = planes.shape();
  const index_t bytes = shape.sample_bytes();
  raster image({shape.size, channels, shape.type, shape.frames / channels});
  for (index_t plane = 0; plane < shape.frames; ++plane) {
    copy_items(planes.row(0, plane), bytes, image.row(0, plane / channels) + plane % channels * bytes, bytes * channels,
               shape.size.area(), bytes);
  }
  return image;
}

raster upright(raster image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const raster_shape stored = image.shape();
  const bool transposed = orientation >= 5;
  const bool columns_reversed = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool rows_reversed = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const index_t next_column = columns_reversed ? -stored.pixel_bytes() : stored.pixel_bytes();
  const index_t next_row = rows_reversed ? -stored.row_bytes() : stored.row_bytes();

  const ap::extent size = transposed ? ap::extent{stored.size.height, stored.size.width} : stored.size;
  raster turned({size, stored.channels, stored.type, stored.frames});
  for (index_t frame = 0; frame < stored.frames; ++frame) {
    const std::byte* corner = image.row(rows_reversed ? stored.size.height - 1 : 0, frame) +
                              (columns_reversed ? stored.row_bytes() - stored.pixel_bytes() : 0);
    for (index_t y = 0; y < size.height; ++y) {
      copy_items(corner + y * (transposed ? next_column : next_row), transposed ? next_row : next_column,
                 turned.row(y, frame), stored.pixel_bytes(), size.width, stored.pixel_bytes());
    }
  }
  return turned;
}

raster rgb_of_cmyk(const raster& inks, bool inverted) {
  const raster_shape& shape = inks.shape();
  raster colours({shape.size, 3, shape.type, shape.frames});
  if (shape.type == sample_type::uint8) {
    remove_inks<std::uint8_t>(inks, inverted, colours);
  } else {
    remove_inks<std::uint16_t>(inks, inverted, colours);
  }
  return colours;
}

}  // namespace support
