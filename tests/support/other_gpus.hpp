// Makes the GPU seem to be another, or one of two.
#pragma once

#include <vector>

namespace testing {

struct pretence {
  bool no_memory_pools = false;
  /// While this is set, the current device seems to be number 1, unless the library makes 0 current again.
  bool second_device_is_current = false;
  /// The device that was current at each `cudaDeviceSynchronize`.
  std::vector<int> waited_for;
};

/// For one thread only.
pretence& pretend();

}  // namespace testing
