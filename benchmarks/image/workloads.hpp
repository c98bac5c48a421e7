// The filters that are timed, and the check of their results. Every one replicates the border, as NPP must.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "aperture/core.hpp"
#include "tests/reference/picture.hpp"

namespace benchmarks {

namespace ap = aperture;

/// Rows of pixels with no gap, in host or device memory.
struct frame {
  void* pixels;
  ap::extent size;
};

/// Runs a filter from one frame to another.
using filter = std::function<void(const frame& input, const frame& output)>;

struct workload {
  std::string name;
  reference::format input;
  reference::format output;
  std::function<reference::picture(const reference::picture&)> expected;
};

/// "gray_u8", "gaussian31_f32" and so on. Throws for any other name.
workload workload_named(const std::string& name);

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

/// Random input, as bytes. The last one made is kept.
const ap::host_image<std::byte>& noise(reference::format type, ap::extent size);

/// Throws unless the corners, and some windows between, match the reference: exactly, or for `float` to its rounding.
void require_right(const workload& work, const ap::host_image<std::byte>& output, ap::extent size);

/// The bytes that one call must read and write.
double traffic(const workload& work, ap::extent size);

}  // namespace benchmarks
