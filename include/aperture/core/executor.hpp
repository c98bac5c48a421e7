// What an executor is, and what the algorithms may ask of one.
#pragma once

#include <cstddef>

#include "aperture/core/config.hpp"

namespace aperture {

/// `cpu`, `gpu`, or a `gpu` with a tuning. It comes first in every call, and says where and how the work runs.
template <class Executor>
concept executor = requires(const Executor& where) {
  typename Executor::memory_space;
  typename Executor::tuning_type;
  where.wait();
};

template <executor Executor>
using memory_space_of = typename Executor::memory_space;

namespace detail {

/// Memory and launches for the processor that owns `Space`. Algorithms are written once against this interface;
/// cpu.hpp and gpu.cuh each specialise it, with these static members:
///
///   allocate, release   memory that lasts
///   pool                scratch memory, ordered with the executor's work
///   portable            the executor, in a form that means the same in a unit that was compiled with other flags
///   may_wait            false while a CUDA graph is being captured
///   total_bytes         the size of the memory
///   copy, clear         rows of bytes
///   upload              host data, consumed before the call returns
///   for_each            `function(x, y)` for every point of an extent
///   run_blocks          a block program (see thread_block.hpp) over a grid
///   resources           what the processor offers a block program
template <class Space>
struct backend;

/// Rows of bytes to be copied.
struct row_copy {
  const void* from;
  index_t from_pitch;
  void* to;
  index_t to_pitch;
  index_t row_bytes;
  index_t rows;
};

/// A plan keeps its scratch from call to call. A free function borrows it from the device's own pool.
enum class scratch_life : unsigned char { plan, call };

struct block_resources {
  int resident_blocks;   // on the whole processor, at one time
  index_t shared_bytes;  // that each of them can have
};

/// The alignment of every allocation: enough for any SIMD instruction, for textures and for FFT libraries.
inline constexpr index_t allocation_alignment = 256;

}  // namespace detail
}  // namespace aperture
