// The way from one image file to another, which every program that changes an image takes.
#pragma once

#include <functional>
#include <string>

#include "examples/support/device.hpp"
#include "examples/support/raster.hpp"

namespace support {

/// A result's shape, and where it lies on the input.
struct job_plan {
  raster_shape shape;
  axis_mapping x{};
  axis_mapping y{};
};

/// IN, -o and --device.
struct image_job {
  std::string input;
  std::string output;
  std::string device_name = "auto";

  /// With `plan`, an output that cannot hold the result is refused before the work. `work` keeps its argument's type,
  /// which is floating point if the plan changes the type or the image has gaps. Only in the last case does that
  /// argument have a no-data value. `also_read` is another file that the output must not replace.
  void run(const std::function<job_plan(const raster&)>& plan,
           const std::function<raster(const device&, const raster&)>& work, const std::string& also_read = {}) const;
};

}  // namespace support
