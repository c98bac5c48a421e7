// Reductions of an array of `float`. Each waits for its result. reductions.cuh has the GPU's.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "aperture/core/cpu.hpp"

namespace aperture::detail {

/// Equal bins that cover [low, high). Values outside them are not counted.
struct even_bins {
  int count;
  float low;
  float high;
};

template <class Space>
struct reductions {
  static_assert(std::same_as<Space, host_memory>, "the GPU needs the module's .cuh header");

  static float maximum(const cpu& /*where*/, const float* values, index_t count) {
    return *std::max_element(values, values + count);
  }

  static std::vector<unsigned long long> histogram(const cpu& /*where*/, const float* values, index_t count,
                                                   even_bins bins) {
    std::vector<unsigned long long> counts(static_cast<std::size_t>(bins.count));
    const float bins_per_unit = static_cast<float>(bins.count) / (bins.high - bins.low);
    for (index_t i = 0; i < count; ++i) {
      if (values[i] < bins.low || values[i] >= bins.high) continue;
      ++counts[std::min(static_cast<std::size_t>((values[i] - bins.low) * bins_per_unit), counts.size() - 1)];
    }
    return counts;
  }
};

}  // namespace aperture::detail
