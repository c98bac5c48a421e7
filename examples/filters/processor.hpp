// The filters that the programs need, on an image of any type, on either processor.
#pragma once

#include <memory>

#include "aperture/image/derivatives.hpp"
#include "aperture/image/smoothing.hpp"
#include "examples/support/raster.hpp"

namespace filters {

namespace ap = aperture;
using support::raster;

class processor {
 public:
  virtual ~processor() = default;

  [[nodiscard]] virtual raster gray(const raster& image) const = 0;
  [[nodiscard]] virtual raster gaussian(const raster& image, const ap::stage::gaussian_blur& bell,
                                        const ap::stencil_options& options) const = 0;
  [[nodiscard]] virtual raster convolve(const raster& image, ap::host_view<const double> taps,
                                        const ap::stencil_options& options) const = 0;
  /// Grey, a Gaussian of `blur` taps unless that is 0, and Sobel's magnitude.
  [[nodiscard]] virtual raster edges(const raster& image, int blur, ap::gradient_norm norm,
                                     const ap::stencil_options& options) const = 0;
};

std::unique_ptr<processor> make_cpu_processor();
std::unique_ptr<processor> make_gpu_processor();

}  // namespace filters
