// SWAR (SIMD within a register): intrinsics for the bytes, 16-bit pairs and half-precision numbers in a 32-bit word.
// Each has a portable form that gives the same bits on the CPU.
#pragma once

#include <cstdint>

#include "aperture/core/detail/simd/intrinsics.hpp"

namespace aperture::detail {

/// Each hexadecimal digit of `selector` picks a byte of the result: 0 to 3 from `low`, 4 to 7 from `high`.
APERTURE_INLINE std::uint32_t permute_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
#if defined(__CUDA_ARCH__)
  return __byte_perm(low, high, selector);
#else
  const std::uint64_t both = std::uint64_t{high} << 32U | low;
  std::uint32_t result = 0;
  for (unsigned place = 0; place < 4; ++place) {
    result |= static_cast<std::uint32_t>(both >> 8 * (selector >> 4 * place & 7U) & 0xffU) << 8 * place;
  }
  return result;
#endif
}

/// The word that starts `address` % 4 bytes into `low`, and ends in `high`. A GPU needs no selector for that.
APERTURE_INLINE std::uint32_t straddling_word(std::uint32_t low, std::uint32_t high, std::uint32_t address) {
#if defined(__CUDA_ARCH__)
  std::uint32_t word;
  asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(address));
  return word;
#else
  return permute_bytes(low, high, 0x3210 + 0x1111 * (address % 4));
#endif
}

struct word_pair {
  std::uint32_t low;
  std::uint32_t high;
};

/// From any address in shared memory. It reads the three aligned words around them.
APERTURE_INLINE word_pair eight_shared_bytes(const std::uint8_t* first) {
#if defined(__CUDA_ARCH__)
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(first));
  const auto* words = static_cast<const std::uint32_t*>(__cvta_shared_to_generic(address & ~3U));
#else
  const auto address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(first));
  std::uint32_t words[3];
  ::memcpy(words, first - address % 4, sizeof words);
#endif
  return {straddling_word(words[0], words[1], address), straddling_word(words[1], words[2], address)};
}

/// sum + the low half of `halves` times byte `First` of `bytes` + the high half times the next. `First` is 0 or 2.
template <unsigned First>
APERTURE_INLINE std::uint32_t dot_halves(std::uint32_t halves, std::uint32_t bytes, std::uint32_t sum = 0) {
#if defined(__CUDA_ARCH__)
  return First == 0 ? __dp2a_lo(halves, bytes, sum) : __dp2a_hi(halves, bytes, sum);
#else
  return sum + (halves & 0xffffU) * (bytes >> 8 * First & 0xffU) + (halves >> 16U) * (bytes >> 8 * (First + 1) & 0xffU);
#endif
}

/// sum + weight x 2^-149 x byte `which` of `word`. A byte on its own is already that subnormal `float`, and a GPU
/// multiplies subnormals at full speed, so there is nothing to convert. Fast-math does not flush these to 0.
APERTURE_INLINE float add_weighted_byte(float sum, float weight, std::uint32_t word, int which) {
  const auto tiny = bits_as<float>(permute_bytes(word, 0, 0x4440U + static_cast<unsigned>(which)));
#if defined(__CUDA_ARCH__)
  asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(sum) : "f"(weight), "f"(tiny));
  return sum;
#else
  return fused_multiply_add(weight, tiny, sum);
#endif
}

/// The larger of each unsigned 16-bit half.
APERTURE_INLINE std::uint32_t larger_halves(std::uint32_t a, std::uint32_t b) {
#if defined(__CUDA_ARCH__)
  return __vmaxu2(a, b);
#else
  return ((a & 0xffffU) > (b & 0xffffU) ? a & 0xffffU : b & 0xffffU) | ((a > b ? a : b) & 0xffff0000U);
#endif
}

APERTURE_INLINE std::uint32_t smaller_halves(std::uint32_t a, std::uint32_t b) {
#if defined(__CUDA_ARCH__)
  return __vminu2(a, b);
#else
  return a ^ b ^ larger_halves(a, b);
#endif
}

/// (the sum of weights[k] bytes[k] + 16384) >> 15, where the weights sum to 32768 and their low bytes to 256.
APERTURE_INLINE std::uint8_t mix_bytes(const std::uint16_t (&weights)[3], const std::uint8_t* bytes) {
#if defined(__CUDA_ARCH__)
  const std::uint32_t all = bytes[0] | bytes[1] << 8U | bytes[2] << 16U;
  const std::uint32_t first_two = 2U * weights[0] | 2U * weights[1] << 16U;  // Doubled, the result is a whole byte.
  return static_cast<std::uint8_t>(__dp2a_hi(2U * weights[2], all, __dp2a_lo(first_two, all, 32768U)) >> 16U);
#else
  // Two sums of 16 bits fill a vector twice as well as one of 32.
  std::uint16_t high = 64;
  std::uint16_t low = 0;
  for (int k = 0; k < 3; ++k) {
    high = static_cast<std::uint16_t>(high + (weights[k] >> 8U) * bytes[k]);
    low = static_cast<std::uint16_t>(low + (weights[k] & 0xffU) * bytes[k]);
  }
  return static_cast<std::uint8_t>(static_cast<std::uint16_t>(high + (low >> 8U)) >> 7U);
#endif
}

APERTURE_INLINE float float_of_half_bits(std::uint16_t bits) {
#if defined(__CUDA_ARCH__)
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#else
  constexpr std::uint32_t rebias = (127U - 15U) << 23U;
  const int size = bits & 0x7fff;
  const std::uint32_t normal = (static_cast<std::uint32_t>(size) << 13U) + rebias + choose(size >= 0x7c00, rebias, 0);
  const auto subnormal = bits_as<std::uint32_t>(static_cast<float>(size) * 0x1p-24F);
  return bits_as<float>(choose(size < 0x400, subnormal, normal) | (bits & 0x8000U) << 16U);
#endif
}

APERTURE_INLINE std::uint16_t half_bits_of(float value) {
#if defined(__CUDA_ARCH__)
  std::uint16_t bits = 0;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#else
  const std::uint32_t sign = bits_as<std::uint32_t>(value) >> 16U & 0x8000U;
  const auto size = bits_as<std::uint32_t>(absolute(value));
  const std::uint32_t normal = (size - ((127U - 15U) << 23U) + 0xfffU + (size >> 13U & 1U)) >> 13U;
  // The last place of 0.5 is the smallest half, so the addition does the rounding.
  const std::uint32_t subnormal = bits_as<std::uint32_t>(absolute(value) + 0.5F) - bits_as<std::uint32_t>(0.5F);
  const std::uint32_t finite = choose(size < bits_as<std::uint32_t>(0x1p-14F), subnormal, normal);
  const std::uint32_t number = choose(size < bits_as<std::uint32_t>(65520.F), finite, 0x7c00) | sign;
  return static_cast<std::uint16_t>(choose(is_nan(value), 0x7fffU, number));
#endif
}

}  // namespace aperture::detail
