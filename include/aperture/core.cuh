// Views, images, textures and both executors.
#pragma once

#include "aperture/core.hpp"
#include "aperture/core/gpu.cuh"
#include "aperture/core/texture.cuh"
