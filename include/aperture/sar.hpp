// Synthetic-aperture radar on the CPU. Range compression needs `aperture::fftw`.
#pragma once

#include "aperture/fourier.hpp"
#include "aperture/sar/detail/everything.hpp"
