// Fourier transforms, shifts, filters and windows, on the GPU. Link `aperture::cufft`.
#pragma once

#include "aperture/core.cuh"
#include "aperture/fourier/cufft.cuh"
#include "aperture/fourier/detail/everything.hpp"
