// Warnings of the mistakes that people make in the input, which would otherwise give a wrong picture in silence.
#pragma once

#include "examples/sar_image/recording.hpp"

namespace sar_image {

/// Of units, frames and precision. A CPHD file's standard settles those.
void warn_of_mistakes(const recording& input, const flags& given);

/// Of Gotcha files from several polarisations or passes.
void warn_of_mixed_files(const std::vector<std::filesystem::path>& files, const ap::sar::collection& data);

}  // namespace sar_image
