#include "aperture/core/gpu.cuh"
#include "examples/filters/processor_on.hpp"

std::unique_ptr<filters::processor> filters::make_gpu_processor() { return std::make_unique<processor_on<ap::gpu>>(); }
