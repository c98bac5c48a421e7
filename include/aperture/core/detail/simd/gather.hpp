// Table look-ups for lane types, 16 bytes to a lane.
#pragma once

#include <utility>

#include "aperture/core/detail/math.hpp"

namespace aperture::detail {

/// The widest load that a GPU thread can make.
template <class V>
struct alignas(larger<std::size_t>(16, alignof(V))) chunk {
  static constexpr int count = 16 / sizeof(scalar_of<V>);
  V part[count];
};

/// The elements `Which...` of a followed by b.
template <int... Which, class V>
APERTURE_INLINE V shuffle(const V& a, const V& b) {
#if defined(__clang__)
  return __builtin_shufflevector(a.lanes, b.lanes, Which...);
#else
  return __builtin_shuffle(a.lanes, b.lanes, typename V::bit_vector{Which...});
#endif
}

/// Within each 16 bytes, groups of `Group` elements taken in turn from the low (or high) halves of `a` and `b`: what
/// processors call an unpack.
template <int Group, int High, class V, int... Lane>
APERTURE_INLINE V interleave(const V& a, const V& b, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int width = chunk<V>::count;
  return shuffle<(Lane / Group % 2 * lane_count<V> + Lane / width * width + High * width / 2 +
                  Lane % width / (2 * Group) * Group + Lane % Group)...>(a, b);
}

/// Loads a register with the chunk at `low` and, if it is 32 bytes wide, the chunk at `high`.
template <class V, class T>
APERTURE_INLINE V load_chunks(const chunk<T>* low, [[maybe_unused]] const chunk<T>* high) {
  using half = typename vector_of<T, 16>::type;
  if constexpr (sizeof(V) == 16) {
    return *reinterpret_cast<const half*>(low);
  } else {
#if defined(__clang__)
    const half first = *reinterpret_cast<const half*>(low);
    const half second = *reinterpret_cast<const half*>(high);
    if constexpr (sizeof(T) == 4) {
      return __builtin_shufflevector(first, second, 0, 1, 2, 3, 4, 5, 6, 7);
    } else {
      return __builtin_shufflevector(first, second, 0, 1, 2, 3);
    }
#else
    typename V::vector both;  // Only AVX has this width, and GCC makes these two instructions of no portable spelling.
    asm("vmovaps %1, %x0\n\tvinsertf128 $1, %2, %0, %0" : "=&x"(both) : "m"(*low), "m"(*high));
    return both;
#endif
  }
}

/// `table[where]` for each lane. On the GPU the table is in shared memory. On the CPU it is a load for each lane and a
/// transpose, which is faster than the gather instructions because each load brings a whole chunk. `bias` is
/// `rounded<V>::bias`, as a run-time value.
template <class V>
APERTURE_INLINE chunk<V> gather(const chunk<scalar_of<V>>* table, const rounded<V>& where,
                                [[maybe_unused]] std::uint32_t bias) {
  if constexpr (real<V>) {
    return shared_entry(table, where.biased_index(), bias);
  } else {
    constexpr auto lanes = std::make_integer_sequence<int, lane_count<V>>{};
    alignas(V) std::make_signed_t<bits_of<scalar_of<V>>> offsets[lane_count<V>];
    where.byte_offsets(sizeof(*table), offsets);
    const auto entry = [&](int lane) APERTURE_INLINE_LAMBDA {
      return reinterpret_cast<decltype(table)>(reinterpret_cast<const std::byte*>(table) +
                                               offsets[lane % lane_count<V>]);
    };
    const V a = load_chunks<V>(entry(0), entry(chunk<V>::count));
    const V b = load_chunks<V>(entry(1), entry(chunk<V>::count + 1));
    const V ab_low = interleave<1, 0>(a, b, lanes);
    const V ab_high = interleave<1, 1>(a, b, lanes);
    if constexpr (chunk<V>::count == 2) {
      return {{ab_low, ab_high}};
    } else {
      const V c = load_chunks<V>(entry(2), entry(6));
      const V d = load_chunks<V>(entry(3), entry(7));
      const V cd_low = interleave<1, 0>(c, d, lanes);
      const V cd_high = interleave<1, 1>(c, d, lanes);
      return {{interleave<2, 0>(ab_low, cd_low, lanes), interleave<2, 1>(ab_low, cd_low, lanes),
               interleave<2, 0>(ab_high, cd_high, lanes), interleave<2, 1>(ab_high, cd_high, lanes)}};
    }
  }
}

}  // namespace aperture::detail
