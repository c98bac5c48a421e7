// Part of the CMake target `aperture::sar`. The parts are compiled side by side.
#include "aperture/sar.cuh"
#include "aperture/sar/detail/job/focusing.hpp"

namespace aperture::sar {
APERTURE_SAR_JOB(, float, gpu)
APERTURE_SAR_JOB(, double, gpu)
}  // namespace aperture::sar
