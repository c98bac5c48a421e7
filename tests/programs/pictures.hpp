// Image files as the references' pictures.
#pragma once

#include <numeric>

#include "examples/support/image_files.hpp"
#include "tests/io/npy_bytes.hpp"
#include "tests/reference/filters.hpp"
#include "tests/support/testing.hpp"

namespace testing {

using reference::picture;
using reference::storage;

/// The two lists of types are in the same order.
inline storage storage_of(const support::raster& image) { return static_cast<storage>(image.shape().type); }

inline picture picture_of(const support::raster& image, ap::index_t frame = 0) {
  const support::raster_shape& shape = image.shape();
  return reference::decode(image.row(0, frame), shape.row_bytes(), shape.size, {storage_of(image), shape.channels});
}

inline picture load(const std::filesystem::path& path) { return picture_of(support::read_image(path)); }

inline void save(const std::filesystem::path& path, const support::raster& image) {
  ap::io::output_file file(path);
  support::write_image(file, image);
  file.commit();
}

}  // namespace testing
