// Resizes, warps and samplers with their types erased.
#pragma once

#include <string>
#include <vector>

#include "aperture/image/warp_matrix.hpp"
#include "tests/image/erased.hpp"
#include "tests/reference/interpolation.hpp"

namespace testing {

enum class method : unsigned char {
  resize,
  warp,
  remap,        // by two maps of `float`
  remap_pairs,  // by one map of pairs of `float`
  remap_double,
  sampler,  // called from a kernel of the test's own, at `float` points
};

/// Every run-time argument that any method has.
struct resampling {
  ap::extent size{};
  ap::interpolation filter = ap::interpolation::linear;
  bool antialias = false;
  reference::border edge{ap::border_mode::constant};
  ap::warp_matrix matrix{};
  bool inverse = true;
  /// Two channels, for the methods that take points.
  picture points{};
};

struct resampler {
  method kind;
  format input;
  format output;
  std::vector<ap::interpolation> filters;
  std::function<void(const buffer&, const buffer&, const resampling&)> run;
  std::string tuning{};
};

struct resampler_rig : executor_memory {
  std::vector<resampler> all{};

  /// The first that takes `filter`. `output` is the input's format unless given.
  [[nodiscard]] const resampler& find(method kind, format input, ap::interpolation filter = ap::interpolation::linear,
                                      std::optional<format> output = std::nullopt) const;
};

/// Each type and channel count, and each call.
resampler_rig cpu_resamplers(bool wide_vectors = true);
resampler_rig gpu_resamplers();
/// Each policy that keeps the bits.
resampler_rig tuned_gpu_resamplers();
resampler_rig hardware_resamplers();

}  // namespace testing
