// The options and the reports of `backprojector` and `image_former`.
#pragma once

#include <functional>
#include <optional>

#include "aperture/core/interpolation.hpp"
#include "aperture/fourier/window.hpp"
#include "aperture/sar/method.hpp"
#include "aperture/sar/tuning.hpp"

namespace aperture::sar {

struct backprojection_options {
  aperture::interpolation interpolation = interpolation::cubic;
  /// Add to what the image holds, instead of replacing it.
  bool accumulate = false;
  /// For a `stripmap`: the first profile's number in the collection, and the window across each pixel's dwell.
  index_t first_pulse = 0;
  window dwell_window{window_shape::none};
  /// The most scratch memory in which a small image's pulses may be shared out, to fill the processor.
  index_t split_bytes = index_t{128} << 20;
  projection_method method = projection_method::direct;
  factorization_options factorization{};
};

struct backprojection_report {
  /// Pulses whose geometry held a NaN or an infinity.
  index_t pulses_left_out = 0;
  /// The model that was chosen, and an estimate of the share of the work that it left to `range_model::direct`.
  range_model model = range_model::direct;
  double direct_share = 0;
  /// Unless the method is direct: the pulses that went that way, and why any others did not.
  index_t pulses_factorized = 0;
  fallback_reason fallback = fallback_reason::none;
  /// The most times that they were merged.
  int levels = 0;
  /// The measured error, as `accuracy_db` defines it. It is empty without `verify`, with `accumulate`, while a CUDA
  /// graph is being captured, and where nothing was factorised.
  std::optional<double> error_db = std::nullopt;
};

struct progress {
  /// Pulses whose work has finished.
  index_t pulses_done = 0;
  /// `compression_options::pulses`: 0 if the total is not known.
  index_t pulses_expected = 0;
};

struct streaming_options {
  /// Called on the caller's thread, from `add` and `finish`, as each block ends. Returning false cancels.
  std::function<bool(const progress&)> on_progress{};
  /// The pulses that are worked on together, which sets the memory used. 0 chooses by the sizes.
  index_t block_pulses = 0;
  /// As in `backprojection_options`.
  index_t split_bytes = backprojection_options{}.split_bytes;
  projection_method method = projection_method::direct;
  factorization_options factorization{};
};

struct formation_report {
  /// The pulses that were worked on, and how many of those held a NaN or an infinity and added nothing.
  index_t pulses = 0;
  index_t pulses_left_out = 0;
  /// Whether `on_progress` returned false. The image is then that of the first `pulses` pulses.
  bool cancelled = false;
  /// As in `backprojection_report`, over all the blocks.
  index_t pulses_factorized = 0;
  fallback_reason fallback = fallback_reason::none;
  /// The whole image's. A collection of several blocks cannot be formed again, so then it may exceed `accuracy_db`.
  std::optional<double> error_db = std::nullopt;
};

}  // namespace aperture::sar
