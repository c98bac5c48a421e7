// Phase-gradient autofocus: the phase error of each pulse, found from the image itself.
#pragma once

#include <functional>

#include "aperture/sar/detail/former/launch.hpp"
#include "aperture/sar/detail/range_compression/launch.hpp"

#if !APERTURE_SAR_IS_COMPILED
#include "aperture/sar/detail/autofocus/launch.hpp"
#endif

namespace aperture::sar {

/// Finds a phase for each pulse that makes the image on `grid` sharper. It takes what each pulse adds to the brightest
/// scatterers, and the leading eigenvector of those histories. It changes nothing, and waits for the executor.
///
/// A correction is given only if one found from half of the band sharpens the other half, and the scatterers'
/// amplitudes show that it does not merely collapse a row of them. Otherwise the phases are 0.
///
/// `grid` is a `plane`, `terrain` or `points`, with pixels about a resolution cell apart. The error must be the same
/// all over it, and as a distance under about half a range cell.
///
/// On the GPU it needs image/statistics.cuh. Throws `argument_error` for a `stripmap`, an option that is out of range,
/// or what `backprojector` refuses.
template <executor Executor, real T, class Grid>
APERTURE_HIDDEN autofocus_result autofocus(const Executor& where,
                                           const range_profiles<T, memory_space_of<Executor>>& profiles,
                                           const Grid& grid, const autofocus_options& options = {}) {
  return detail::run_autofocus<T>(
      detail::without_tuning(where), {where, grid}, std::ssize(profiles.geometry),
      [&](index_t /*first*/) { return profiles; }, options);
}

/// Gives pulses [first, first + count) of a collection. They need last only until it is called again.
template <real T>
using pulse_reader = std::function<pulse_block<T, host_memory>(index_t first, index_t count)>;

/// The same for `compression.pulses` pulses that need not fit in memory. It reads them once, and then twice in each
/// round. It also throws what `read` does, and `argument_error` if that gives the wrong number of pulses.
template <real T, executor Executor, class Grid>
APERTURE_HIDDEN autofocus_result autofocus(const Executor& where, const pulse_reader<T>& read,
                                           const compression_options& compression, const Grid& grid,
                                           const autofocus_options& options = {}) {
  using space = memory_space_of<Executor>;
  const auto portable = detail::without_tuning(where);
  detail::owned_grid<space> pixels(where, grid);
  detail::require_valid(options);
  const index_t total = compression.pulses;
  detail::require(total >= 1, "autofocus: pulses is ", total, ", but must be the count of the whole collection");
  const index_t each =
      std::min(total, options.block_pulses > 0
                          ? options.block_pulses
                          : std::min<index_t>(4096, detail::usual_block_pulses<T, space>(
                                                        compression, pixels.get().size().area(), options.method)));
  detail::compression_engine<T, std::remove_const_t<decltype(portable)>> compressor(portable, compression, each, each);
  const window_weights window(compression.pulse_window, total);
  image<complex<T>, space> samples(where, {compression.samples_per_pulse, each});

  const auto compress = [&](index_t first) {
    const index_t count = std::min(each, total - first);
    const pulse_block<T, host_memory> block = read(first, count);
    detail::require(std::ssize(block.pulses) == count, "autofocus: asked for ", count, " pulses, but was given ",
                    block.pulses.size());
    detail::require_valid(block, compression.samples_per_pulse, first);
    const auto rows = samples.view().rows(0, count);
    aperture::copy(where, block.samples, rows);
    where.wait();
    return compressor.compress({rows, block.pulses, block.receivers, block.bands}, window, first, false);
  };
  return detail::run_autofocus<T>(portable, std::move(pixels), total, compress, options);
}

}  // namespace aperture::sar
