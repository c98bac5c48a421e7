// Microscopes and the propagation of light, on the CPU. Link `aperture::fftw`.
#pragma once

#include "aperture/fourier.hpp"
#include "aperture/optics/microscope.hpp"
#include "aperture/optics/propagation.hpp"
