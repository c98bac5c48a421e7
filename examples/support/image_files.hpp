// PNG, JPEG, TIFF and .npy files. Every function throws an error that names the file and the cause.
#pragma once

#include <filesystem>

#include "aperture/io/output_file.hpp"
#include "examples/support/raster.hpp"

namespace support {

/// The format comes from the content. Values are as stored, with no gamma or colour profile applied, and the image is
/// turned upright where the file says how.
raster read_image(const std::filesystem::path& path);

/// Throws unless the format that the name ends in can hold such an image as it is.
void require_writable_as(const std::filesystem::path& path, const raster_shape& shape);

/// In the format that the file's name ends in. It warns of each annotation that the format cannot hold.
void write_image(ap::io::output_file& file, const raster& image);

}  // namespace support
