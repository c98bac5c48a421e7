// Annotations that let one function serve a plain C++ compiler, nvcc's host pass and the GPU.
#pragma once

#include <concepts>
#include <cstdint>

#if defined(__CUDACC__)
#define APERTURE_HOST_DEVICE __host__ __device__
#else
#define APERTURE_HOST_DEVICE
#endif

/// Per-element mathematics: compiled for both processors, and always inlined, so that on the CPU it takes on the
/// instruction set of the loop that calls it.
#define APERTURE_INLINE APERTURE_HOST_DEVICE inline __attribute__((always_inline))

/// The same for a lambda inside such a function.
#define APERTURE_INLINE_LAMBDA __attribute__((always_inline))

/// Host code that many templates call. One copy of it compiles far sooner than one in each.
#define APERTURE_OUT_OF_LINE __attribute__((noinline)) inline

/// Keeps each shared library's kernels and launchers its own.
#define APERTURE_HIDDEN __attribute__((visibility("hidden")))

/// Lets a type be laid over a user's buffer of another type with the same layout.
#define APERTURE_MAY_ALIAS __attribute__((may_alias))

namespace aperture {

/// Sizes, indices and byte offsets. Signed, and 64 bits wide everywhere.
using index_t = std::int64_t;

/// The two precisions that every algorithm is written for.
template <class T>
concept real = std::same_as<T, float> || std::same_as<T, double>;

}  // namespace aperture
