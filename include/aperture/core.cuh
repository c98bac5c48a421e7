// Views, images, textures, pinned frames and both executors.
#pragma once

#include "aperture/core.hpp"
#include "aperture/core/autotune.cuh"
#include "aperture/core/gpu.cuh"
#include "aperture/core/pipeline.cuh"
#include "aperture/core/texture.cuh"
