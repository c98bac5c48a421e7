// PNG files, through libpng.
#pragma once

#include <cstdint>

#include "aperture/core/view.hpp"
#include "aperture/io/output_file.hpp"

namespace support {

/// Writes 8-bit grey, with the image's last row at the top.
void write_png_bottom_up(aperture::io::output_file& file, aperture::host_view<const std::uint8_t> picture);

}  // namespace support
