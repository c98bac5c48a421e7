// A 16-bit floating-point number for storage. Arithmetic on it is done in `float`.
#pragma once

#include <cstdint>

#include "aperture/core/detail/simd/swar.hpp"

namespace aperture {

/// IEEE binary16, laid out as CUDA's `__half`. Conversion to it rounds to nearest, with ties to even.
struct APERTURE_MAY_ALIAS half {
  std::uint16_t bits;

  half() = default;
  APERTURE_INLINE explicit half(float value) : bits(detail::half_bits_of(value)) {}
  APERTURE_INLINE operator float() const { return detail::float_of_half_bits(bits); }
};

}  // namespace aperture
