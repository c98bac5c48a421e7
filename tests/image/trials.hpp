// Runs filters on pictures that are laid out in memory in awkward ways.
#pragma once

#include "tests/image/oracle.hpp"

namespace testing {

namespace formats {
inline constexpr format rgb8{storage::u8, 3};
inline constexpr format f32{storage::f32};
}  // namespace formats

/// In bytes, each a multiple of a channel.
struct layout {
  ap::index_t offset = 0;
  ap::index_t row_gap = 0;
  ap::index_t frame_gap = 0;
};

/// Half are aligned for the widest loads.
layout random_layout(random_source& random, ap::extent size, format type);

/// A call with its types erased.
struct placed_call {
  format input;
  format output;
  ap::extent output_size;
  std::function<void(const buffer&, const buffer&)> run;
  std::string description;
};

/// The input's memory ends with its last pixel, so a sanitizer sees a read beyond it. The output's gaps are checked.
std::vector<picture> run_placed(const executor_memory& memory, const placed_call& call,
                                const std::vector<picture>& frames, layout input, layout output);

std::vector<picture> run_filter(const filter_rig& rig, const filter& tested, const request& asked,
                                const std::vector<picture>& frames, layout input = {}, layout output = {});

/// Runs and checks one trial of this size, with everything else random.
void check_trial(random_source& random, const filter_rig& rig, const filter& tested, ap::extent size);

/// Every filter of the rig, at random sizes.
void check_random_trials(const filter_rig& rig, int trials);

/// Every filter of the rig, at sizes of 0 and 1 and around those of its tiles.
void check_edge_sizes(const filter_rig& rig);

}  // namespace testing
