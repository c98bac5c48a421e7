// The definitions of the filters as plain loops. They share no mathematics with the library, and round only where
// they are given a `storage`.
#pragma once

#include "aperture/image/border.hpp"
#include "tests/reference/picture.hpp"

namespace reference {

struct border {
  ap::border_mode mode = ap::border_mode::mirror;
  ap::channel_values value{};

  /// With the constant as an image of that type would hold it.
  [[nodiscard]] border of(storage type) const;
};

/// Walks back into the image, a bounce or a lap at a time. The mode is not `constant`.
ap::index_t inside(ap::index_t at, ap::index_t count, ap::border_mode mode);

/// Any pixel, inside the image or beyond it.
double sample(const picture& image, ap::index_t x, ap::index_t y, int channel, const border& edge);

/// `weights` is a picture of one channel. An anchor of -1 is its centre.
picture correlate(const picture& image, const picture& weights, const border& edge, int anchor_x = -1,
                  int anchor_y = -1);
picture correlate(const picture& image, const std::vector<double>& row, const std::vector<double>& column,
                  const border& edge, int anchor_x = -1, int anchor_y = -1);

/// Of an image that is stored as `type`, and so in fixed point for integers.
picture gaussian(const picture& image, int size, double sigma, storage type, const border& edge);
picture gray(const picture& image, storage type, bool blue_first = false);

/// `size` is 1, 3, 5 or 7, or -1 for Scharr.
picture sobel(const picture& image, int size, int x_order, int y_order, const border& edge);
picture sobel_magnitude(const picture& image, int size, bool euclidean, const border& edge);
picture laplacian(const picture& image, int size, const border& edge);

/// The value of that `rank`, from 0, among the pixels where `mask` is not 0; -1 is the largest. NaN is the largest.
picture ranked(const picture& image, const picture& mask, int rank, const border& edge, int anchor_x = -1,
               int anchor_y = -1);
/// Any NaN under the mask gives NaN.
picture extreme(const picture& image, const picture& mask, bool least, const border& edge, int anchor_x = -1,
                int anchor_y = -1);
picture ones(ap::extent size);

/// Not rounded.
picture pyramid_down(const picture& image, ap::extent size, const border& edge);
picture pyramid_up(const picture& image, ap::extent size);

/// Grey, a Gaussian of `blur` taps (0 for none), and Sobel's magnitude.
picture edges(const picture& image, storage type, int blur, bool euclidean, const border& edge);

}  // namespace reference
