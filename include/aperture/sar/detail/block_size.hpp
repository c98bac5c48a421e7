// How many pulses are worked on together, unless the user says.
#pragma once

#include <algorithm>

#include "aperture/sar/compression_options.hpp"
#include "aperture/sar/method.hpp"

namespace aperture::sar::detail {

/// A block is long enough to repay each tile's set-up, and short enough for progress to be seen and memory bounded.
/// Only the pulses of one block can be merged, so the factorised method gets longer ones.
inline index_t usual_block_pulses(const compression_options& options, index_t pixels, index_t bin_bytes, bool on_gpu,
                                  projection_method method) {
  const bool merges = method == projection_method::factorized;
  const index_t backprojections = index_t{merges ? 64 : 1} << (on_gpu ? 32 : 28);
  const index_t profile_bytes = index_t{on_gpu ? 256 : 64} << (merges ? 22 : 20);
  const index_t by_work = std::clamp<index_t>(backprojections / larger<index_t>(pixels, 1), on_gpu ? 512 : 128, 4096);
  const index_t most = std::min(by_work, divide_up(profile_bytes, profile_length(options) * bin_bytes));
  return options.pulses > 0 ? std::min(most, options.pulses) : most;
}

}  // namespace aperture::sar::detail
