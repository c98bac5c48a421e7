// The filters that are timed. Every one replicates the border, as NPP must.
#pragma once

#include "benchmarks/image/workloads.hpp"

namespace benchmarks {

/// The parts of a name such as "gaussian31_f32" or "sigma2_rgb8".
struct filter_name {
  std::string kind;
  int number = 3;
  reference::format type{};

  explicit filter_name(const std::string& name);

  [[nodiscard]] double sigma() const { return kind == "sigma" ? number : 0; }
  /// On each axis.
  [[nodiscard]] int taps() const { return kind == "sigma" ? (type.channel_bytes() == 1 ? 6 : 8) * number + 1 : number; }
};

/// Those that have rows of their own. Others of the same kinds and types can be made too.
const std::vector<std::string>& filter_names();

workload filter_workload(const std::string& text, ap::extent size);

/// The square kernel of the `convolve` workloads.
ap::host_image<float> convolution_taps(int size);

/// The first is the headline's. The others show that the speed does not depend on a friendly size.
struct image_size {
  std::string suffix;
  ap::extent size;
};
const std::vector<image_size>& image_sizes();

}  // namespace benchmarks
