// Which of the library's element types a user's buffer can be viewed as.
#pragma once

#include <type_traits>

#include "aperture/core/complex.hpp"
#include "aperture/core/pixel.hpp"

struct __half;  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming): CUDA's

namespace aperture::detail {

template <class From, class To>
using with_const_of = std::conditional_t<std::is_const_v<From>, const To, To>;

/// The library's type for a user's element type. Foreign types are known by their shape, so that none of their
/// headers is needed.
template <class T>
struct native_element {
  using type = T;
};

template <class T>  // std::complex, cuda::std::complex, thrust::complex
  requires real<typename T::value_type> && (sizeof(T) == 2 * sizeof(typename T::value_type)) &&
           requires(T z) { z.real() + z.imag(); }
struct native_element<T> {
  using type = complex<typename T::value_type>;
};

template <class T>  // float2, double2, cuComplex
  requires real<decltype(T::x)> && std::same_as<decltype(T::x), decltype(T::y)> && (sizeof(T) == 2 * sizeof(T::x))
struct native_element<T> {
  using type = complex<decltype(T::x)>;
};

template <>
struct native_element<__half> {
  using type = half;
};

/// Members x, y and perhaps z and w, of one type and with no padding.
template <class T>
concept cuda_vector = channel_type<decltype(T::x)> && std::same_as<decltype(T::x), decltype(T::y)> &&
                      sizeof(T) == sizeof(T::x) * (2 + int{requires { T::z; }} + int{requires { T::w; }});

template <cuda_vector T>
using pixel_of_vector = pixel<decltype(T::x), sizeof(T) / sizeof(T::x)>;

template <cuda_vector T>  // uchar2, uchar3, ushort4, float3
  requires(!real<decltype(T::x)> || sizeof(T) > 2 * sizeof(T::x))
struct native_element<T> {
  using type = pixel_of_vector<T>;
};

template <class T>
using native_element_t = with_const_of<T, typename native_element<std::remove_const_t<T>>::type>;

/// A pointer to the first channel also stands for interleaved pixels.
template <class From, class To>
concept same_layout = std::same_as<From, To> || std::same_as<native_element_t<From>, To> ||
                      std::same_as<native_element_t<From>, channel_of<To>> || std::same_as<pixel_of_vector<From>, To>;

template <class From, class To>
concept viewable_as =
    (std::is_const_v<To> || !std::is_const_v<From>) && same_layout<std::remove_const_t<From>, std::remove_const_t<To>>;

}  // namespace aperture::detail
