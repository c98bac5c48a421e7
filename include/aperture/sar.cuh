// Synthetic-aperture radar on the GPU. Range compression needs `aperture::cufft`. Include sar.hpp too, to compress
// pulses on the CPU in the same unit. `autofocus` and `to_decibels` need image/statistics.cuh too.
#pragma once

#include "aperture/core.cuh"
#include "aperture/core/detail/inbox.cuh"
#include "aperture/fourier/cufft.cuh"
#include "aperture/sar/detail/everything.hpp"
