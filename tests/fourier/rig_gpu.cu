#include "aperture/fourier.cuh"
#include "tests/fourier/rig_on.hpp"

const testing::fourier_rig& testing::gpu_fourier_rig(bool in_double) {
  return fourier_rig_of<ap::gpu>(in_double, [] { return ap::gpu{ap::detail::make_stream().release()}; });
}
