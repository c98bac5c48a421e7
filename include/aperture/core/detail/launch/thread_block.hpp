// Block programs: tile code that is written once, as phases between barriers, and runs on either processor.
//
// A block program is a copyable struct with
//   static constexpr int threads;          in a block
//   static constexpr int resident_blocks;  that should fit on one GPU multiprocessor; this caps the registers
//   template <int VectorBytes> void run(block_id, std::byte* shared) const;
// `VectorBytes` is 0 on the GPU and the width of a SIMD register on the CPU (see lanes.hpp).
//
// The CPU compiles all of `run` for each instruction set. A program whose parts recur in others may instead have
//   void run_in_parts(bool wide_vectors, block_id, std::byte* shared) const;
// and call `run_vectorised` on each part, which is then compiled once for all of them.
#pragma once

#include <cstddef>

#include "aperture/core/config.hpp"
#include "aperture/core/detail/simd/intrinsics.hpp"

namespace aperture::detail {

/// A block's place in its grid, and also the size of a grid.
struct block_id {
  index_t x;
  int y;
};

/// The threads of one block. A phase is written `for (const int thread : block) { ... }`. On the GPU that body runs
/// once, for the calling thread. On the CPU one core runs it for each thread in turn, so the loop's end is itself a
/// barrier.
template <int Threads, bool OnGpu>
struct thread_block {
  static constexpr int trips = OnGpu ? 1 : Threads;

  struct iterator {
    int trip;

    APERTURE_INLINE int operator*() const { return OnGpu ? thread_index() : trip; }
    // With a constant here nvcc removes the loop at once. With ++trip it first hoists code out of it, and spills.
    APERTURE_INLINE void operator++() { trip = OnGpu ? 1 : trip + 1; }
    APERTURE_INLINE bool operator!=(iterator other) const { return trip != other.trip; }
  };

  /// A value for each thread, which lasts from phase to phase. On the GPU it is the calling thread's registers.
  template <class Value>
  struct registers {
    Value values[trips];

    APERTURE_INLINE Value& operator[](int thread) { return values[OnGpu ? 0 : thread]; }
  };

  [[nodiscard]] APERTURE_INLINE iterator begin() const { return {0}; }
  [[nodiscard]] APERTURE_INLINE iterator end() const { return {trips}; }
  /// `__syncthreads`.
  APERTURE_INLINE void barrier() const { block_barrier(); }
};

}  // namespace aperture::detail
