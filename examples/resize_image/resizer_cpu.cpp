#include "examples/resize_image/resizer.hpp"

void resizing::resize_on_cpu(const raster& image, ap::rectangle part, raster& result,
                             const ap::resize_options& options) {
  resize_on(ap::cpu{}, image, part, result, options);
}
