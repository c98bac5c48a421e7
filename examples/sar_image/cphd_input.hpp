// A CPHD file as sar_image's collection.
#pragma once

#include "examples/sar_image/collection.hpp"

namespace sar_image {

/// Throws in a build without pugixml.
collection open_cphd(const std::filesystem::path& path, const flags& given);

}  // namespace sar_image
