// A reader and a writer for each format. The C libraries report a failure through a callback, which here throws.
#pragma once

#include <functional>
#include <string_view>

#include "aperture/io/output_file.hpp"
#include "examples/support/input_file.hpp"
#include "examples/support/raster.hpp"

namespace support {

using ap::io::output_file;

raster read_png(input_file& file);
raster read_jpeg(input_file& file);
raster read_tiff(input_file& file);
raster read_npy(const std::filesystem::path& path);

void write_png(output_file& file, const raster& image);
/// For a large grey picture that is not held whole. Several threads call `read(first_row, rows)`, and each compresses
/// its own.
void write_grey_png(output_file& file, ap::extent size,
                    const std::function<void(ap::index_t, ap::host_view<std::uint8_t>)>& read);
void write_jpeg(output_file& file, const raster& image);
void write_tiff(output_file& file, const raster& image);
void write_npy(output_file& file, const raster& image);

/// The orientation in an EXIF block, which starts with its byte order. It is 1, upright, if the block has none.
int exif_orientation(std::string_view block);

/// The image's colour profile if that is for such channels as it has, and otherwise nothing.
inline std::string_view fitting_profile(const raster& image) {
  constexpr std::size_t space_offset = 16;
  const std::string_view profile = image.stored().icc_profile;
  const bool fits = profile.size() > space_offset &&
                    profile.substr(space_offset).starts_with(image.bands().colours == 3 ? "RGB " : "GRAY");
  return fits ? profile : std::string_view{};
}

/// Refuses a size that the file could not hold even at `best_ratio`, its format's best compression.
inline void require_plausible(const input_file& file, ap::extent size, double bytes, double best_ratio) {
  file.require(bytes <= best_ratio * static_cast<double>(file.size()), "is damaged or truncated: it declares ", size,
               " pixels, which ", file.size(), " bytes cannot hold");
}

}  // namespace support
