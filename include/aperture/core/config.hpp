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

/// Makes a function a template, so that a unit which never calls it instantiates none of the containers and algorithms
/// in it.
#define APERTURE_IF_CALLED template <class = void>

/// Marks whatever takes or holds an executor, and so may launch a kernel. Two shared libraries may be built for
/// different GPUs, and the loader must not bind one's calls to the other's copy. The executor's own type stays visible,
/// since a hidden one would hide the user's functions that take it.
#define APERTURE_HIDDEN __attribute__((visibility("hidden")))

/// Around a public plan that has a hidden member. The plan's functions that launch kernels are hidden one by one.
#define APERTURE_BEGIN_PLAN _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wattributes\"")
#define APERTURE_END_PLAN _Pragma("GCC diagnostic pop")

// An instantiation for a user's type in an unnamed namespace needs no hiding, and nvcc would warn of that.
#if defined(__NVCC__)
#pragma nv_diag_suppress 1407
#endif

/// Lets a type be laid over a user's buffer of another type with the same layout.
#define APERTURE_MAY_ALIAS __attribute__((may_alias))

namespace aperture {

/// Sizes, indices and byte offsets. Signed, and 64 bits wide everywhere.
using index_t = std::int64_t;

/// The two precisions that every algorithm is written for.
template <class T>
concept real = std::same_as<T, float> || std::same_as<T, double>;

namespace detail {

/// A function that takes this is bound within its own shared library, as a hidden one is, and yet is exported, as
/// `extern template` needs it to be.
struct __attribute__((visibility("protected"))) in_this_library {};

}  // namespace detail
}  // namespace aperture
