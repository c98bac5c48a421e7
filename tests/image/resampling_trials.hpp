// Runs resizes, warps and samplers on random problems, and checks them against the reference.
#pragma once

#include "tests/image/resamplers.hpp"
#include "tests/image/trials.hpp"
#include "tests/support/executors.hpp"

#define RESAMPLE_ON_EACH_EXECUTOR(name, check)          \
  TEST_CASE(name " [cpu]") { check(cpu_resamplers()); } \
  TEST_CASE(name " [gpu]") { ON_GPU(check(gpu_resamplers())) }

namespace testing {

std::string describe(const resampler& tested, const resampling& asked, ap::extent size);

std::vector<picture> resample_frames(const resampler_rig& rig, const resampler& tested, const resampling& asked,
                                     const std::vector<picture>& frames, layout input = {}, layout output = {});
picture resample(const resampler_rig& rig, const resampler& tested, const resampling& asked, const picture& input);

/// Any filter and border that it takes. Its points are partly outside the input.
resampling random_resampling(random_source& random, const resampler& tested, ap::extent from, ap::extent to);

/// Before the last rounding.
picture expected(const resampler& tested, const resampling& asked, const picture& input);

/// Exactly for an integer linear resize. Otherwise each value is the rounding of a number that errs by at most 16
/// roundings of the working type, at the size of the input.
void check_result(const resampler& tested, const resampling& asked, const picture& input, const picture& output);

/// Everything in the rig, at random sizes, pitches and offsets.
void check_random_resampling(const resampler_rig& rig, int trials);

/// Everything in the rig, at sizes of 0 and 1 and around those of its tiles.
void check_resampling_edge_sizes(const resampler_rig& rig);

/// Everything in `rig` gives the bits of its like in `standard`.
void check_same_resampling(const resampler_rig& rig, const resampler_rig& standard);

}  // namespace testing
