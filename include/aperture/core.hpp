// Views, images and the CPU executor. Needs no CUDA.
//
// The core takes `std::min`, `max`, `copy` and `fill_n` as <vector> declares them, since <algorithm> is slow to
// compile.
#pragma once

#include "aperture/core/border.hpp"
#include "aperture/core/complex.hpp"
#include "aperture/core/copy.hpp"
#include "aperture/core/cpu.hpp"
#include "aperture/core/error.hpp"
#include "aperture/core/image.hpp"
#include "aperture/core/interpolation.hpp"
#include "aperture/core/mdspan.hpp"
#include "aperture/core/pixel.hpp"
#include "aperture/core/tuning.hpp"
#include "aperture/core/vec3.hpp"
#include "aperture/core/version.hpp"
#include "aperture/core/view.hpp"
