// Resizes an image of any type, on either processor.
#pragma once

#include "aperture/image/resize.hpp"
#include "examples/support/on_executor.hpp"
#include "examples/support/raster.hpp"

namespace resizing {

namespace ap = aperture;
using support::raster;

/// `result` has the input's type, channels and frames.
void resize_on_cpu(const raster& image, ap::rectangle part, raster& result, const ap::resize_options& options);
void resize_on_gpu(const raster& image, ap::rectangle part, raster& result, const ap::resize_options& options);

/// The four counts of channels share their kernels.
template <class Executor>
void resize_on(const Executor& where, const raster& image, ap::rectangle part, raster& result,
               const ap::resize_options& options) {
  const auto resize_as = [&]<class Pixel>(Pixel /*type*/) {
    if (image.shape().channels != ap::channel_count<Pixel>) return;
    support::run_on(where, image.as<Pixel>().crop(part), result.as<Pixel>(),
                    [&](auto in, auto out) { ap::resize(where, in, out, options); });
  };
  support::with_type(image.shape().type, [&]<class T>(T gray) {
    resize_as(gray);
    resize_as(ap::pixel<T, 2>{});
    resize_as(ap::pixel<T, 3>{});
    resize_as(ap::pixel<T, 4>{});
  });
}

}  // namespace resizing
