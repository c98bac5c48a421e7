// Table look-ups for lane types, 16 bytes to a lane.
#pragma once

#include <utility>

#include "aperture/core/complex.hpp"
#include "aperture/core/detail/lanes.hpp"

namespace aperture::detail {

/// The widest load that a GPU thread can make: two `float` complex numbers, or one `double`.
template <class V>
struct alignas(16) chunk {
  static constexpr int count = 8 / sizeof(scalar_of<V>);
  complex<V> value[count];
};

/// Within each 16 bytes, groups of `Group` elements taken in turn from the low (or high) halves of `a` and `b`.
/// Compilers recognise this as one unpack instruction.
template <int Group, int High, class V, int... Lane>
APERTURE_INLINE V interleave(const V& a, const V& b, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int width = 16 / sizeof(scalar_of<V>);
  return typename V::vector{
      (Lane / Group % 2 == 0 ? a : b)
          .lanes[Lane / width * width + High * width / 2 + Lane % width / (2 * Group) * Group + Lane % Group]...};
}

/// The chunks of lane `first` and, in a 32-byte register, of the lane 16 bytes after it.
template <class V>
APERTURE_INLINE V load_chunks(const chunk<scalar_of<V>>* table, const rounded<V>& where, int first) {
  if constexpr (sizeof(V) == 16) {
    return bits_as<V>(table[where.index(first)]);
  } else {
    using half = pack<scalar_of<V>, 16>;
    const auto low = bits_as<half>(table[where.index(first)]).lanes;
    const auto high = bits_as<half>(table[where.index(first + lane_count<half>)]).lanes;
    if constexpr (lane_count<half> == 4) {
      return typename V::vector{low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
    } else {
      return typename V::vector{low[0], low[1], high[0], high[1]};
    }
  }
}

/// `table[where]` for each lane. On the GPU the table is in shared memory. On the CPU it is a load for each lane and a
/// transpose, which is faster than the gather instructions because each load brings a whole chunk.
template <class V>
APERTURE_INLINE chunk<V> gather(const chunk<scalar_of<V>>* table, const rounded<V>& where) {
  constexpr auto lanes = std::make_integer_sequence<int, lane_count<V>>{};
  if constexpr (real<V>) {
    return shared_entry(table, where.biased_index(0), rounded<V>::bias);
  } else if constexpr (chunk<V>::count == 1) {
    const V a = load_chunks(table, where, 0);
    const V b = load_chunks(table, where, 1);
    return {{{interleave<1, 0>(a, b, lanes), interleave<1, 1>(a, b, lanes)}}};
  } else {
    const V a = load_chunks(table, where, 0);
    const V b = load_chunks(table, where, 1);
    const V c = load_chunks(table, where, 2);
    const V d = load_chunks(table, where, 3);
    const V ab_first = interleave<1, 0>(a, b, lanes);
    const V cd_first = interleave<1, 0>(c, d, lanes);
    const V ab_second = interleave<1, 1>(a, b, lanes);
    const V cd_second = interleave<1, 1>(c, d, lanes);
    return {{{interleave<2, 0>(ab_first, cd_first, lanes), interleave<2, 1>(ab_first, cd_first, lanes)},
             {interleave<2, 0>(ab_second, cd_second, lanes), interleave<2, 1>(ab_second, cd_second, lanes)}}};
  }
}

}  // namespace aperture::detail
