// The filters that are timed. Every one replicates the border, as NPP must.
#pragma once

#include "benchmarks/image/workloads.hpp"

namespace benchmarks {

/// "gray_u8", "gaussian31_f32" and so on. Throws for any other name.
workload filter_workload(const std::string& name, ap::extent size);

/// The number in a name such as "gaussian31_f32".
inline int kernel_size(const std::string& name) { return std::stoi(name.substr(name.find_first_of("123456789"))); }

/// The square kernel of the `convolve` workloads.
ap::host_image<float> convolution_taps(int size);

/// The first is the headline's. The others show that the speed does not depend on a friendly size.
struct image_size {
  std::string suffix;
  ap::extent size;
};
const std::vector<image_size>& image_sizes();

}  // namespace benchmarks
