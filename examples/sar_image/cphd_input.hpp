// A CPHD file as sar_image's recording.
#pragma once

#include "examples/sar_image/recording.hpp"

namespace sar_image {

/// It keeps the pulses that --pulses and --dwell take. Throws in a build without pugixml.
recording open_cphd(const std::filesystem::path& path, const flags& given);

}  // namespace sar_image
