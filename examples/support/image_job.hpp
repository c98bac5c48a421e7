// The way from one image file to another, which every program that changes an image takes.
#pragma once

#include <functional>
#include <string>

#include "examples/support/device.hpp"
#include "examples/support/raster.hpp"

namespace support {

/// IN, -o and --device.
struct image_job {
  std::string input;
  std::string output;
  std::string device_name = "auto";

  /// `plan` gives the result's shape, so that an output that cannot hold it is refused before the work. `also_read` is
  /// another file that the output must not replace.
  void run(const std::function<raster_shape(const raster_shape&)>& plan,
           const std::function<raster(const device&, const raster&)>& work, const std::string& also_read = {}) const;
};

}  // namespace support
