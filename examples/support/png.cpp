#include "examples/support/png.hpp"

#include <png.h>

#include <vector>

namespace support {

void write_png_bottom_up(aperture::io::output_file& file, aperture::host_view<const std::uint8_t> picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width());
  image.height = static_cast<png_uint_32>(picture.height());
  image.format = PNG_FORMAT_GRAY;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> encoded(bytes);
  const auto upwards = static_cast<png_int_32>(-picture.pitch());
  const bool written =
      png_image_write_to_memory(&image, encoded.data(), &bytes, 0, picture.data(), upwards, nullptr) != 0;
  aperture::io::detail::require_of(file.path(), written, "cannot be written as PNG: ", image.message);
  file.write({encoded.data(), bytes});
}

}  // namespace support
