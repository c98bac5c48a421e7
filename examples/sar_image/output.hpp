// The files that sar_image writes.
#pragma once

#include "examples/sar_image/processor.hpp"

namespace sar_image {

/// The outputs, each .npy followed by its .json. Throws for an extension that names no format.
std::vector<std::filesystem::path> output_files(const flags& given);

/// No file appears until all are written.
template <ap::real T>
void write_outputs(const flags& given, const grid& pixels, const product<T>& made);

}  // namespace sar_image
