// Part of the CMake target `aperture::sar`. The parts are compiled side by side.
#include "aperture/sar.cuh"

namespace aperture::sar {
APERTURE_SAR_FORMATION(, float, gpu)
APERTURE_SAR_FORMATION(, double, gpu)
}  // namespace aperture::sar
