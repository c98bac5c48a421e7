// How FFBP's accuracy is shared among its sources of error, and how finely its profiles must be sampled for that.
#pragma once

#include <algorithm>

#include "aperture/sar/compression_options.hpp"
#include "aperture/sar/detail/backprojection/range_models/error_bound.hpp"
#include "aperture/sar/detail/ffbp/range_shift.hpp"
#include "aperture/sar/method.hpp"

namespace aperture::sar::detail {

inline double power_of_db(double db) { return std::pow(10, db / 10); }

/// Errors are root mean squares, as shares of the signal.
struct ffbp_budget {
  double accuracy_db;
  double direct_error;  // of the image that it is held to
  double arithmetic_error;
  int sinc_power;  // the response that was divided out of the profiles

  /// `direct` is the band of the profiles that the direct method would have had.
  template <real T>
  static ffbp_budget of(projection_method method, double accuracy_db, const profile_band& direct,
                        std::optional<interpolation> compensated_for) {
    constexpr double usual_promise_db = -75;
    constexpr double mean_over_worst = 0.25;
    if (method == projection_method::automatic) {
      const double interpolation_db = 20 * std::log10(profile_band{direct.half_width}.cubic_error()) + 2;
      accuracy_db =
          std::min({accuracy_db, usual_promise_db, sizeof(T) == 8 ? std::max(std::ceil(interpolation_db), -150.) : 0});
    }
    return {accuracy_db, direct.cubic_error(), mean_over_worst * error_budget<T>,
            compensated_for ? degree_of(*compensated_for) + 1 : 0};
  }

  /// The squared error that FFBP itself may have.
  [[nodiscard]] double own_share() const { return power_of_db(accuracy_db) - direct_error * direct_error; }

  /// The last level's bins must be the coefficients of a cubic B-spline. The first shift makes them so, unless the
  /// pulses' bands differ so much that it is better to restore plain samples, and leave that to the last.
  [[nodiscard]] shift_task shift(const profile_band& band, double band_offset, int level, int levels) const {
    const bool at_once = 2 * offset_error(band, band_offset) <= shift_task{band, -4}.error();
    return {band, (level == 0 ? sinc_power : 0) - (level == (at_once ? 0 : levels - 1) ? 4 : 0)};
  }

  /// The squared error that is left for decimation, once the shifts and the spline have had their share. A pulse's own
  /// band lies up to `band_offset` from the merged one.
  [[nodiscard]] APERTURE_OUT_OF_LINE double for_decimation(const profile_band& band, double band_offset,
                                                           int levels) const {
    constexpr double correlated = 1.5;  // The shifts' errors partly add in phase.
    if (band.half_width > 0.3) return 0;
    const shift_task first = shift(band, band_offset, 0, levels);
    double squares = first.sinc_power == sinc_power ? 0 : std::pow(offset_error(band, band_offset), 2);
    for (int level = 0; level < levels; ++level)
      squares += correlated * std::pow(shift(band, band_offset, level, levels).error(), 2);
    return own_share() - squares - std::pow(band.cubic_error(), 2) - arithmetic_error * arithmetic_error;
  }

 private:
  static double offset_error(const profile_band& band, double band_offset) {
    return 14 * band.half_width * band_offset;
  }
};

/// Sums over an image's pixels.
struct measured_error {
  double error = 0;  // of squares, against the exact sum
  double energy = 0;
  double most_error = 0;  // that the sample leaves likely

  /// Against the direct method, which has an error of its own.
  [[nodiscard]] double db(const ffbp_budget& budget) const {
    constexpr double least_ratio = 1e-30;
    return 10 * std::log10(std::max(energy > 0  ? error / energy
                                    : error > 0 ? 1
                                                : 0,
                                    least_ratio) +
                           budget.direct_error * budget.direct_error);
  }

  /// How many times too large the error may be.
  [[nodiscard]] double excess(const ffbp_budget& budget) const {
    return error == 0 ? 0 : most_error / std::max(budget.own_share() * energy, DBL_MIN);
  }
};

/// The budget to plan with next, after `asked` gave an error that was `excess` times too large.
inline ffbp_budget tightened(ffbp_budget asked, double excess) {
  asked.accuracy_db = 10 * std::log10(std::max(asked.own_share() / (power_of_db(4) * excess), 1e-20) +
                                      asked.direct_error * asked.direct_error);
  return asked;
}

/// Whether every band is about centred among the samples, so that the range window tapers the profiles' spectrum.
inline bool are_centered(std::span<const sample_band> bands, index_t samples) {
  return std::all_of(bands.begin(), bands.end(), [&](const sample_band& band) {
    return band.count == 0 || 16 * std::abs(2 * band.first + band.count - samples) <= samples;
  });
}

/// Whether these pulses share their frequencies closely enough for `bins_for_merging`.
inline bool have_one_band(std::span<const pulse> pulses, std::span<const sample_band> bands, index_t samples) {
  const auto usable = [](const pulse& one) { return is_usable(one); };
  const auto first = std::find_if(pulses.begin(), pulses.end(), usable);
  return are_centered(bands, samples) && std::all_of(pulses.begin(), pulses.end(), [&](const pulse& one) {
           const double width = std::abs(first->frequency_step) * static_cast<double>(samples);
           return !usable(one) ||
                  std::abs(carrier_of(one, samples) - carrier_of(*first, samples)) +
                          std::abs(one.frequency_step - first->frequency_step) * static_cast<double>(samples) <
                      1e-3 * width;
         });
}

/// Range compression and the merges cost as much as the profiles are long, so a large job takes the fewest bins that
/// keep its accuracy. That may be more than `options` gives. A small one keeps those, since it may well be direct.
template <real T>
index_t bins_for_merging(const compression_options& options, projection_method method, double accuracy_db,
                         index_t pixels) {
  constexpr int usual_levels = 3;
  const index_t given = profile_length(options);
  const bool is_large = pixels >= index_t{1} << 20 && options.pulses >= 512 && options.samples_per_pulse >= 256;
  if (method == projection_method::direct || !is_large || options.bins != 0 || options.chirp_rate != 0 ||
      !options.compensate || options.interpolation != interpolation::cubic)
    return given;
  const auto samples = static_cast<double>(options.samples_per_pulse);
  const double given_upsample = static_cast<double>(given) / samples;
  const ffbp_budget budget = ffbp_budget::of<T>(
      method, accuracy_db, profile_band::of(given_upsample, options.range_window), options.interpolation);
  const auto suffices = [&](double upsample) {
    return budget.own_share() > 0 && budget.for_decimation(profile_band::of(upsample, options.range_window),
                                                           5e-4 / upsample * (upsample < given_upsample),
                                                           usual_levels) > 0.3 * budget.own_share();
  };
  for (const double upsample : {2., 2.25, 2.5, 3., 5., 6.}) {
    if (upsample > 0.8 * given_upsample && suffices(given_upsample)) break;
    if (suffices(upsample) && 2 * upsample * samples < most_bins)
      return next_fast_size(static_cast<index_t>(std::ceil(upsample * samples)));
  }
  return given;
}

}  // namespace aperture::sar::detail
