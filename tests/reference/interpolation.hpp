// Resizing and sampling from their definitions, in `long double`.
#pragma once

#include <array>

#include "aperture/core/interpolation.hpp"
#include "tests/reference/filters.hpp"

namespace reference {

/// An image that need not be a `picture`, because it may be too large for one.
struct source {
  ap::extent size;
  int channels;
  std::function<double(ap::index_t x, ap::index_t y, int channel)> at;
};

/// The picture must outlive it.
source source_of(const picture& image);

struct resizing {
  ap::extent size;
  ap::interpolation filter = ap::interpolation::linear;
  bool antialias = false;
  /// Not 0 for OpenCV's exact linear resize: weights are rounded to so many bits, and the result to a whole number.
  int weight_bits = 0;
};

/// The bits for a resize between these types.
int weight_bits_of(const resizing& how, storage input, storage output);

/// A part of the resized image.
picture resize(const source& image, const resizing& how, ap::rectangle part);
picture resize(const picture& image, const resizing& how);

/// The image at each (x, y) of `points`, a picture of two channels. No point may be NaN or beyond 2^50.
picture sample(const source& image, const picture& points, ap::interpolation filter, const border& edge);

/// `matrix` (x, y, 1) for each pixel of `part`. The matrix is row by row.
picture projected_points(const std::array<double, 9>& matrix, ap::rectangle part);

}  // namespace reference
