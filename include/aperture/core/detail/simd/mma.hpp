// Integer matrix multiply-accumulate (MMA) on the tensor cores. A warp holds each matrix between its lanes, as a
// fragment in each. With g = lane / 4 and t = lane % 4, the smallest product, D (8 x 8) += A (8 x 16) B (16 x 8), has
//
//     a: bytes 4t to 4t + 3 of A's row g      b: the same bytes of B's column g      d: columns 2t and 2t + 1 of row g
//
// and the larger ones repeat that pattern. Each has a portable form that gives the same bits.
#pragma once

#include <cstdint>

#include "aperture/core/detail/simd/intrinsics.hpp"

namespace aperture::detail {

inline constexpr int warp_size = 32;

/// Warp-wide code is written `for (const int lane : warp)`, as a block's is. On the GPU the body runs once. On the CPU
/// the warp's first thread runs it for every lane, and the others do nothing.
class warp_lanes {
 public:
#if defined(__CUDA_ARCH__)
  static constexpr int count = 1;
#else
  static constexpr int count = warp_size;
#endif

  struct iterator {
    int first;
    int trip;

    APERTURE_INLINE int operator*() const { return first + trip; }
    APERTURE_INLINE void operator++() { trip = count == 1 ? 1 : trip + 1; }
    APERTURE_INLINE bool operator!=(iterator other) const { return trip != other.trip; }
  };

  [[nodiscard]] APERTURE_INLINE static bool is_run_by(int thread) { return thread % count == 0; }
  [[nodiscard]] APERTURE_INLINE iterator begin() const { return {thread_index() % warp_size, 0}; }
  [[nodiscard]] APERTURE_INLINE iterator end() const { return {0, count}; }
};

/// `Count` registers of each lane.
template <int Count>
struct fragment {
  std::uint32_t words[warp_lanes::count][Count];

  APERTURE_INLINE auto& operator[](int lane) { return words[warp_lanes::count == 1 ? 0 : lane]; }
  APERTURE_INLINE const auto& operator[](int lane) const { return words[warp_lanes::count == 1 ? 0 : lane]; }
};

/// The smallest product, of register `from_a` and register `from_b`, into registers `to` and `to + 1`.
template <int A, int B>
APERTURE_INLINE void add_8x8x16(fragment<4>& d, int to, const fragment<A>& a, int from_a, const fragment<B>& b,
                                int from_b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+r"(d[0][to]), "+r"(d[0][to + 1])
      : "r"(a[0][from_a]), "r"(b[0][from_b]));
#else
  for (const int lane : warp_lanes{}) {
    for (int term = 0; term < 8; ++term) {
      const int lane_of_a = lane / 4 * 4 + term % 4;
      const int lane_of_b = lane % 4 * 8 + term;
      std::uint32_t& sum = d[lane][to + term / 4];
#if defined(__CUDA_ARCH__)
      sum = __dp4a(__shfl_sync(~0U, a[0][from_a], lane_of_a), __shfl_sync(~0U, b[0][from_b], lane_of_b), sum);
#else
      const std::uint32_t row = a.words[lane_of_a][from_a];
      const std::uint32_t column = b.words[lane_of_b][from_b];
      sum += (row & 0xffU) * (column & 0xffU) + (row >> 8U & 0xffU) * (column >> 8U & 0xffU) +
             (row >> 16U & 0xffU) * (column >> 16U & 0xffU) + (row >> 24U) * (column >> 24U);
#endif
    }
  }
#endif
}

/// D (16 x 8) += A (16 x 16 `Depth`) B (16 `Depth` x 8), of unsigned bytes. A's odd registers and D's last two hold
/// rows 8 to 15. A whole warp must call it.
template <int Depth>
APERTURE_INLINE void add_product(fragment<4>& d, const fragment<2 * Depth>& a, const fragment<Depth>& b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (Depth == 1) {
    asm("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+r"(d[0][0]), "+r"(d[0][1]), "+r"(d[0][2]), "+r"(d[0][3])
        : "r"(a[0][0]), "r"(a[0][1]), "r"(b[0][0]));
  } else {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(d[0][0]), "+r"(d[0][1]), "+r"(d[0][2]), "+r"(d[0][3])
        : "r"(a[0][0]), "r"(a[0][1]), "r"(a[0][2]), "r"(a[0][3]), "r"(b[0][0]), "r"(b[0][1]));
  }
#else
  APERTURE_UNROLL
  for (int part = 0; part < 2 * Depth; ++part) add_8x8x16(d, 2 * (part % 2), a, part, b, part / 2);
#endif
}

}  // namespace aperture::detail
