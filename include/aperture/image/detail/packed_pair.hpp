// SWAR (SIMD within a register). At memory bandwidth a GPU has about 22 instructions for each 8-bit pixel, so a stencil
// computes two neighbours at once, in the 16-bit halves of a register. Stencils are templates over this type and plain
// numbers alike.
#pragma once

#include "aperture/core/pixel.hpp"

namespace aperture::detail {

/// low + 65536 high, modulo 2^32. Sums and multiples of that are those of each half, for negative numbers too: a
/// borrow from the high half is paid back when the low half is made positive.
struct packed_pair {
  std::uint32_t bits;

  /// Adding this makes each half positive, and so independent of the other.
  static constexpr std::uint32_t bias = 0x80008000;
};

/// The same value, as a term of a sum of type `Sum`.
template <class Sum, class Lane>
APERTURE_INLINE auto widen(const Lane& value) {
  if constexpr (std::same_as<Lane, packed_pair>) {
    static_assert(sizeof(Sum) == 2);
    return value;
  } else {
    return static_cast<Sum>(value);
  }
}

/// sum + weight value.
template <class Sum, class Weight>
APERTURE_INLINE Sum add_term(const Sum& sum, Weight weight, const Sum& value) {
  if constexpr (real<Sum>) {
    return fused_multiply_add(static_cast<Sum>(weight), value, sum);
  } else if constexpr (std::same_as<Sum, packed_pair>) {
    return {add_term(sum.bits, weight, value.bits)};
  } else {
    return static_cast<Sum>(sum + static_cast<Sum>(weight) * value);
  }
}

/// Of pairs that are not negative.
APERTURE_INLINE packed_pair larger(packed_pair a, packed_pair b) { return {larger_halves(a.bits, b.bits)}; }
APERTURE_INLINE packed_pair smaller(packed_pair a, packed_pair b) { return {smaller_halves(a.bits, b.bits)}; }

/// The bytes of a sum that is not negative.
APERTURE_INLINE std::uint16_t high_byte(std::uint16_t value) { return value >> 8U; }
APERTURE_INLINE std::uint16_t low_byte(std::uint16_t value) { return value & 0xffU; }
APERTURE_INLINE packed_pair high_byte(packed_pair pair) { return {permute_bytes(pair.bits, 0, 0x4341)}; }
APERTURE_INLINE packed_pair low_byte(packed_pair pair) { return {pair.bits & 0x00ff00ffU}; }

/// value / 256, with halves rounded up.
APERTURE_INLINE std::uint8_t rounded_high_byte(std::uint16_t value) {
  return static_cast<std::uint8_t>(high_byte(static_cast<std::uint16_t>(value + 0x80)));
}
APERTURE_INLINE packed_pair rounded_high_byte(packed_pair pair) { return {(pair.bits + 0x00800080U) >> 8U}; }

template <std::signed_integral T>
APERTURE_INLINE T absolute(T value) {
  return static_cast<T>(value < 0 ? -value : value);
}

APERTURE_INLINE packed_pair absolute(packed_pair pair) {
  return {larger_halves(packed_pair::bias + pair.bits, packed_pair::bias - pair.bits) - packed_pair::bias};
}

/// `saturate_cast`, for a signed pair too. Each half of the result then holds a finished `Out`.
template <class Out, class Lane>
APERTURE_INLINE auto narrow(const Lane& value) {
  constexpr std::uint32_t bias = packed_pair::bias;
  if constexpr (!std::same_as<Lane, packed_pair>) {
    return saturate_cast<Out>(value);
  } else if constexpr (std::same_as<Out, std::int16_t>) {
    return packed_pair{(value.bits + bias) ^ bias};
  } else {
    static_assert(std::same_as<Out, std::uint8_t>);  // Only the low byte of each half is kept.
    return packed_pair{smaller_halves(larger_halves(value.bits + bias, bias), bias + 0x00ff00ffU)};
  }
}

}  // namespace aperture::detail
