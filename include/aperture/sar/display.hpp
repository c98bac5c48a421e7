// A complex image as a picture in decibels.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <optional>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/image/statistics.hpp"
#include "aperture/sar/pulses.hpp"

namespace aperture::sar {

struct display_options {
  /// From white to black.
  double dynamic_range_db = 45;
  /// The share of the pixels that may be brighter than white, so that a few glints do not darken the rest.
  double saturated_share = 0.0005;
  /// Fixes the level of white, for pictures that are to be compared. The call then does not wait.
  std::optional<double> white_db = std::nullopt;
};

/// The levels, as 20 log10 of a magnitude, that became 0 and 255.
struct display_range {
  double black_db = 0;
  double white_db = 0;
};

namespace detail {

/// The level of a pixel that is zero or not finite: below any other.
inline constexpr float no_level = -FLT_MAX;

template <real T>
APERTURE_INLINE float level_db(const complex<T>& pixel) {
  const T magnitude = std::hypot(pixel.re, pixel.im);
  return is_finite(magnitude) && magnitude > 0 ? static_cast<float>(20 * std::log10(magnitude)) : no_level;
}

template <real T, class Space>
struct find_level {
  image_view<const complex<T>, Space> image;
  image_view<float, Space> levels;

  APERTURE_INLINE void operator()(index_t x, index_t y) const { levels(x, y) = level_db(image(x, y)); }
};

struct grey_scale {
  float black_db;
  float greys_per_db;

  grey_scale(double white_db, const display_options& options)
      : black_db(static_cast<float>(white_db - options.dynamic_range_db)),
        greys_per_db(static_cast<float>(255 / options.dynamic_range_db)) {}

  APERTURE_INLINE std::uint8_t operator()(float level) const {
    return saturate_cast<std::uint8_t>((larger(level, black_db) - black_db) * greys_per_db);
  }
};

template <real T, class Space>
struct find_grey {
  image_view<const complex<T>, Space> image;
  image_view<std::uint8_t, Space> picture;
  grey_scale grey;

  APERTURE_INLINE void operator()(index_t x, index_t y) const { picture(x, y) = grey(level_db(image(x, y))); }
};

inline constexpr index_t level_effort = 20;

/// Lowers white from the peak, a tenth of a decibel at a time, while few enough of the `pixels` are above it.
/// `count_levels(bins)` gives their histogram.
template <class CountLevels>
double white_under(double peak, index_t pixels, const display_options& options, const CountLevels& count_levels) {
  constexpr double step_db = 0.1;
  constexpr int steps = 1000;
  if (peak == no_level) return 0;

  // The last bin starts half a step below the peak, so the peak itself is counted.
  const double top = peak + step_db / 2;
  const auto counts = count_levels(histogram_options{.bins = steps, .low = top - steps * step_db, .high = top});
  double white = peak;
  double spare = options.saturated_share * static_cast<double>(pixels);
  for (int step = 0; step < steps && spare >= 0; ++step) {
    const auto here = static_cast<double>(counts[static_cast<std::size_t>(steps - 1 - step)]);
    if (here > 0) white = peak - step * step_db;
    spare -= here;
  }
  return white;
}

template <executor Executor, real T, class Space>
APERTURE_HIDDEN double choose_white(const Executor& where, image_view<const complex<T>, Space> image,
                                    const display_options& options) {
  scratch_pool<Space> scratch(where, scratch_life::call);
  const auto memory = scratch.template take<float>(image.size());
  const image_view<float, Space> levels{memory.get(), image.size()};
  backend<Space>::for_each(where, image.size(), find_level<T, Space>{image, levels}, level_effort);
  return white_under(statistics(where, levels)[0].maximum, image.size().area(), options,
                     [&](const histogram_options& bins) { return histogram(where, levels, bins); });
}

template <real T, class Space, executor Executor>
APERTURE_HIDDEN display_range paint(const Executor& where, image_view<const complex<T>, Space> source,
                                    image_view<std::uint8_t, Space> target, const display_options& options) {
  require_shape("to_decibels: the image", source, source.size());
  require_shape("to_decibels: the picture", target, source.size());
  require(!may_overlap(source, target), "to_decibels: the picture overlaps the image");
  require(options.dynamic_range_db >= 0.001 && options.dynamic_range_db <= 1e4, "to_decibels: dynamic_range_db is ",
          options.dynamic_range_db, ", but must be from 0.001 to 10000");
  require(options.saturated_share >= 0 && options.saturated_share < 1, "to_decibels: saturated_share is ",
          options.saturated_share, ", but must be at least 0 and less than 1");
  double white = options.white_db.value_or(0);
  require(std::abs(white) <= 1e4, "to_decibels: white_db is ", white, ", but must be from -10000 to 10000");

  if (!options.white_db && !source.empty()) white = choose_white(where, source, options);
  const double black = white - options.dynamic_range_db;
  const find_grey<T, Space> grey{source, target, {white, options}};
  backend<Space>::for_each(where, source.size(), grey, level_effort);
  return {black, white};
}

}  // namespace detail

/// Writes 255 (level - black) / (white - black), rounded and clamped, where a pixel's level is 20 log10 of its
/// magnitude. Pixels that are zero or not finite are black. Unless `white_db` is given, it waits for the executor.
///
/// On the GPU it needs image/statistics.cuh. Throws `argument_error` if the sizes differ, the images overlap, or an
/// option is out of range.
template <executor Executor, image_like Image, image_of<std::uint8_t, memory_space_of<Executor>> Picture>
APERTURE_HIDDEN display_range to_decibels(const Executor& where, const Image& image, Picture&& picture,
                                          const display_options& options = {}) {
  using space = memory_space_of<Executor>;
  using T = detail::precision_of<typename view_of<const Image>::value_type>;
  static_assert(image_of<const Image, const complex<T>, space>,
                "to_decibels: the image must be complex and in the executor's memory");
  display_range range;
  if constexpr (image_of<const Image, const complex<T>, space>)
    range = detail::paint<T, space>(detail::backend<space>::portable(where), as_view(image), as_view(picture), options);
  return range;
}

}  // namespace aperture::sar
