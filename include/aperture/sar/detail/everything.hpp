// The module's public headers, without the FFT library that sar.hpp and sar.cuh each add.
#pragma once

#include "aperture/sar/autofocus.hpp"
#include "aperture/sar/backprojection.hpp"
#include "aperture/sar/beam.hpp"
#include "aperture/sar/coverage.hpp"
#include "aperture/sar/display.hpp"
#include "aperture/sar/frequencies.hpp"
#include "aperture/sar/image_former.hpp"
#include "aperture/sar/job.hpp"
#include "aperture/sar/range_compression.hpp"
#include "aperture/sar/simulation.hpp"
#include "aperture/sar/weights.hpp"
