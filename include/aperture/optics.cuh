// Microscopes and the propagation of light, on the GPU. Link `aperture::cufft`.
#pragma once

#include "aperture/fourier.cuh"
#include "aperture/optics/microscope.hpp"
#include "aperture/optics/propagation.hpp"
