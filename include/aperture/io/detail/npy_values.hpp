// From the numbers stored in a .npy file to the type that the caller wants.
#pragma once

#include <algorithm>
#include <cstring>

#include "aperture/core/complex.hpp"
#include "aperture/core/half.hpp"
#include "aperture/io/detail/npy_header.hpp"

namespace aperture::io::detail {

/// NumPy's letter for a type.
template <class T>
constexpr char npy_kind() {
  if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? 'i' : 'u';
  } else if constexpr (std::same_as<T, half>) {
    return 'f';
  } else {
    static_assert(real<T> || std::same_as<T, complex<float>> || std::same_as<T, complex<double>>,
                  "a .npy array holds integers, half, float, double or complex numbers");
    return real<T> ? 'f' : 'c';
  }
}

template <class Stored, class Scalar>
Scalar decode_scalar(const std::byte* bytes, bool swap) {
  std::byte ordered[sizeof(Stored)];
  std::memcpy(ordered, bytes, sizeof ordered);
  if (swap) std::ranges::reverse(ordered);
  return static_cast<Scalar>(bits_as<Stored>(ordered));
}

/// Writes `count` items, `stride` elements apart.
template <class Stored, class T>
void decode_items(const npy_header& header, const std::byte* bytes, index_t count, T* to, index_t stride) {
  const bool swap = header.big_endian != native_is_big;
  for (index_t i = 0; i < count; ++i, bytes += header.item_bytes) {
    if constexpr (npy_kind<T>() == 'c') {
      using scalar = typename T::value_type;
      to[i * stride] = {decode_scalar<Stored, scalar>(bytes, swap),
                        header.kind == 'c' ? decode_scalar<Stored, scalar>(bytes + sizeof(Stored), swap) : 0};
    } else {
      to[i * stride] = decode_scalar<Stored, T>(bytes, swap);
    }
  }
}

/// The function that decodes this header's items, or null where `T` would lose more than precision.
template <class T>
auto decoder_for(const npy_header& header) -> decltype(&decode_items<float, T>) {
  if constexpr (std::is_integral_v<T> || std::same_as<T, half>) {
    return header.kind == npy_kind<T>() && header.item_bytes == sizeof(T) ? decode_items<T, T> : nullptr;
  } else {
    if (header.kind == 'c' && real<T>) return nullptr;
    const bool is_float = header.kind == 'f' || header.kind == 'c';
    const bool is_signed = header.kind == 'i';
    switch (header.item_bytes / (header.kind == 'c' ? 2 : 1)) {
      case 1: return is_signed ? decode_items<std::int8_t, T> : decode_items<std::uint8_t, T>;
      case 2:
        if (is_float) return decode_items<half, T>;
        return is_signed ? decode_items<std::int16_t, T> : decode_items<std::uint16_t, T>;
      case 4:
        if (is_float) return decode_items<float, T>;
        return is_signed ? decode_items<std::int32_t, T> : decode_items<std::uint32_t, T>;
      case 8:
        if (is_float) return decode_items<double, T>;
        return is_signed ? decode_items<std::int64_t, T> : decode_items<std::uint64_t, T>;
      default:  // As in NumPy, this is the reading machine's own `long double`.
        return sizeof(long double) == 16 ? decode_items<long double, T> : nullptr;
    }
  }
}

}  // namespace aperture::io::detail
