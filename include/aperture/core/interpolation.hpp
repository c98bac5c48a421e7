// The ways to find a value between samples.
#pragma once

namespace aperture {

/// For SAR, `cubic` is the cubic B-spline.
enum class interpolation : unsigned char { linear, cubic };

}  // namespace aperture
