#include "tests/image/rig_on.hpp"

testing::filter_rig testing::cpu_filters(bool wide_vectors) {
  return all_filters(ap::cpu{.wide_vectors = wide_vectors});
}
