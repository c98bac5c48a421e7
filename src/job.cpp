// Part of the CMake target `aperture::sar`. The parts are compiled side by side.
#include "aperture/sar.hpp"

namespace aperture::sar {
APERTURE_SAR_JOB(, float, cpu)
APERTURE_SAR_JOB(, double, cpu)
}  // namespace aperture::sar
