#include "tests/image/resamplers_on.hpp"

testing::resampler_rig testing::cpu_resamplers(bool wide_vectors) {
  return all_resamplers(ap::cpu{.wide_vectors = wide_vectors});
}
