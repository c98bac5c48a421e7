// The options, the tiles and the report of `form_tiles`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "aperture/sar/method.hpp"
#include "aperture/sar/polynomial.hpp"
#include "aperture/sar/weights.hpp"

namespace aperture::sar {

/// What each tile is to hold. The executor computes them all.
struct tile_contents {
  bool values = true;
  bool amplitudes = false;
  /// How many times the amplitudes are halved in size, up to 8.
  int overviews = 0;
  bool levels = false;
};

/// Part of an image, in host memory. What was not asked for is empty.
template <real T>
struct image_tile {
  /// A level is 20 log10 of an amplitude, times this. The lowest, -32768, stands for zero or no data.
  static constexpr int levels_per_db = 32;

  rectangle place;
  host_view<const complex<T>> values{};
  host_view<const T> amplitudes{};
  /// Each is the root mean power of 2 x 2 pixels of the one before, leaving out those that are NaN. The tile's corner
  /// is on a pixel of every one.
  std::vector<host_view<const T>> overviews{};
  host_view<const std::int16_t> levels{};
  /// Which of the surface's `layers`.
  index_t layer = 0;
};

/// For processes that share an image. Each gets its own tiles, and reads only the pulses that light them.
struct job_team {
  int rank = 0;
  int size = 1;
  /// Replaces each number by its sum over the team. Every rank calls it alike, on the caller's thread.
  std::function<void(std::span<double>)> add_up{};
};

enum class image_scale : unsigned char {
  /// A point target keeps its amplitude.
  point,
  /// Clutter keeps its level: a pixel's power is that of the scatterers in a square metre.
  area,
};

struct job_options {
  /// These five are as in `compression_options`.
  window range_window{};
  double upsample = 4;
  aperture::interpolation interpolation = interpolation::cubic;
  double range_offset = 0;
  double chirp_rate = 0;
  /// As the `taper` of `find_weights`, or on a stripmap across each dwell. `window_shape::none` gives the plain sum.
  std::optional<window> pulse_window = std::nullopt;

  projection_method method = projection_method::automatic;
  /// As in `factorization_options`. With none, each method has its own default.
  std::optional<double> accuracy_db = std::nullopt;

  /// Each pixel is the root mean power of this many finer ones. With more than one, tiles have no `values`.
  extent looks{1, 1};
  tile_contents contents{};

  /// The most to use, on the host and the device together. 0 is half of the executor's memory. Every rank of a team
  /// must give the same.
  index_t memory_bytes = 0;
  /// Called on the caller's thread with the share that is done. Returning false cancels.
  std::function<bool(double)> on_progress{};
  job_team team{};

  image_scale scale = image_scale::point;
  /// Removes the carrier, so that the spectrum around every pixel is centred on zero.
  bool baseband = false;
};

/// Of the whole team, but for the last four.
struct job_report {
  bool cancelled = false;
  /// The size of a whole tile.
  extent tile{};
  aperture_shape aperture = aperture_shape::even;
  index_t pulses_left_out = 0;
  /// It is 1 only if no pixel has a height.
  double share_with_no_height = 0;
  /// What the direct method would do; for a stripmap or a map, an estimate.
  double backprojections = 0;
  /// The share of those that FFBP stood in for, and one reason why it did not for the rest.
  double share_factorized = 0;
  fallback_reason fallback = fallback_reason::none;
  /// What FFBP was held to, and if it ran, its measured error over the whole image.
  double accuracy_db = 0;
  std::optional<double> error_db = std::nullopt;

  /// With `baseband`, a pixel was multiplied by exp(-j 2 pi (carrier(x, y) + h carrier_per_height(x, y))). It is x
  /// columns and y rows from pixel (floor(width / 2), floor(height / 2)), and h is its height from `read_heights`.
  polynomial carrier{};
  polynomial carrier_per_height{};

  /// The most of the executor's memory that was held.
  index_t bytes = 0;
  /// Reading includes range compression. Writing is the time that `on_tile` held the work up.
  double seconds_reading = 0;
  double seconds_forming = 0;
  double seconds_writing = 0;
};

}  // namespace aperture::sar
