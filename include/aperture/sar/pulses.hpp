// What a radar records: pulses, and the range profiles made from them. Distances are in metres, frequencies in hertz.
//
// These aggregates grow at their end. A separate receiver or a beam is one more span beside `geometry`, so the
// per-pulse records and the code that fills them stay as they are.
#pragma once

#include <optional>
#include <span>

#include "aperture/core/complex.hpp"
#include "aperture/core/interpolation.hpp"
#include "aperture/core/vec3.hpp"
#include "aperture/core/view.hpp"

namespace aperture::sar {

inline constexpr double speed_of_light = 299792458.0;

/// The sign of the data's phase, as CPHD's SGN: a target at distance d beyond the reference range is recorded as
/// exp(sign j 4 pi f d / c). The wrong sign gives a sharp picture turned by 180 degrees.
enum class phase_sign : signed char { negative = -1, positive = +1 };

/// Where and how one row of samples was taken. Sample k is at `first_frequency + k frequency_step`.
struct pulse {
  vec3 position;
  /// The range that the phase is measured from. 0, as for a rail or FMCW radar, means the antenna itself.
  double reference_range = 0;
  double first_frequency = 0;
  /// May be negative.
  double frequency_step = 0;
  /// Phase compensation: range compression refers the pulse to `reference_range + reference_shift`.
  double reference_shift = 0;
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
};

template <class Bin, class Space, class... Rest>
range_profiles(image_view<Bin, Space>, Rest...) -> range_profiles<typename Bin::value_type, Space>;

namespace detail {

using namespace aperture::detail;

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

/// A pulse with a number that is not finite is left out of the image.
inline bool is_usable(const pulse& one) {
  return is_finite(one.position) && is_finite(one.reference_range) && is_finite(one.first_frequency) &&
         is_finite(one.frequency_step) && is_finite(one.reference_shift);
}

inline bool is_usable(const profile_geometry& one) {
  return is_usable(pulse{one.position, one.reference_range, one.carrier, one.bin_spacing, one.start_range});
}

}  // namespace detail
}  // namespace aperture::sar
