// Part of the CMake target `aperture::sar`. The parts are compiled side by side.
#include "aperture/image/statistics.cuh"
#include "aperture/sar.cuh"
#include "aperture/sar/detail/autofocus/launch.hpp"

namespace aperture::sar {
APERTURE_SAR_ANALYSIS(, float, gpu)
APERTURE_SAR_ANALYSIS(, double, gpu)
}  // namespace aperture::sar
