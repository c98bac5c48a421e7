// The policies of stencils and per-pixel calls, for `gpu.with(tuning<...>{})`. They also take `tune::block`,
// `tune::pixels_per_thread` and `tune::resident_blocks`. Every combination gives the same bits.
#pragma once

#include "aperture/core/tuning.hpp"

namespace aperture {
namespace detail {

enum class pixel_memory : unsigned char { global, texture, shared };
/// By default, taps that are known when compiling are part of the instructions, and the rest are constant.
enum class tap_memory : unsigned char { automatic, global, constant };
struct columns_per_thread_kind;

}  // namespace detail

namespace tune {

/// Each thread reads its own pixels and their neighbours from global memory.
struct global_pixels : detail::policy<detail::pixel_memory, detail::pixel_memory::global> {};
/// The same, through the texture unit. The input must be a `texture`.
struct texture_pixels : detail::policy<detail::pixel_memory, detail::pixel_memory::texture> {};
/// The default: a block first copies its tile and the tile's halo to shared memory.
struct shared_pixels : detail::policy<detail::pixel_memory, detail::pixel_memory::shared> {};

/// Taps are uploaded to global memory.
struct global_taps : detail::policy<detail::tap_memory, detail::tap_memory::global> {};
/// Taps are a kernel argument, unless there are too many for that.
struct constant_taps : detail::policy<detail::tap_memory, detail::tap_memory::constant> {};

/// How many of a thread's pixels may lie side by side; the rest lie below those. Where channels are filtered apart,
/// this and `pixels_per_thread` count each channel as a pixel.
template <int Count>
struct columns_per_thread : detail::policy<detail::columns_per_thread_kind, Count> {
  static_assert(Count > 0 && Count <= 16 && (Count & (Count - 1)) == 0, "a thread has 1, 2, 4, 8 or 16 columns");
};

}  // namespace tune
}  // namespace aperture
