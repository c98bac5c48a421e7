#include "aperture/core/gpu.cuh"
#include "examples/resize_image/resizer.hpp"

void resizing::resize_on_gpu(const raster& image, ap::rectangle part, raster& result,
                             const ap::resize_options& options) {
  resize_on(ap::gpu{}, image, part, result, options);
}
