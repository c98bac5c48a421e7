// The library's two calls, on the chosen device. Each device's are compiled in a unit of its own.
#pragma once

#include "aperture/sar/autofocus_options.hpp"
#include "aperture/sar/collection.hpp"
#include "aperture/sar/job_options.hpp"
#include "aperture/sar/surface.hpp"

namespace sar_image {

template <aperture::real T>
struct processor {
  using tile_taker = std::function<void(const aperture::sar::image_tile<T>&)>;

  aperture::sar::job_report (*form)(const aperture::sar::collection&, const aperture::sar::surface&,
                                    const aperture::sar::job_options&, const tile_taker&);
  aperture::sar::autofocus_result (*focus)(const aperture::sar::collection&, const aperture::sar::plane&,
                                           const aperture::sar::job_options&);

  static processor on_cpu();
  /// Defined only in a build with CUDA.
  static processor on_gpu();
};

}  // namespace sar_image
