// Part of the CMake target `aperture::sar`. The parts are compiled side by side.
#include "aperture/sar.hpp"
#include "aperture/sar/detail/ffbp/projector.hpp"

namespace aperture::sar {
APERTURE_SAR_PROJECTION(, double, cpu)
}  // namespace aperture::sar
