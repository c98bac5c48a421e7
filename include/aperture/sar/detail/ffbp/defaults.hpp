// The costs by which FFBP's planner compares plans. They are measured, and may change.
#pragma once

#include "aperture/core/cpu.hpp"

namespace aperture::sar::detail {

/// Rough times, in the unit of `model_costs`.
struct ffbp_costs {
  double per_merged_bin;  // of one pulse, for one subimage
  double per_uneven_bin;
  double per_pixel_pass;    // to set a tile up and store it
  double per_fitted_pulse;  // on the host
  double per_fitted_pass;   // there too
  double per_launch;
  double least_saving;  // for the automatic method, which leaves a job of a few milliseconds direct
  int bins_per_block;
  double useful_bytes;  // for a level. More would not fill the processor any better, and would miss its cache.
};

template <executor Executor>
APERTURE_HIDDEN ffbp_costs default_ffbp_costs([[maybe_unused]] const Executor& where) {
  if constexpr (std::same_as<memory_space_of<Executor>, host_memory>) {
    return {.per_merged_bin = 1.2,
            .per_uneven_bin = 4,
            .per_pixel_pass = 8,
            .per_fitted_pulse = 300,
            .per_fitted_pass = 0,
            .per_launch = 5e4,
            .least_saving = 5e7,
            .bins_per_block = 16,
            .useful_bytes = 2e6 * where.thread_count()};
  }
  return {.per_merged_bin = 5.5,
          .per_uneven_bin = 11,
          .per_pixel_pass = 25,
          .per_fitted_pulse = 3e5,
          .per_fitted_pass = 8e8,
          .per_launch = 6e7,
          .least_saving = 3e9,
          .bins_per_block = 64,
          .useful_bytes = 1e9};
}

}  // namespace aperture::sar::detail
