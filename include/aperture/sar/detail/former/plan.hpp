// How many pulses an `image_former` works on at a time.
#pragma once

#include <algorithm>

#include "aperture/sar/compression_options.hpp"
#include "aperture/sar/detail/backprojection/projector.hpp"

namespace aperture::sar::detail {

/// A block of pulses is long enough to amortise each tile's set-up, and short enough to show progress and bound memory.
/// FFBP merges pulses only within a block, so it gets as many as a small share of the memory holds.
template <real T, class Space>
APERTURE_HIDDEN index_t usual_block_pulses(const compression_options& options, index_t pixels,
                                           projection_method method) {
  constexpr bool on_gpu = std::same_as<Space, device_memory>;
  const index_t profile_bytes = profile_length(options) * index_t{sizeof(complex<T>)};
  const index_t by_work =
      std::clamp<index_t>((index_t{1} << (on_gpu ? 32 : 28)) / larger<index_t>(pixels, 1), on_gpu ? 512 : 128, 4096);
  index_t most = std::min(by_work, divide_up(index_t{on_gpu ? 256 : 64} << 20, profile_bytes));
  if (method != projection_method::direct) {
    const bool is_large = on_gpu && static_cast<double>(options.pulses) * static_cast<double>(profile_bytes) > 0x1p30;
    const index_t bytes =
        std::max(index_t{on_gpu ? 1024 : 256} << 20, is_large ? backend<Space>::total_bytes() / 12 : 0);
    most = std::min<index_t>(options.pulses > 0 ? 65535 : 4096, divide_up(bytes, profile_bytes));
    if (options.pulses > 0) most = divide_up(options.pulses, divide_up(options.pulses, most));
  }
  return options.pulses > 0 ? std::min(most, options.pulses) : most;
}

struct former_plan {
  compression_options compression;
  index_t block_pulses;  // that are projected together
  index_t chunk_pulses;  // that are transferred and compressed together

  /// With `one_band` the profiles may get other bins than `options` gives; see `bins_for_merging`.
  template <real T, class Space>
  APERTURE_HIDDEN static former_plan of(compression_options options, const streaming_options& streaming, index_t pixels,
                                        bool one_band) {
    require(options.pulses >= 0, "pulses is ", options.pulses, ", but must not be negative");
    require(streaming.block_pulses >= 0, "block_pulses is ", streaming.block_pulses, ", but must not be negative");
    require(streaming.split_bytes >= 0, "split_bytes is ", streaming.split_bytes, ", but must not be negative");
    require_valid(streaming.method, streaming.factorization);
    options.bins = one_band
                       ? bins_for_merging<T>(options, streaming.method, streaming.factorization.accuracy_db, pixels)
                       : profile_length(options);
    index_t block = streaming.block_pulses > 0 ? streaming.block_pulses
                                               : usual_block_pulses<T, Space>(options, pixels, streaming.method);
    if (options.pulses > 0) block = std::min(block, options.pulses);
    if (streaming.method == projection_method::direct) return {options, block, block};
    return {options, block,
            divide_up(block, divide_up(block, usual_block_pulses<T, Space>(options, 1, projection_method::direct)))};
  }
};

}  // namespace aperture::sar::detail
