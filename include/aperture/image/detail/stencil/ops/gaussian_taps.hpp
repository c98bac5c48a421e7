// The taps of a Gaussian, as OpenCV chooses them.
#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "aperture/core/config.hpp"
#include "aperture/core/error.hpp"

namespace aperture::detail {

/// Tile code counts units in `int`.
inline constexpr int most_taps = 1 << 24;

/// Either of `size` and `sigma` may be 0, and then follows from the other.
template <class Channel>
int gaussian_size(int size, double sigma) {
  require(sigma >= 0 && sigma <= 1e6, "gaussian: sigma is ", sigma, ", but must be from 0 to ", 1e6);
  require(size != 0 || sigma > 0, "gaussian: it needs a sigma or a size, but both are 0");
  if (size == 0) size = static_cast<int>(std::lrint((sizeof(Channel) == 1 ? 6 : 8) * sigma + 1)) | 1;
  require(size > 0 && size % 2 == 1 && size <= most_taps, "gaussian: the size is ", size,
          ", but must be odd, and from 1 to ", most_taps - 1);
  return size;
}

template <class Channel>
APERTURE_OUT_OF_LINE std::vector<double> gaussian_taps(int size, double sigma) {
  size = gaussian_size<Channel>(size, sigma);
  std::vector<double> taps;
  if (sigma == 0 && size == 3) taps = {1, 2, 1};
  if (sigma == 0 && size == 5) taps = {1, 4, 6, 4, 1};
  if (sigma == 0 && size == 7) taps = {2, 7, 14, 18, 14, 7, 2};
  if (sigma == 0 && size == 9) taps = {4, 13, 30, 51, 60, 51, 30, 13, 4};
  if (taps.empty()) {
    if (sigma == 0) sigma = 0.15 * size + 0.35;
    for (int x = -size / 2; x <= size / 2; ++x) taps.push_back(std::exp(-0.5 * (x / sigma) * (x / sigma)));
  }
  const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= total;
  return taps;
}

/// Whole numbers that sum to `total`. From the ends inwards each passes its rounding error on; the centre takes the
/// rest.
APERTURE_OUT_OF_LINE void quantise_taps(std::vector<double>& taps, double total) {
  double carry = 0;
  double rest = total;
  for (std::size_t i = 0; i < taps.size() / 2; ++i) {
    const double wanted = total * taps[i] + carry;
    taps[i] = taps[taps.size() - 1 - i] = std::nearbyint(wanted);
    carry = wanted - taps[i];
    rest -= 2 * taps[i];
  }
  taps[taps.size() / 2] = rest;
}

}  // namespace aperture::detail
