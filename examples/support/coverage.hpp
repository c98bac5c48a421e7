// Pixels that count for less than others: those with no data, and transparent ones.
//
// A gap is a sample that equals the image's no-data value. In colour it is a pixel whose samples all do. While a
// program works on an image with gaps, that is in floating point and they are NaN.
#pragma once

#include <functional>

#include "examples/support/raster.hpp"

namespace support {

using raster_function = std::function<raster(const raster&)>;

bool has_gaps(const raster& image);

/// As `float32` or `float64`, whichever holds both its own samples and `other`, with NaN in the gaps.
raster widened(const raster& image, sample_type other = sample_type::float32);

/// The way back. NaN becomes the nearest value to `no_data` that `type` has, and data that would equal it moves a step.
raster narrowed(const raster& wide, sample_type type, std::optional<double> no_data);

/// Puts NaN wherever `other` has it. Both are wide, and of one shape.
void copy_gaps(const raster& other, raster& wide);

/// Weighs only the data. A result that has less than half of its weight there is a gap.
raster resample_around_gaps(const raster& wide, const raster_function& resample);

/// Weighs each colour by its pixel's alpha. An image with no straight alpha is only resampled.
raster resample_by_alpha(const raster& image, const raster_function& resample);

/// For whole numbers with premultiplied alpha.
raster with_straight_alpha(const raster& image);

}  // namespace support
