// One test, run on each executor.
#pragma once

#include "tests/support/testing.hpp"

// A build without CUDA still counts the GPU's tests, as skipped.
#if APERTURE_HAS_CUDA
#define ON_GPU(...)             \
  if (testing::gpu_or_skip()) { \
    __VA_ARGS__;                \
  }
#else
#define ON_GPU(...) testing::gpu_or_skip();
#endif
