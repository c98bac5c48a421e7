// A folder of arrays or an .npz, as sar_image's input.
#pragma once

#include "examples/sar_image/recording.hpp"

namespace sar_image {

/// Throws for a flag that echoes need and lack, or that contradicts the arrays.
recording open_arrays(const std::filesystem::path& path, const flags& given);

/// Throws if there is a flag that only echoes take.
void refuse_echo_flags(const flags& given, const std::string& name);

/// Gives Earth-centred positions an image area, whose x is east and y north.
void place_on_earth(recording& input, const place_flag& center);

}  // namespace sar_image
