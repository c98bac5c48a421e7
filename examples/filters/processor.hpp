// The filters that the programs need, on an image of any type, on either processor.
#pragma once

#include <memory>

#include "aperture/image/derivatives.hpp"
#include "aperture/image/smoothing.hpp"
#include "examples/support/raster.hpp"

namespace filters {

namespace ap = aperture;
using support::raster;

/// A structuring element: a mask, or where that is empty a rectangle.
struct element {
  ap::extent size;
  ap::host_view<const double> mask{};
};

class processor {
 public:
  virtual ~processor() = default;

  [[nodiscard]] virtual raster gray(const raster& image) const = 0;
  [[nodiscard]] virtual raster gaussian(const raster& image, const ap::stage::gaussian_blur& bell,
                                        const ap::stencil_options& options) const = 0;
  [[nodiscard]] virtual raster convolve(const raster& image, ap::host_view<const double> taps,
                                        const ap::stencil_options& options) const = 0;
  [[nodiscard]] virtual raster box(const raster& image, ap::extent size, const ap::stencil_options& options) const = 0;
  /// Erodes or dilates.
  [[nodiscard]] virtual raster extreme(const raster& image, const element& shape, bool erodes,
                                       const ap::stencil_options& options) const = 0;
  [[nodiscard]] virtual raster median(const raster& image, int size, const ap::stencil_options& options) const = 0;
  /// The next level down or up, whichever has this size.
  [[nodiscard]] virtual raster pyramid(const raster& image, ap::extent size, ap::border_mode border) const = 0;
  /// Grey, a Gaussian of `blur` taps unless that is 0, and Sobel's magnitude.
  [[nodiscard]] virtual raster edges(const raster& image, int blur, ap::gradient_norm norm,
                                     const ap::stencil_options& options) const = 0;
};

std::unique_ptr<processor> make_cpu_processor();
std::unique_ptr<processor> make_gpu_processor();

}  // namespace filters
