// Block programs: tile code that is written once, as phases between barriers, and runs on either processor.
//
// A block program is a copyable struct with
//   static constexpr int threads;          in a block
//   static constexpr int resident_blocks;  that should fit on one GPU multiprocessor; this caps the registers
//   template <int VectorBytes> void run(block_id, std::byte* shared) const;
// `VectorBytes` is 0 on the GPU and the width of a vector register on the CPU (see lanes.hpp).
#pragma once

#include <cstddef>

#include "aperture/core/config.hpp"
#include "aperture/core/detail/intrinsics.hpp"

namespace aperture::detail {

/// A block's place in its grid, and also the size of a grid.
struct block_id {
  index_t x;
  int y;
};

/// The threads of one block, each with a `State` that lasts from phase to phase. On the GPU the state is the calling
/// thread's registers. On the CPU one core plays every thread in turn, so the end of a phase is itself a barrier.
template <class State, int Threads, bool OnGpu>
class thread_block {
 public:
  /// Runs `phase(state, thread)` for every thread.
  template <class Phase>
  APERTURE_INLINE void each_thread(const Phase& phase) {
    if constexpr (OnGpu) {
      phase(states_[0], thread_index());
    } else {
      for (int thread = 0; thread < Threads; ++thread) phase(states_[thread], thread);
    }
  }

  APERTURE_INLINE void barrier() const { block_barrier(); }

 private:
  State states_[OnGpu ? 1 : Threads];
};

}  // namespace aperture::detail
