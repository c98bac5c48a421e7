// A whole recording, which is read a few pulses at a time.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "aperture/sar/grids.hpp"
#include "aperture/sar/weights.hpp"

namespace aperture::sar {

namespace detail {
struct matched_filter;
}  // namespace detail

/// The type of a stored sample's real part, and of the imaginary part that follows it.
enum class sample_format : unsigned char { int8, int16, float32, float64 };

/// In seconds.
struct time_span {
  double first = 0;
  double last = 0;
};

/// The readers in `aperture::io` each give one, which keeps its file open. Its functions may throw.
struct collection {
  index_t pulses = 0;
  index_t samples_per_pulse = 0;
  phase_sign sign = phase_sign::negative;
  /// As in `compression_options`. The imaginary parts are stored all the same.
  bool real_samples = false;
  geometry_reader geometry{};

  sample_format format = sample_format::float32;
  bool big_endian = false;
  /// Writes the samples of `count` pulses as they are stored, with no gaps. It is called on one thread at a time.
  std::function<void(index_t first, index_t count, std::byte* to)> read{};

  /// For a stripmap, the pulses that light a point. Several threads call it at once.
  std::function<dwell(const vec3&)> dwell_at{};
  /// A stripmap whose dwells are smooth in time may give these two as well, so that the executor finds each pixel's:
  /// when a point is lit, and the time of each pulse, in order.
  std::function<time_span(const vec3&)> lit_during{};
  std::span<const double> times{};

  /// In metres a second, as of sound or of a radar in the ground.
  double wave_speed = speed_of_light;
  /// `from_echoes` sets these two. A spectrum that tapers by itself is best imaged with no range window.
  std::shared_ptr<const detail::matched_filter> matched_filter{};
  bool is_tapered = false;

  /// Pulses [first, first + count). Throws `argument_error` if there are no such pulses.
  APERTURE_IF_CALLED
  [[nodiscard]] collection part(index_t first, index_t count) const {
    detail::require(first >= 0 && count >= 0 && count <= pulses - first, "collection: ", count, " pulses from ", first,
                    " were asked for, but there are ", pulses);
    collection some = *this;
    some.pulses = count;
    some.geometry = [first, whole = geometry](index_t from, index_t taken) { return whole(first + from, taken); };
    some.read = [first, whole = read](index_t from, index_t taken, std::byte* to) { whole(first + from, taken, to); };
    some.times = detail::part_of(times, first, count);
    if (!dwell_at) return some;
    some.dwell_at = [first, count, whole = dwell_at](const vec3& point) {
      const dwell all = whole(point);
      const auto kept = [&](index_t pulse) { return static_cast<int>(std::clamp<index_t>(pulse - first, 0, count)); };
      return dwell{kept(all.first), kept(index_t{all.first} + all.count) - kept(all.first)};
    };
    return some;
  }
};

/// A collection that owns `history`.
template <real T>
collection make_collection(phase_history<T> history) {
  detail::require_shape("make_collection: the array of samples (samples x pulses)", history.samples.view(),
                        {history.samples.width(), std::ssize(history.pulses)});
  detail::require_one_each<vec3>("receivers", history.receivers, history.pulses.size());
  const auto own = std::make_shared<const phase_history<T>>(std::move(history));
  return {
      .pulses = own->samples.height(),
      .samples_per_pulse = own->samples.width(),
      .real_samples = own->real_samples,
      .geometry = [own](index_t first,
                        index_t count) { return detail::geometry_of(own->pulses, own->receivers, {}, first, count); },
      .format = sizeof(T) == 4 ? sample_format::float32 : sample_format::float64,
      .read =
          [own](index_t first, index_t count, std::byte* to) {
            const auto rows = own->samples.view().rows(first, count);
            aperture::copy(cpu{}, rows, host_view<complex<T>>{reinterpret_cast<complex<T>*>(to), rows.size()});
          }};
}

namespace detail {

constexpr index_t bytes_of(sample_format format) {
  constexpr index_t of_pair[] = {2, 4, 8, 16};
  return of_pair[static_cast<int>(format)];
}

inline void require_valid_speed(double speed) {
  require(speed > 0 && is_finite(speed), "the wave speed is ", speed, ", but must be positive");
}

/// The pulses whose times are within `lit`.
APERTURE_INLINE dwell dwell_during(const time_span& lit, const double* times, int count) {
  if (!(lit.first <= lit.last)) return {};
  const auto count_before = [&](double time, bool or_equal) APERTURE_INLINE_LAMBDA {
    int low = 0;
    for (int high = count; low < high;) {
      const int middle = low + (high - low) / 2;
      if (times[middle] < time || (or_equal && times[middle] == time)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  };
  const int first = count_before(lit.first, false);
  return {first, count_before(lit.last, true) - first};
}

}  // namespace detail
}  // namespace aperture::sar
