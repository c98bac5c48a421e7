// The resizes and warps that are timed.
#pragma once

#include "aperture/image/warp_matrix.hpp"
#include "benchmarks/image/workloads.hpp"

namespace benchmarks {

enum class geometry : unsigned char {
  resize,
  rotate,  // by 30 degrees about the centre, with black beyond the edge
  remap,   // by two maps of `float`, which undo a lens's barrel distortion
};

struct resampling {
  std::string name;
  geometry kind;
  reference::format type;
  ap::extent from;
  ap::extent to;
  ap::interpolation filter = ap::interpolation::linear;
  bool antialias = false;
  ap::index_t frames = 1;

  /// From the input to the output.
  [[nodiscard]] ap::warp_matrix matrix() const;
  /// Two frames: x and y.
  [[nodiscard]] ap::host_image<float> points() const;
  [[nodiscard]] workload work() const;
};

/// Their names start with "headline/" or "more/".
const std::vector<resampling>& resampling_tasks();

/// Throws if there is none.
const resampling& resampling_named(const std::string& name);

}  // namespace benchmarks
