// The policies of filters, `resize` and warps, for `gpu.with(tuning<...>{})`. They also take those of
// core/tuning.hpp, where `tune::shared_pixels` is their default. Every combination gives the same bits, except those
// with `tune::hardware_filtering`.
#pragma once

#include "aperture/core/tuning.hpp"

namespace aperture {
namespace detail {

/// By default, a stencil's taps are part of the instructions if they are known when compiling, and otherwise constant.
enum class tap_memory : unsigned char { automatic, global, constant, computed };
struct hardware_filtering_kind;
struct columns_per_thread_kind;
struct no_tensor_cores_kind;

}  // namespace detail

namespace tune {

/// Taps are a table in global memory.
struct global_taps : detail::policy<detail::tap_memory, detail::tap_memory::global> {};
/// Taps are a kernel argument, unless there are too many for that.
struct constant_taps : detail::policy<detail::tap_memory, detail::tap_memory::constant> {};

/// Gaussians and boxes of bytes are plain loops, where they would be products of banded matrices. Any policy that sets
/// a thread's pixels, or takes the pixels or the taps from global memory or a texture, has that effect too.
struct no_tensor_cores : detail::policy<detail::no_tensor_cores_kind, true> {};

/// For `resize`, where it is the default: each block works out its own tile's taps.
struct computed_taps : detail::policy<detail::tap_memory, detail::tap_memory::computed> {};

/// For linear `resize` and warps of a `texture`: the texture unit interpolates, with weights of only 8 bits. It has no
/// format for three channels or for `double`.
struct hardware_filtering : detail::policy<detail::hardware_filtering_kind, true> {};

/// How many of a thread's pixels may lie side by side; the rest lie below those. Where channels are filtered apart,
/// this and `pixels_per_thread` count each channel as a pixel.
template <int Count>
struct columns_per_thread : detail::policy<detail::columns_per_thread_kind, Count> {
  static_assert(Count > 0 && Count <= 16 && (Count & (Count - 1)) == 0, "a thread has 1, 2, 4, 8 or 16 columns");
};

}  // namespace tune
}  // namespace aperture
