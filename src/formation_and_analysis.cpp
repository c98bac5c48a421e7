// Part of the CMake target `aperture::sar`. The parts are compiled side by side.
#include "aperture/sar.hpp"
#include "aperture/sar/detail/autofocus/launch.hpp"

namespace aperture::sar {
APERTURE_SAR_FORMATION(, float, cpu)
APERTURE_SAR_FORMATION(, double, cpu)
APERTURE_SAR_ANALYSIS(, float, cpu)
APERTURE_SAR_ANALYSIS(, double, cpu)
}  // namespace aperture::sar
