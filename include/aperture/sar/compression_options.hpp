// How pulses become range profiles.
#pragma once

#include <cmath>

#include "aperture/fourier/fft.hpp"
#include "aperture/fourier/window.hpp"
#include "aperture/sar/pulses.hpp"

namespace aperture::sar {

struct compression_options {
  /// For a `range_compressor`, the most pulses in one call. For an `image_former`, the pulses of the whole
  /// collection, or 0 if that is not known; there is then no pulse window.
  index_t pulses = 0;
  index_t samples_per_pulse = 0;
  phase_sign sign = phase_sign::negative;
  /// Across each pulse's samples, and across the pulses.
  window range_window{};
  window pulse_window{};
  /// A profile has at least `upsample` times as many bins as a pulse has samples, rounded up to a fast size.
  double upsample = 4;
  /// The exact number of bins, where 0 leaves it to `upsample`.
  index_t bins = 0;
  /// The interpolator that backprojection will use.
  aperture::interpolation interpolation = interpolation::cubic;
  /// Divides that interpolator's frequency response out. False gives plain samples of each profile.
  bool compensate = true;
  /// The samples have no imaginary part, as from an FMCW radar with one mixer. Half of each profile is then a mirror
  /// image, so only the half beyond the reference range is kept, and doubled.
  bool real_samples = false;
  /// How much too far every echo seems, in metres: half the length that the cables add to its path.
  double range_offset = 0;
  /// Of a dechirped sweep, in hertz per second, and negative if it falls. An echo that lags the reference by t then has
  /// the residual video phase -sign pi chirp_rate t^2, which is removed.
  double chirp_rate = 0;
};

/// The length of the transform that these options give, and so of the profiles of complex samples.
/// Throws `argument_error` if they give none.
inline index_t profile_length(const compression_options& options) {
  using detail::require;
  const index_t samples = options.samples_per_pulse;
  require(samples >= 1 && samples <= detail::most_bins, "samples_per_pulse is ", samples, ", but must be from 1 to ",
          detail::most_bins);
  if (options.bins != 0) {
    require(options.bins >= samples && options.bins <= detail::most_bins, "bins is ", options.bins,
            ", but must be from samples_per_pulse (", samples, ") to ", detail::most_bins);
    return options.bins;
  }
  const double wanted = std::ceil(options.upsample * static_cast<double>(samples));
  require(options.upsample >= 1 && wanted <= detail::most_bins, "upsample is ", options.upsample,
          ", but must be at least 1 and give at most ", detail::most_bins, " bins");
  return next_fast_size(static_cast<index_t>(wanted));
}

}  // namespace aperture::sar
