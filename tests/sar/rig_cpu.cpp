#include "aperture/sar.hpp"
#include "tests/sar/rig_on.hpp"

const testing::rig& testing::cpu_float_rig(ap::cpu where) {
  static std::optional<rig_on<float, ap::cpu>> latest;
  return latest.emplace(where);
}

const testing::rig& testing::cpu_double_rig(ap::cpu where) {
  static std::optional<rig_on<double, ap::cpu>> latest;
  return latest.emplace(where);
}
