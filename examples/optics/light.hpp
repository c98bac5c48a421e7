// What both optics programs do with their images: check the values, and write intensities.
#pragma once

#include <string>

#include "examples/support/raster.hpp"

namespace instruments {

namespace ap = aperture;

/// Throws `argument_error`, saying where, if a value of a `float32` or `float64` image is NaN or beyond +-`limit`.
void require_bounded(const support::raster& image, const std::string& what, double limit);

/// Throws if the finest detail that the optics pass, in pixels, is larger than the image. The result would be blank,
/// and the usual cause is a wavelength in nanometres.
void require_detail(double finest, ap::extent size);

/// Throws if a file of this name could not hold intensities of this shape.
void require_intensity_file(const std::string& path, support::raster_shape shape);

/// A .npy or TIFF file gets the values. A PNG or JPEG gets them scaled from black to white. Returns a description.
std::string write_intensity(const std::string& path, const support::raster& intensity);

}  // namespace instruments
