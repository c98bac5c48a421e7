// The arithmetic of a linear resize: `across` two pixels of a row, and then `down` two such sums.
#pragma once

#include "aperture/core/detail/weights.hpp"
#include "aperture/core/pixel.hpp"

namespace aperture::detail {

template <class In, class Out>
struct linear_arithmetic {
  using weight = working_type<In, Out>;
  /// The type in which a thread keeps a column's weight and its sums.
  template <bool Gpu>
  using row_sum = weight;
  static constexpr weight one = 1;

  APERTURE_INLINE static weight weight_of(double fraction) { return proper_fraction<weight>(fraction); }

  APERTURE_INLINE static weight across(In a, In b, weight share) {
    return between<std::integral<In>>(to_real<weight>(a), to_real<weight>(b), share);
  }

  /// Here `share` is above 0, and may be `one`.
  APERTURE_INLINE static Out down(weight a, weight b, weight share) {
    return saturate_cast<Out>(choose((share == one) | (a == b), b, fused_multiply_add(share, b, (one - share) * a)));
  }
};

/// OpenCV's INTER_LINEAR_EXACT: weights have as many bits as a channel, and only the last sum is rounded.
template <std::integral T>
struct linear_arithmetic<T, T> {
  static constexpr int bits = 8 * sizeof(T);
  static constexpr int one = 1 << bits;

  using weight = int;
  /// Sums of bytes fit in 16 bits, which doubles the lanes of a CPU's vector. A GPU would only have to mask them.
  template <bool Gpu>
  using row_sum = std::conditional_t<bits == 8 && !Gpu, std::uint16_t,
                                     std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>>;

  APERTURE_INLINE static weight weight_of(double fraction) { return rounded<double>(fraction * one).index(); }

  template <class Sum>
  APERTURE_INLINE static Sum across(T a, T b, Sum share) {
    return static_cast<Sum>(a * static_cast<Sum>(one - share) + b * share);
  }

  template <class Sum>
  APERTURE_INLINE static T down(Sum a, Sum b, Sum share) {
    if constexpr (sizeof(Sum) == 2) {
      // Summing the high and the low bytes apart gives the same result without leaving 16 bits.
      const Sum high = across(static_cast<T>(a >> 8U), static_cast<T>(b >> 8U), share);
      const Sum low = across(static_cast<T>(a), static_cast<T>(b), share);
      return static_cast<T>(static_cast<Sum>(high + (low >> 8U) + 128) >> 8U);
    } else {
      using wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
      return static_cast<T>((wide{a} * static_cast<Sum>(one - share) + wide{b} * share + (wide{1} << (2 * bits - 1))) >>
                            2 * bits);
    }
  }
};

}  // namespace aperture::detail
