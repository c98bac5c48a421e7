// Filters, resizing, warps, colour and conversion on both processors. Statistics on the GPU need image/statistics.cuh.
#pragma once

#include "aperture/core.cuh"
#include "aperture/image.hpp"
