// The ways to find a value between samples.
#pragma once

namespace aperture {

/// SAR takes `linear` and `cubic`, samplers and warps take all but `area`, and `resize` takes all.
enum class interpolation : unsigned char {
  nearest,  ///< the nearest sample; midway between two, the later one
  linear,   ///< 2 samples on each axis
  cubic,    ///< 4 samples: Keys' cubic with A = -0.75 for images, and the cubic B-spline for SAR
  lanczos,  ///< 6 samples: Lanczos-3, with its weights scaled to sum to 1
  area,     ///< the mean of what an output pixel covers
};

}  // namespace aperture
