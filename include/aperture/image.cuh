// Filters, resizing, warps, colour, conversion and statistics on both processors. A histogram on the GPU needs
// image/statistics.cuh.
#pragma once

#include "aperture/core.cuh"
#include "aperture/image.hpp"
