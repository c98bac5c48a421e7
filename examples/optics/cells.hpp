// A specimen for when there is no measured one.
#pragma once

#include "examples/support/raster.hpp"

namespace instruments {

/// The phase of cells that have spread on a slide, in radians, as 800 x 600 `float` pixels. It is the same every time.
support::raster simulated_cells();

}  // namespace instruments
