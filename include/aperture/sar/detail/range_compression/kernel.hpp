// The steps of range compression around the FFT: screen, tally and load before it, and deskew and gate after.
#pragma once

#include "aperture/core/detail/math.hpp"
#include "aperture/fourier/detail/window_series.hpp"
#include "aperture/sar/compression_options.hpp"

namespace aperture::sar::detail {

/// What the pulses so far add up to.
struct pulse_tally {
  double weight;  // of those that are kept
  index_t left_out;
};

/// Sample k goes to frequency m = direction (k - floor(K / 2)) of the FFT, which centres the spectrum. On the way it
/// is rotated by `cycles + m cycles_per_step`: that one ramp is both the phase compensation and the shift of the
/// profile.
struct loading_pulse {
  double weight = 0;
  double cycles = 0;
  double cycles_per_step = 0;
  int direction = 1;  // -1 reverses the samples, so that the bins always run away from the antenna
  int left_out = 0;
  int band_first = 0;
  int band_count = 0;
  double band_scale = 1;   // one over the sum of the band's own window
  double first_delay = 0;  // of the bins, in seconds behind the reference that the radar used
  double delay_step = 0;
  index_t gate_start = 0;  // the first bin that is kept

  static loading_pulse from(const pulse& one, sample_band band, double weight, const compression_options& options,
                            index_t bins) {
    if (!is_usable(one) || band.count == 0) return {.left_out = 1};
    const int exponent = -static_cast<int>(options.sign);
    const int direction = one.frequency_step > 0 ? exponent : -exponent;
    const double cycles_per_hertz = exponent * 2 * one.reference_shift / speed_of_light;
    const profile_geometry profile = profile_of(one, options.samples_per_pulse, bins, options.real_samples);
    const double shift =
        static_cast<double>(reference_bin(one, bins, options.real_samples)) / static_cast<double>(bins);
    return {weight,
            part_cycle(cycles_per_hertz * profile.carrier + one.phase_correction / (2 * pi)),
            part_cycle(cycles_per_hertz * direction * one.frequency_step - shift),
            direction,
            0,
            static_cast<int>(band.first),
            static_cast<int>(band.count),
            1,
            2 * (profile.start_range + one.reference_shift) / speed_of_light,
            2 * profile.bin_spacing / speed_of_light};
  }

  [[nodiscard]] APERTURE_INLINE bool in_band(index_t sample) const {
    return sample >= band_first && sample - band_first < band_count;
  }
};

/// Marks each pulse that has a sample that is not finite.
template <real T, class Space>
struct screen_sample {
  image_view<const complex<T>, Space> samples;
  loading_pulse* pulses;

  APERTURE_INLINE void operator()(index_t sample, index_t pulse) const {
    if (!is_finite(samples(sample, pulse)) && pulses[pulse].in_band(sample)) pulses[pulse].left_out = 1;
  }
};

struct record_left_out {
  const loading_pulse* pulses;
  std::uint8_t* marks;

  APERTURE_INLINE void operator()(index_t pulse, index_t /*y*/) const {
    marks[pulse] = pulses[pulse].left_out != 0 ? 1 : 0;
  }
};

/// The tally is summed in two levels, in a fixed order, so that it is reproducible bit for bit.
struct tally_group {
  static constexpr index_t size = 128;

  const loading_pulse* pulses;
  index_t count;
  pulse_tally* groups;

  APERTURE_INLINE void operator()(index_t group, index_t /*y*/) const {
    pulse_tally sum{};
    for (index_t i = group * size; i < smaller(count, (group + 1) * size); ++i) {
      sum = {sum.weight + (pulses[i].left_out != 0 ? 0 : pulses[i].weight), sum.left_out + pulses[i].left_out};
    }
    groups[group] = sum;
  }
};

struct tally_total {
  const pulse_tally* groups;
  index_t count;
  pulse_tally* total;

  APERTURE_INLINE void operator()(index_t /*x*/, index_t /*y*/) const {
    pulse_tally sum = *total;
    for (index_t i = 0; i < count; ++i) sum = {sum.weight + groups[i].weight, sum.left_out + groups[i].left_out};
    *total = sum;
  }
};

/// Writes one point of the FFT's input: a sample, windowed and rotated. The padding is zero already. A pulse whose
/// direction is reversed reaches one point farther, so there is one call more than there are samples.
template <real T, class Space>
struct load_spectrum {
  image_view<const complex<T>, Space> samples;
  const loading_pulse* pulses;
  const T* sample_weights;
  bool banded;  // Then those lack the window, which spans each pulse's own band.
  window_series<T> window;
  const pulse_tally* divide_by;  // or null
  image_view<complex<T>, Space> spectra;

  APERTURE_INLINE void operator()(index_t which, index_t pulse) const {
    const index_t point = which - samples.width() / 2 + (which < samples.width() / 2 ? spectra.width() : 0);
    store_aligned(&spectra(point, pulse), value(point, pulse));
  }

 private:
  [[nodiscard]] APERTURE_INLINE complex<T> value(index_t point, index_t pulse) const {
    const loading_pulse& one = pulses[pulse];
    const index_t count = samples.width();
    const index_t highest = one.direction > 0 ? count - 1 - count / 2 : count / 2;
    const index_t frequency = point <= highest ? point : point - spectra.width();
    if (frequency <= highest - count || one.left_out != 0) return {};

    const index_t sample = count / 2 + one.direction * frequency;
    if (!one.in_band(sample)) return {};
    auto weight = static_cast<T>(divide_by == nullptr || one.weight == 0 ? one.weight : one.weight / divide_by->weight);
    if (banded) weight *= window.weight(sample - one.band_first, one.band_count) * static_cast<T>(one.band_scale);
    const T phase = wrapped_radians<T>(one.cycles + static_cast<double>(frequency) * one.cycles_per_step);
    return samples(sample, pulse) * (weight * sample_weights[sample]) * precise_phasor(phase);
  }
};

/// Removes the residual video phase from one bin.
template <real T, class Space>
struct deskew_bin {
  const loading_pulse* pulses;
  double cycles_per_square_second;
  image_view<complex<T>, Space> bins;

  APERTURE_INLINE void operator()(index_t bin, index_t pulse) const {
    const double delay = pulses[pulse].first_delay + static_cast<double>(bin) * pulses[pulse].delay_step;
    bins(bin, pulse) = bins(bin, pulse) * precise_phasor(wrapped_radians<T>(cycles_per_square_second * delay * delay));
  }
};

/// Keeps the bins of a range gate. A gate at one end of a periodic profile holds the other end's last few bins in its
/// own far margin, so that taps wrap round it as they would round the whole profile.
template <real T, class Space>
struct gate_bin {
  static constexpr index_t wrapping_bins = 4;

  const loading_pulse* pulses;
  image_view<const complex<T>, Space> profiles;
  image_view<complex<T>, Space> gated;

  APERTURE_INLINE void operator()(index_t bin, index_t pulse) const {
    const index_t last_start = profiles.width() - gated.width();
    index_t start = pulses[pulse].gate_start;
    if (start == 0 && bin >= gated.width() - wrapping_bins) {
      start = last_start;
    } else if (start == last_start && bin < wrapping_bins) {
      start = 0;
    }
    store_aligned(&gated(bin, pulse), load_aligned(&profiles(start + bin, pulse)));
  }
};

}  // namespace aperture::sar::detail
