// Fourier transforms, shifts, filters and windows, on the CPU. Link `aperture::fftw`.
#pragma once

#include "aperture/core.hpp"
#include "aperture/fourier/detail/everything.hpp"
#include "aperture/fourier/fftw.hpp"
