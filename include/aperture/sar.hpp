// Synthetic-aperture radar on the CPU. Range compression needs `aperture::fftw`.
#pragma once

#include "aperture/core.hpp"
#include "aperture/fourier/fftw.hpp"
#include "aperture/sar/detail/everything.hpp"
