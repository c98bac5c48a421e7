// What a radar records: pulses, and the range profiles made from them. Distances are in metres, frequencies in hertz.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "aperture/core/complex.hpp"
#include "aperture/core/image.hpp"
#include "aperture/core/interpolation.hpp"
#include "aperture/core/vec3.hpp"
#include "aperture/core/view.hpp"
#include "aperture/fourier/window.hpp"

namespace aperture::sar {

namespace detail {

/// An optional span stays empty.
template <class T>
std::span<const T> part_of(std::span<const T> all, index_t first, index_t count) {
  return all.empty() ? all : all.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
}

}  // namespace detail

inline constexpr double speed_of_light = 299792458.0;

/// The sign of the data's phase, as CPHD's SGN: a target at distance d beyond the reference range is recorded as
/// exp(sign j 4 pi f d / c). The wrong sign gives a sharp picture rotated by 180 degrees.
enum class phase_sign : signed char { negative = -1, positive = +1 };

/// Where and how one row of samples was taken. Sample k is at `first_frequency + k frequency_step`.
struct pulse {
  vec3 position;
  /// The range that the phase is measured from. 0, as for a rail or FMCW radar, means the antenna itself.
  double reference_range = 0;
  double first_frequency = 0;
  /// May be negative. For a single frequency, give any step so small that c / 2 step is beyond every range.
  double frequency_step = 0;
  /// Phase compensation: range compression refers the pulse to `reference_range + reference_shift`.
  double reference_shift = 0;
  /// Range compression multiplies the samples by exp(j phase_correction). `autofocus` finds these.
  double phase_correction = 0;
  /// Multiplies the pulse window. `find_weights` finds these.
  double weight = 1;
};

/// The samples of a pulse that hold its signal. Those on either side are guard samples, which are never read.
struct sample_band {
  index_t first = 0;
  index_t count = 0;
};

/// Some pulses and their samples. It owns nothing.
template <real T, class Space>
struct pulse_block {
  /// One row for each pulse.
  image_view<const complex<T>, Space> samples;
  /// One for each row, in host memory.
  std::span<const pulse> pulses;
  /// For a bistatic radar, where each pulse was received. Its `position` is then the transmitter's, and every range is
  /// half the sum of the two legs.
  std::span<const vec3> receivers{};
  /// If given, the range window spans each pulse's band alone. A pulse whose band is empty is left out.
  std::span<const sample_band> bands{};

  /// Pulses [first, first + count).
  [[nodiscard]] pulse_block part(index_t first, index_t count) const {
    return {samples.rows(first, count), detail::part_of(pulses, first, count), detail::part_of(receivers, first, count),
            detail::part_of(bands, first, count)};
  }
};

template <class Sample, class Space, class... Rest>
pulse_block(image_view<Sample, Space>, Rest...) -> pulse_block<typename Sample::value_type, Space>;

/// The geometry of some pulses, owned. The first three members are those of `pulse_block`.
struct pulse_geometry {
  std::vector<pulse> pulses;
  std::vector<vec3> receivers{};
  std::vector<sample_band> bands{};
  /// If given, each pulse's stored samples are multiplied by its own, as by CPHD's `AmpSF`.
  std::vector<double> scales{};
};

/// Pulses and their samples, owned, in host memory: what a reader returns.
template <real T>
struct phase_history {
  host_image<complex<T>> samples;
  std::vector<pulse> pulses;
  /// Whether the source had no imaginary parts, for `compression_options::real_samples`.
  bool real_samples = false;
  /// As in `pulse_block`.
  std::vector<vec3> receivers{};

  [[nodiscard]] pulse_block<T, host_memory> block() const { return {samples.view(), pulses, receivers}; }
};

/// Where one range profile lies. Bin b is `start_range + b bin_spacing` beyond the reference range.
struct profile_geometry {
  vec3 position;
  double reference_range = 0;
  double start_range = 0;
  /// May be negative.
  double bin_spacing = 0;
  /// The frequency that was moved to zero when the profile was made.
  double carrier = 0;
  /// Backprojection multiplies the profile by exp(j phase_correction). It needs a carrier that is not 0.
  double phase_correction = 0;
  /// The pulse's weight, which its bins already carry. Only `autofocus` reads it.
  double weight = 1;
};

/// Range profiles from `range_compressor` or from anywhere else. It owns nothing.
template <real T, class Space>
struct range_profiles {
  /// One row for each pulse.
  image_view<const complex<T>, Space> bins;
  /// One for each row, in host memory.
  std::span<const profile_geometry> geometry;
  phase_sign sign = phase_sign::negative;
  /// A profile made by an FFT repeats, so it covers bins [0, N) and an interpolator's taps wrap around. Any other
  /// covers [0, N - 1] and the taps are mirrored.
  bool periodic = false;
  /// The interpolator whose frequency response was divided out. Empty for plain samples.
  std::optional<aperture::interpolation> compensated_for = std::nullopt;
  /// As in `pulse_block`.
  std::span<const vec3> receivers{};
  /// The bins' rate over the width of the signal's spectrum, which is centred on zero. The factorised method needs it.
  double upsample = 1;
  /// The window across that spectrum. One that tapers lets the factorised method reach a finer accuracy.
  window range_window{window_shape::none};
};

template <class Bin, class Space, class... Rest>
range_profiles(image_view<Bin, Space>, Rest...) -> range_profiles<typename Bin::value_type, Space>;

namespace detail {

using namespace aperture::detail;

struct antenna_pair {
  vec3 transmitter;
  vec3 receiver;

  [[nodiscard]] vec3 midpoint() const { return (transmitter + receiver) * 0.5; }

  /// The bistatic bisector, which for one antenna is the unit line of sight.
  [[nodiscard]] vec3 seen_from(const vec3& center) const {
    const auto unit = [&](const vec3& antenna) { return (antenna - center) * (0.5 / length(antenna - center)); };
    return unit(transmitter) + unit(receiver);
  }
};

/// Kernels index a profile with `int`.
inline constexpr index_t most_bins = index_t{1} << 29;

inline void require_valid(phase_sign sign) {
  require(sign == phase_sign::negative || sign == phase_sign::positive, "sign is ", static_cast<int>(sign),
          ", but must be -1 or +1");
}

inline int degree_of(interpolation kind) {
  require(kind == interpolation::linear || kind == interpolation::cubic, "interpolation is ", static_cast<int>(kind),
          ", but SAR needs linear or cubic");
  return kind == interpolation::cubic ? 3 : 1;
}

/// Throws unless an optional span is empty, or has one value for each pulse.
template <class T>
void require_one_each(const char* name, std::span<const T> values, std::size_t pulses) {
  require(values.empty() || values.size() == pulses, "there are ", values.size(), " ", name, " for ", pulses,
          " pulses");
}

/// A copy of pulses [first, first + count).
APERTURE_IF_CALLED
pulse_geometry geometry_of(std::span<const pulse> pulses, std::span<const vec3> receivers,
                           std::span<const sample_band> bands, index_t first, index_t count) {
  const auto copied = [&](auto all) {
    return std::vector(part_of(all, first, count).begin(), part_of(all, first, count).end());
  };
  return {copied(pulses), copied(receivers), copied(bands)};
}

/// As `std::remainder(cycles, 1)`, which takes ten times as long.
inline double part_cycle(double cycles) { return cycles - std::rint(cycles); }

/// A pulse with a number that is not finite is left out of the image.
inline bool is_usable(const pulse& one) {
  return is_finite(one.position) && is_finite(one.reference_range) && is_finite(one.first_frequency) &&
         is_finite(one.frequency_step) && is_finite(one.reference_shift) && is_finite(one.phase_correction) &&
         is_finite(one.weight);
}

inline bool is_usable(const profile_geometry& one) {
  return is_usable(
      pulse{one.position, one.reference_range, one.carrier, one.bin_spacing, one.start_range, one.phase_correction});
}

/// Up to `most` indices in [0, count). Golden-ratio steps cannot alias with a grid's rows or a track's period.
inline std::vector<index_t> spread_sample(index_t count, index_t most) {
  std::vector<index_t> chosen;
  for (index_t i = 0; i < std::min(count, most); ++i) {
    const double fraction = std::fmod(static_cast<double>(i) * 0.6180339887498949, 1.0);
    chosen.push_back(count <= most ? i : static_cast<index_t>(fraction * static_cast<double>(count)));
  }
  return chosen;
}

inline double carrier_of(const pulse& one, index_t samples) {
  const index_t center = samples / 2;
  return one.first_frequency + static_cast<double>(center) * one.frequency_step;
}

/// The bin at the reference range. No target is nearer than the antenna, so a reference of 0 starts the profile.
/// So does any for real samples, which cannot tell nearer from farther.
inline index_t reference_bin(const pulse& one, index_t bins, bool real_samples) {
  return real_samples || one.reference_range + one.reference_shift == 0 ? 0 : bins / 2;
}

/// The profile that range compression makes of a pulse.
inline profile_geometry profile_of(const pulse& one, index_t samples, index_t bins, bool real_samples = false) {
  const double spacing = speed_of_light / (2 * static_cast<double>(bins) * std::abs(one.frequency_step));
  return {one.position, one.reference_range + one.reference_shift,
          -static_cast<double>(reference_bin(one, bins, real_samples)) * spacing, spacing, carrier_of(one, samples)};
}

}  // namespace detail
}  // namespace aperture::sar
