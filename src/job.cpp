// Part of the CMake target `aperture::sar`. The parts are compiled side by side.
#include "aperture/sar.hpp"
#include "aperture/sar/detail/job/focusing.hpp"

namespace aperture::sar {
APERTURE_SAR_JOB(, float, cpu)
APERTURE_SAR_JOB(, double, cpu)
}  // namespace aperture::sar
