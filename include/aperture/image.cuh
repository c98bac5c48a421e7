// Filters, resizing, warps, colour, conversion and statistics on both processors.
#pragma once

#include "aperture/core.cuh"
#include "aperture/image.hpp"
#include "aperture/image/statistics.cuh"
