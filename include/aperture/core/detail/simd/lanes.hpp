// Lane types. Tile code is a template over one: a plain `float` or `double` for a GPU thread, and a `pack` for the
// CPU, where each element of a SIMD register does the work of one GPU thread.
#pragma once

#include <type_traits>
#include <utility>

#include "aperture/core/config.hpp"
#include "aperture/core/detail/simd/intrinsics.hpp"

namespace aperture::detail {

template <real T>
using bits_of = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T, int Bytes>
struct vector_of {
  typedef T type __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using): an alias drops the attribute
};

/// A SIMD register. The compiler's vector extension turns it into SSE, AVX or NEON.
template <real T, int Bytes>
struct alignas(Bytes) pack {
  using vector = typename vector_of<T, Bytes>::type;
  using bit_vector = typename vector_of<bits_of<T>, Bytes>::type;

  vector lanes;

  pack() = default;
  APERTURE_INLINE pack(const vector& values) : lanes(values) {}
  APERTURE_INLINE pack(T value) : lanes(value - vector{}) {
#if defined(__x86_64__) && !defined(__clang__) && !defined(__NO_INLINE__)
    // GCC decides how to build a vector, element by element, before it learns that this code is for AVX.
    if constexpr (Bytes == 32) {
      if (__builtin_constant_p(value)) return;
      if constexpr (sizeof(T) == 4) asm("vbroadcastss %1, %0" : "=x"(lanes) : "xm"(value));
      if constexpr (sizeof(T) == 8) asm("vbroadcastsd %1, %0" : "=x"(lanes) : "xm"(value));
    }
#endif
  }

  // Spelt out, so that a struct of packs is copied through registers and not as bytes in memory.
  APERTURE_INLINE pack(const pack& other) : lanes(other.lanes) {}  // NOLINT(modernize-use-equals-default)
  APERTURE_INLINE pack& operator=(const pack& other) {             // NOLINT(modernize-use-equals-default)
    lanes = other.lanes;
    return *this;
  }

  friend APERTURE_INLINE pack operator+(const pack& a, const pack& b) { return a.lanes + b.lanes; }
  friend APERTURE_INLINE pack operator-(const pack& a, const pack& b) { return a.lanes - b.lanes; }
  friend APERTURE_INLINE pack operator*(const pack& a, const pack& b) { return a.lanes * b.lanes; }
  friend APERTURE_INLINE pack operator-(const pack& a) { return -a.lanes; }
  friend APERTURE_INLINE pack quotient(const pack& a, const pack& b) { return a.lanes / b.lanes; }
  friend APERTURE_INLINE pack multiply_add(const pack& a, const pack& b, const pack& c) {
    return a.lanes * b.lanes + c.lanes;
  }
  friend APERTURE_INLINE pack fused_multiply_add(const pack& a, const pack& b, const pack& c) {
    vector result;
    for (std::size_t i = 0; i < Bytes / sizeof(T); ++i)
      result[i] = detail::fused_multiply_add(a.lanes[i], b.lanes[i], c.lanes[i]);
    return result;
  }
  friend APERTURE_INLINE pack smaller(const pack& a, const pack& b) { return a.lanes < b.lanes ? a.lanes : b.lanes; }
  friend APERTURE_INLINE pack larger(const pack& a, const pack& b) { return a.lanes < b.lanes ? b.lanes : a.lanes; }
  friend APERTURE_INLINE pack absolute(const pack& a) {
    return reinterpret_cast<vector>(reinterpret_cast<bit_vector>(a.lanes) & (~bits_of<T>{} >> 1U));
  }

  /// Newton's method from a guess made on the exponent: the vector extension has no square root.
  friend APERTURE_INLINE pack inverse_root(const pack& x) {
    constexpr auto guess = static_cast<bits_of<T>>(sizeof(T) == 4 ? 0x5f375a86ULL : 0x5fe6eb50c7b537a9ULL);
    auto root = reinterpret_cast<vector>(guess - (reinterpret_cast<bit_vector>(x.lanes) >> 1U));
    for (int step = 0; step < (sizeof(T) == 4 ? 3 : 4); ++step) {
      root += (T{0.5} * root) * (T{1} - x.lanes * root * root);
    }
    return root;
  }

  friend APERTURE_INLINE bool any_above(const pack& x, T limit) {
    struct words {
      std::uint64_t word[Bytes / 8];
    };
    std::uint64_t any = 0;
    for (const std::uint64_t word : bits_as<words>(x.lanes > limit).word) any |= word;
    return any != 0;
  }
};

/// The lane type for registers of `Bytes` bytes; 0 means a scalar.
template <real T, int Bytes>
using lanes_of = std::conditional_t<Bytes == 0, T, pack<T, Bytes>>;

template <class V>
struct lane_traits {
  using scalar = V;
};
template <real T, int Bytes>
struct lane_traits<pack<T, Bytes>> {
  using scalar = T;
};

template <class V>
using scalar_of = typename lane_traits<V>::scalar;

template <class V>
inline constexpr int lane_count = sizeof(V) / sizeof(scalar_of<V>);

template <class V>
APERTURE_INLINE scalar_of<V> get_lane(const V& values, [[maybe_unused]] int lane) {
  if constexpr (real<V>) {
    return values;
  } else {
    return values.lanes[lane];
  }
}

template <class V>
APERTURE_INLINE void set_lane(V& values, [[maybe_unused]] int lane, scalar_of<V> value) {
  if constexpr (real<V>) {
    values = value;
  } else {
    values.lanes[lane] = value;
  }
}

/// From and to neighbouring numbers, with no more than their own alignment.
template <class V>
APERTURE_INLINE V load_lanes(const scalar_of<V>* first) {
  if constexpr (real<V>) {
    return *first;
  } else {
    V values;
    ::memcpy(&values.lanes, first, sizeof values);
    return values;
  }
}

template <class V>
APERTURE_INLINE void store_lanes(scalar_of<V>* first, const V& values) {
  if constexpr (real<V>) {
    *first = values;
  } else {
    ::memcpy(first, &values.lanes, sizeof values);
  }
}

/// Rounds to a nearest whole number by adding 1.5 x 2^23 (2^52 for `double`), which leaves that number in the low
/// bits of the sum. A conversion instruction would compete with sine and cosine for the GPU's special-function unit.
template <class V>
class rounded {
  using T = scalar_of<V>;
  static constexpr T shift = sizeof(T) == 4 ? 0x1.8p23 : 0x1.8p52;

 public:
  static constexpr std::uint32_t bias = sizeof(T) == 4 ? 0x4b400000 : 0;  // the low 32 bits of the shift

  /// |x| < 2^22.
  APERTURE_INLINE explicit rounded(const V& x) : shifted_(x + V(shift)) {}

  /// Taking the absolute value changes nothing, but stops fast-math from cancelling the shift.
  [[nodiscard]] APERTURE_INLINE V value() const { return absolute(shifted_) - V(shift); }

  /// The number plus `bias`, and the number itself, for a scalar.
  [[nodiscard]] APERTURE_INLINE std::uint32_t biased_index() const {
    return static_cast<std::uint32_t>(bits_as<bits_of<T>>(shifted_));
  }
  [[nodiscard]] APERTURE_INLINE int index() const { return static_cast<int>(biased_index() - bias); }

  /// Each lane's number times `bytes`, for a pack. They are left in memory: a load brings one to a general register
  /// more cheaply than an extraction does.
  template <class Offset>
  APERTURE_INLINE void byte_offsets(unsigned bytes, Offset (&offsets)[lane_count<V>]) const {
    using bits = typename V::bit_vector;
    *reinterpret_cast<bits*>(offsets) =
        (reinterpret_cast<bits>(shifted_.lanes) - bits_as<bits_of<T>>(T{shift})) * bytes;
    asm("" : "+m"(offsets));
  }

  /// x, with its sign changed where the number is odd.
  [[nodiscard]] APERTURE_INLINE V negate_if_odd(const V& x) const {
    constexpr unsigned to_sign = 8 * sizeof(T) - 1;
    if constexpr (real<V>) {
      return bits_as<T>(bits_as<bits_of<T>>(x) ^ (bits_as<bits_of<T>>(shifted_) << to_sign));
    } else {
      using bits = typename V::bit_vector;
      return reinterpret_cast<typename V::vector>(reinterpret_cast<bits>(x.lanes) ^
                                                  (reinterpret_cast<bits>(shifted_.lanes) << to_sign));
    }
  }

 private:
  V shifted_;
};

}  // namespace aperture::detail
