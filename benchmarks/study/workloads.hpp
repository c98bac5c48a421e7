// The study's work on images, at its three sizes: 0 is small, 1 usual and 2 large.
#pragma once

#include "benchmarks/image/workloads.hpp"

namespace benchmarks::study {

/// 640 x 480, 1920 x 1080 and 8192 x 8192. The name is a filter's, such as "sobel_u8".
workload stencil_work(const std::string& name, int size);

/// A linear doubling to those sizes.
workload resize_work(reference::format type, int size);

/// Out of place, with odd sides of 511, 2047 and 8191.
workload shift_work(reference::format type, int size);

}  // namespace benchmarks::study
