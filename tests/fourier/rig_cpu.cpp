#include "aperture/fourier.hpp"
#include "tests/fourier/rig_on.hpp"

const testing::fourier_rig& testing::cpu_fourier_rig(bool in_double) {
  return fourier_rig_of<ap::cpu>(in_double, [] { return ap::cpu{}; });
}
