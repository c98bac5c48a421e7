// Forms the image as a team. Each rank forms its own tiles, and the leader writes them all.
#pragma once

#include "examples/sar_image/processor.hpp"
#include "examples/sar_image/team.hpp"

namespace sar_image {

/// Every rank calls it, within `together`. Only the leader's `write` is called.
template <aperture::real T>
aperture::sar::job_report form_image(const processor<T>& device, const team& ranks,
                                     const aperture::sar::collection& data, const aperture::sar::surface& pixels,
                                     aperture::sar::job_options options,
                                     const typename processor<T>::tile_taker& write);

}  // namespace sar_image
