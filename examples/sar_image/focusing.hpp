// sar_image's autofocus, which comes before the image that is written.
#pragma once

#include "aperture/sar/autofocus_options.hpp"
#include "examples/sar_image/grid.hpp"

namespace sar_image {

/// `pixels` is the user's grid, and `free_bytes` the most memory that the machine could give.
ap::sar::autofocus_result find_correction(const flags& given, const collection& data, const grid& pixels, bool on_gpu,
                                          double free_bytes);

}  // namespace sar_image
