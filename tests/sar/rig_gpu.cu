#include "aperture/sar.cuh"
#include "tests/sar/rig_on.hpp"
#include "tests/support/stream.cuh"

const testing::rig& testing::gpu_float_rig() {
  static const rig_on<float, ap::gpu> only(own_stream(), run_as_graph);
  return only;
}

const testing::rig& testing::gpu_double_rig() {
  static const rig_on<double, ap::gpu> only(own_stream(), run_as_graph);
  return only;
}
