// Filters, resizing, warps, colour, conversion and statistics on the CPU. Needs no CUDA.
#pragma once

#include "aperture/core.hpp"
#include "aperture/image/convolution.hpp"
#include "aperture/image/derivatives.hpp"
#include "aperture/image/median.hpp"
#include "aperture/image/morphology.hpp"
#include "aperture/image/pointwise.hpp"
#include "aperture/image/pyramid.hpp"
#include "aperture/image/resampling_stages.hpp"
#include "aperture/image/resize.hpp"
#include "aperture/image/sampler.hpp"
#include "aperture/image/smoothing.hpp"
#include "aperture/image/statistics.hpp"
#include "aperture/image/stencil.hpp"
#include "aperture/image/warp.hpp"
