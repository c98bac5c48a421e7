// The scene that sar_image simulates when it is given no data.
#pragma once

#include <vector>

#include "aperture/sar/simulation.hpp"

namespace sar_image {

/// An airliner on a taxiway, within 60 m of the origin.
std::vector<aperture::sar::point_target> airfield();

}  // namespace sar_image
