// Fourier transforms and windows, on the CPU. Link `aperture::fftw`.
#pragma once

#include "aperture/core.hpp"
#include "aperture/fourier/fftw.hpp"
#include "aperture/fourier/window.hpp"
