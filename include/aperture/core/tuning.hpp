// Tunings: compile-time choices that change how fast a GPU call runs, and never what it computes.
#pragma once

#include <type_traits>

#include "aperture/core/view.hpp"

namespace aperture {
namespace detail {

/// The base of every policy. A tuning holds at most one policy of each `Kind`.
template <class Kind, auto Value>
struct policy {
  using kind = Kind;
  static constexpr auto value = Value;
};

struct block_shape {
  int x;
  int y;
};
struct pixels_per_thread_kind;
struct resident_blocks_kind;
enum class pixel_memory : unsigned char { global, texture, shared };

struct rehearsal_kind;
/// Lets a test run the GPU's tile code on the CPU, where a sanitizer can watch it.
struct rehearse_gpu : policy<rehearsal_kind, true> {};

template <class Executor>
inline constexpr bool runs_gpu_tiles =
    std::same_as<typename Executor::memory_space, device_memory> || Executor::tuning_type::template has<rehearsal_kind>;

template <class Kind, class... Policies>
constexpr int count_of_kind = (0 + ... + int{std::is_same_v<Kind, typename Policies::kind>});

template <class Kind, class Policy, class Value>
constexpr void take_if_of_kind(Value& value) {
  if constexpr (std::is_same_v<Kind, typename Policy::kind>) value = Policy::value;
}

}  // namespace detail

namespace tune {

/// The shape of a thread block.
template <int X, int Y>
struct block : detail::policy<detail::block_shape, detail::block_shape{X, Y}> {
  static_assert(X > 0 && Y > 0 && X * Y % 32 == 0 && X * Y <= 1024,
                "a block is a whole number of warps, and at most 1,024 threads");
};

/// How many output pixels each thread keeps in registers.
template <int Count>
struct pixels_per_thread : detail::policy<detail::pixels_per_thread_kind, Count> {
  static_assert(Count > 0, "a thread needs at least one pixel");
};

/// How many blocks should fit on a multiprocessor at once. More blocks hide more latency, but each gets fewer
/// registers and less shared memory.
template <int Count>
struct resident_blocks : detail::policy<detail::resident_blocks_kind, Count> {
  static_assert(Count > 0, "a multiprocessor needs at least one block");
};

/// Each thread reads the pixels that it needs from global memory.
struct global_pixels : detail::policy<detail::pixel_memory, detail::pixel_memory::global> {};
/// The same, through the texture unit. The input must be a `texture`.
struct texture_pixels : detail::policy<detail::pixel_memory, detail::pixel_memory::texture> {};
/// A block first copies the pixels that its tile needs to shared memory.
struct shared_pixels : detail::policy<detail::pixel_memory, detail::pixel_memory::shared> {};

}  // namespace tune

/// A set of policies, given to an executor with `gpu.with(tuning<...>{})`. What it leaves open takes the
/// algorithm's default.
template <class... Policies>
struct tuning {
  static_assert(((detail::count_of_kind<typename Policies::kind, Policies...> == 1) && ...),
                "a tuning holds two policies that decide the same thing");

  template <class Kind>
  static constexpr bool has = detail::count_of_kind<Kind, Policies...> > 0;

  /// Whether every policy is of one of these kinds. Algorithms assert it, so that no policy is silently ignored.
  template <class... Kinds>
  static constexpr bool has_only = (0 + ... + int{has<Kinds>}) == sizeof...(Policies);

  template <class Kind, class Value>
  static constexpr Value value_or(Value value) {
    (detail::take_if_of_kind<Kind, Policies>(value), ...);
    return value;
  }
};

}  // namespace aperture
