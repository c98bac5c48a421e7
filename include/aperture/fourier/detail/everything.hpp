// What fourier.hpp and fourier.cuh both include.
#pragma once

#include "aperture/fourier/convolution.hpp"
#include "aperture/fourier/elementwise.hpp"
#include "aperture/fourier/padding.hpp"
#include "aperture/fourier/shift.hpp"
#include "aperture/fourier/window.hpp"
