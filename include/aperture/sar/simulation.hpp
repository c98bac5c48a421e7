// Simulated collections of point targets.
#pragma once

#include <cmath>
#include <vector>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/sar/pulses.hpp"

namespace aperture::sar {

struct point_target {
  vec3 position;
  complex<double> amplitude{1, 0};
};

/// An antenna that flies along a circle, looking at `center`. The defaults resolve 0.35 m over 90 m of range.
struct spotlight {
  index_t pulses = 512;
  index_t samples_per_pulse = 384;
  /// In hertz. Sample floor(K / 2) is at the carrier, and the step is `bandwidth / K`.
  double carrier = 9.6e9;
  double bandwidth = 600e6;
  /// From the antenna to `center`, in metres. It is also the reference range.
  double range = 10e3;
  /// In degrees: above the x-y plane, and from x towards y.
  double grazing = 45;
  double first_azimuth = -1.8;
  double last_azimuth = 1.8;
  vec3 center{};
};

/// Throws `argument_error` if a count is not positive.
inline std::vector<pulse> make_pulses(const spotlight& collection) {
  detail::require(collection.pulses > 0 && collection.samples_per_pulse > 0, "spotlight: ", collection.pulses,
                  " pulses of ", collection.samples_per_pulse, " samples, but both counts must be positive");
  constexpr double radians = detail::pi / 180;
  const index_t center_sample = collection.samples_per_pulse / 2;
  const double step = collection.bandwidth / static_cast<double>(collection.samples_per_pulse);
  const double ground = collection.range * std::cos(collection.grazing * radians);
  const double height = collection.range * std::sin(collection.grazing * radians);

  std::vector<pulse> pulses;
  for (index_t n = 0; n < collection.pulses; ++n) {
    const double along =
        collection.pulses == 1 ? 0.5 : static_cast<double>(n) / static_cast<double>(collection.pulses - 1);
    const double azimuth = std::lerp(collection.first_azimuth, collection.last_azimuth, along) * radians;
    pulses.push_back(
        {.position = collection.center + vec3{ground * std::cos(azimuth), ground * std::sin(azimuth), height},
         .reference_range = collection.range,
         .first_frequency = collection.carrier - static_cast<double>(center_sample) * step,
         .frequency_step = step});
  }
  return pulses;
}

namespace detail {

/// Each call does a segment of one pulse. A target's phase is linear in frequency, so after one sine and cosine in
/// `double` each sample is an earlier one times a constant. Several such chains run side by side.
template <real T, class Space>
struct echo_segment {
  static constexpr int chains = 4;
  static constexpr int length = std::same_as<Space, device_memory> ? 16 : 64;

  const pulse* pulses;
  const point_target* targets;
  index_t target_count;
  double turns_per_hertz_metre;
  image_view<complex<T>, Space> samples;

  APERTURE_INLINE void operator()(index_t segment, index_t row) const {
    const pulse& one = pulses[row];
    const index_t first = segment * length;
    const double frequency = one.first_frequency + static_cast<double>(first) * one.frequency_step;
    T re[length] = {};
    T im[length] = {};
    for (index_t target = 0; target < target_count; ++target) {
      const double distance = aperture::length(targets[target].position - one.position) - one.reference_range;
      const auto turn = [&](double hertz) APERTURE_INLINE_LAMBDA {
        return precise_phasor(wrapped_radians<T>(turns_per_hertz_metre * hertz * distance));
      };
      add_tone(complex_cast<T>(targets[target].amplitude) * turn(frequency), turn(one.frequency_step),
               turn(chains * one.frequency_step), re, im);
    }
    APERTURE_UNROLL
    for (int i = 0; i < length; ++i) {
      if (first + i < samples.width()) samples(first + i, row) = {re[i], im[i]};
    }
  }

 private:
  static APERTURE_INLINE void add_tone(complex<T> start, complex<T> step, complex<T> stride, T (&re)[length],
                                       T (&im)[length]) {
    T chain_re[chains];
    T chain_im[chains];
    for (int chain = 0; chain < chains; ++chain, start = start * step) {
      chain_re[chain] = start.re;
      chain_im[chain] = start.im;
    }
    APERTURE_UNROLL
    for (int i = 0; i < length; i += chains) {
      for (int chain = 0; chain < chains; ++chain) {
        const complex<T> now{chain_re[chain], chain_im[chain]};
        re[i + chain] += now.re;
        im[i + chain] += now.im;
        chain_re[chain] = (now * stride).re;
        chain_im[chain] = (now * stride).im;
      }
    }
  }
};

}  // namespace detail

/// Writes what the pulses record of the targets, one row of `samples` for each pulse:
///
///     s[n][k] = sum over targets of  amplitude exp(sign j 4 pi f[k] (|position - target| - reference_range) / c)
///
/// Every pulse sees every target at full strength. On the GPU it only enqueues, and the two spans are consumed before
/// it returns. Throws `argument_error` unless there is a row for each pulse.
template <executor Executor, image_like Samples>
APERTURE_HIDDEN void simulate(const Executor& where, std::span<const pulse> pulses,
                              std::span<const point_target> targets, Samples&& samples,
                              phase_sign sign = phase_sign::negative) {
  using space = memory_space_of<Executor>;
  using T = detail::precision_of<typename view_of<Samples>::value_type>;
  static_assert(image_of<Samples, complex<T>, space>,
                "simulate: the samples must be complex, writable and in the executor's memory");
  const image_view<complex<T>, space> rows = as_view(samples);
  detail::require_valid(sign);
  detail::require_shape("simulate: the array of samples (samples x pulses)", rows, {rows.width(), std::ssize(pulses)});

  using segment = detail::echo_segment<T, space>;
  detail::scratch_pool<space> scratch(where, detail::scratch_life::call);
  const auto uploaded_pulses = scratch.upload(where, pulses);
  const auto uploaded_targets = scratch.upload(where, targets);
  const segment echoes{uploaded_pulses.get(), uploaded_targets.get(), std::ssize(targets),
                       static_cast<int>(sign) * 2 / speed_of_light, rows};
  detail::backend<space>::for_each(where, {detail::divide_up(rows.width(), segment::length), rows.height()}, echoes,
                                   (1 + std::ssize(targets)) * segment::length);
}

}  // namespace aperture::sar
