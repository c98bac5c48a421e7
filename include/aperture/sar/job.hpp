// The whole job as one call: a collection and a surface in, and the tiles of an image out, in bounded memory.
#pragma once

#include <type_traits>

#include "aperture/sar/autofocus.hpp"
#include "aperture/sar/collection.hpp"
#include "aperture/sar/job_options.hpp"
#include "aperture/sar/surface.hpp"

#if !APERTURE_SAR_IS_COMPILED
#include "aperture/sar/detail/job/focusing.hpp"
#endif

namespace aperture::sar {

/// Forms the image that an `image_former` would, with the weights of `find_weights`, and gives it to `on_tile` piece by
/// piece. Samples go to the executor as they are stored, and the image is never held whole.
///
/// `on_tile` is called for one tile at a time, in any order, and the tile lasts until it returns. Unless there is a
/// team, that is on another thread, while the next tile is formed. If FFBP's measured error over the whole image is too
/// large, the tiles at fault are formed again, and given again.
///
/// Throws `argument_error` for a bad collection, surface or option; `memory_error` if one pulse and the smallest tile
/// do not fit; and whatever the callbacks throw.
template <real T, executor Executor>
APERTURE_HIDDEN job_report form_tiles(const Executor& where, const collection& data, const surface& grid,
                                      const job_options& options,
                                      const std::type_identity_t<std::function<void(const image_tile<T>&)>>& on_tile) {
  return detail::run_job<T>(detail::without_tuning(where), data, grid, options, on_tile);
}

/// `autofocus` for a collection, with a job's windows, range compression and memory. Cancelling throws `error`.
template <real T, executor Executor>
APERTURE_HIDDEN autofocus_result autofocus(const Executor& where, const collection& data, const plane& grid,
                                           const job_options& options = {}) {
  return detail::focus_collection<T>(detail::without_tuning(where), data, grid, options);
}

}  // namespace aperture::sar
