// The same workloads in other libraries. Their results are not checked, because their rounding and taps differ.
#pragma once

#include "benchmarks/image/filter_workloads.hpp"
#include "benchmarks/image/resampling_workloads.hpp"

namespace benchmarks {

/// On device memory and the timed stream. Defined where the build found NPP.
bool npp_has(const std::string& name);
filter npp_filter(const std::string& name);
filter npp_resampler(const resampling& task);

/// Defined where the build found OpenCV.
filter opencv_filter(const std::string& name, int threads);
filter opencv_resampler(const resampling& task, int threads);

}  // namespace benchmarks
