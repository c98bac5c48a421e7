// Echoes that were recorded in time. Needs `aperture::fftw`, for the pulse's spectrum.
#pragma once

#include "aperture/fourier/fftw.hpp"
#include "aperture/sar/detail/job/decode.hpp"
#include "aperture/sar/detail/range_compression/matched_filter.hpp"
#include "aperture/sar/detail/range_compression/occupied_band.hpp"
#include "aperture/sar/echo_options.hpp"

namespace aperture::sar {
namespace detail {

inline void require_valid(const collection& recorded, const echo_options& options) {
  const auto check = [](bool holds, const auto&... cause) { require(holds, "echoes: ", cause...); };
  check(recorded.geometry && recorded.read && recorded.pulses >= 1 && recorded.samples_per_pulse >= 1 &&
            !recorded.matched_filter,
        "the collection must have `geometry`, `read`, and one or more samples in time");
  require_valid(recorded.sign);
  require_valid_speed(recorded.wave_speed);
  check(options.sample_rate > 0 && is_finite(options.sample_rate), "the sample rate is ", options.sample_rate,
        ", but must be positive");
  check(options.carrier >= 0 && is_finite(options.carrier), "the carrier is ", options.carrier,
        ", but must not be negative");
  check(is_finite(options.first_delay), "the first delay is ", options.first_delay);
  require_one_each<double>("delays", options.delays, static_cast<std::size_t>(recorded.pulses));

  const bool is_chirp = options.chirp_rate != 0 || options.pulse_length != 0;
  check(!is_chirp || (options.pulse_length > 0 && is_finite(options.chirp_rate)),
        "a chirp needs a finite rate and a positive pulse length");
  check(!is_chirp || options.replica.empty(), "the pulse is given both as a chirp and as a replica");
  check(std::abs(options.chirp_rate) * options.pulse_length <= 1.001 * options.sample_rate, "the chirp sweeps ",
        std::abs(options.chirp_rate) * options.pulse_length, " Hz, which is more than the sample rate of ",
        options.sample_rate);
  const double pulse_samples =
      std::max(options.pulse_length * options.sample_rate, static_cast<double>(options.replica.size()));
  const auto echo_samples = static_cast<double>(recorded.samples_per_pulse);
  check(pulse_samples <= 64 * echo_samples && pulse_samples + echo_samples <= most_bins / 8., "the pulse is ",
        pulse_samples, " samples long and an echo ", echo_samples,
        ", but the pulse must be at most 64 times as long, and the two together at most ", most_bins / 8);
  check(std::ranges::all_of(options.replica, [](const complex<double>& one) { return is_finite(one); }),
        "the replica holds a NaN or an infinity");
  if (!recorded.real_samples) return;
  check(options.carrier == 0 && !is_chirp && recorded.sign == phase_sign::negative,
        "real echoes have no carrier and no sign of their own, and their pulse must be a replica");
  check(std::ranges::all_of(options.replica, [](const complex<double>& one) { return one.im == 0; }),
        "the echoes are real, but the replica is complex");
}

/// It is empty for a pulse that is already short.
inline std::vector<complex<double>> replica_of(const echo_options& options) {
  std::vector<complex<double>> replica = options.replica;
  for (index_t n = 0; static_cast<double>(n) + 1e-9 < options.pulse_length * options.sample_rate; ++n) {
    const double time = static_cast<double>(n) / options.sample_rate - options.pulse_length / 2;
    replica.push_back(precise_phasor(wrapped_radians<double>(options.chirp_rate * time * time / 2)));
  }
  return replica;
}

/// Point k of the FFT is at the frequency `carrier + k step`. Only positive frequencies are kept.
inline sample_band passband_of(const echo_options& options, index_t length, double step) {
  const double half = options.sample_rate / 2;
  const frequency_band recorded{std::max(options.carrier - half, 0.), options.carrier + half};
  const frequency_band wanted = options.band.value_or(recorded);
  const double from = (std::max(wanted.low, std::abs(step) / 2) - options.carrier) / step;
  const double to = (wanted.high - options.carrier) / step;
  const index_t reach = (length - 1) / 2;
  const double first = std::max(std::ceil(std::min(from, to)), -static_cast<double>(reach));
  const double last = std::min(std::floor(std::max(from, to)), static_cast<double>(reach));
  require(wanted.low < wanted.high && wanted.high > 0 && last > first, "echoes: the band from ", wanted.low, " to ",
          wanted.high, " Hz holds none of what was recorded, from ", recorded.low, " to ", recorded.high);
  return {static_cast<index_t>(first), static_cast<index_t>(last - first) + 1};
}

/// Over the passband.
APERTURE_IF_CALLED
std::vector<complex<double>> spectrum_of(std::vector<complex<double>> samples, const matched_filter& filter) {
  samples.resize(static_cast<std::size_t>(filter.length));
  make_fft_plan<double>(cpu{1}, {filter.length, 1})
      .forward(host_view<complex<double>>{samples.data(), {filter.length, 1}});
  std::rotate(samples.data(), samples.data() + wrap_index(filter.passband.first, filter.length),
              samples.data() + filter.length);
  samples.resize(static_cast<std::size_t>(filter.passband.count));
  return samples;
}

/// The power spectrum of a few echoes.
APERTURE_IF_CALLED
std::vector<double> power_in_echoes(const collection& recorded, const matched_filter& filter) {
  std::vector<double> power(static_cast<std::size_t>(filter.passband.count));
  host_image<std::byte> stored({filter.echo_samples * bytes_of(recorded.format), 1});
  std::vector<complex<double>> echo(static_cast<std::size_t>(filter.echo_samples));
  const auto decode =
      decoder_of<double, host_memory>(recorded, stored.view(), nullptr, {echo.data(), {filter.echo_samples, 1}});
  for (const index_t pulse : spread_sample(recorded.pulses, 32)) {
    recorded.read(pulse, 1, stored.data());
    for (index_t sample = 0; sample < filter.echo_samples; ++sample) decode(sample, 0);
    const complex<double> sum = std::accumulate(echo.begin(), echo.end(), complex<double>{});
    if (!is_finite(sum)) continue;
    for (complex<double>& one : echo)
      one = one - sum * (filter.removes_mean ? 1 / static_cast<double>(echo.size()) : 0);
    for (std::size_t k = 0; const complex<double>& one : spectrum_of(echo, filter)) power[k++] += norm(one);
  }
  return power;
}

/// Finds the filter's `spectrum` and `pulse_band`. Returns whether that band has a flat top.
APERTURE_IF_CALLED
bool find_pulse_band(matched_filter& filter, const std::vector<complex<double>>& replica, const collection& recorded,
                     bool band_is_given) {
  sample_band band{0, filter.passband.count};
  std::optional<sample_band> flat;
  if (!replica.empty()) {
    filter.spectrum = spectrum_of(replica, filter);
    std::vector<double> power;
    for (const complex<double>& one : filter.spectrum) power.push_back(norm(one));
    require(std::ranges::max(power) > 0, "echoes: the replica has nothing in the band");
    flat = flat_band(power);
    band = flat.value_or(band_of_most_energy(power));
  } else if (!band_is_given) {
    band = band_of_most_energy(power_in_echoes(recorded, filter));
  }
  filter.pulse_band = {filter.passband.first + band.first, band.count};
  return flat.has_value();
}

}  // namespace detail

/// A collection whose rows are echoes in time, as one of frequency samples that gives a target its own amplitude. The
/// matched filter runs on the executor, as `form_tiles` reads each block. Set the `sign` and the `wave_speed` first.
/// The pulses' frequencies and reference ranges are not read.
///
/// Throws `argument_error` for an option that is bad or contradicts another, and whatever `recorded.read` throws.
APERTURE_IF_CALLED
collection from_echoes(collection recorded, const echo_options& options) {
  detail::require_valid(recorded, options);
  const std::vector<complex<double>> replica = detail::replica_of(options);
  const index_t pulse_samples = std::max<index_t>(std::ssize(replica), 1);
  const index_t delays = recorded.samples_per_pulse + pulse_samples - 1;
  detail::matched_filter filter{.echo_samples = recorded.samples_per_pulse,
                                // A sixteenth more keeps the sidelobes of a target at one end from the other.
                                .length = next_fast_size(delays + delays / 16 + 32),
                                // The quarter keeps the reference range from being 0, which has its own meaning.
                                .reference = static_cast<double>(recorded.samples_per_pulse - pulse_samples) / 2 + 0.25,
                                .real_echoes = recorded.real_samples,
                                .removes_mean = recorded.real_samples || options.remove_mean};
  const double sign = static_cast<int>(recorded.sign);
  const double step = -sign * options.sample_rate / static_cast<double>(filter.length);
  filter.passband = detail::passband_of(options, filter.length, step);
  recorded.is_tapered = !detail::find_pulse_band(filter, replica, recorded, options.band.has_value());

  recorded.samples_per_pulse = filter.pulse_band.count;
  recorded.real_samples = false;
  recorded.geometry = [antennas = recorded.geometry, own = std::make_shared<const echo_options>(options), sign, step,
                       speed = recorded.wave_speed, to_reference = filter.reference / options.sample_rate,
                       lowest = static_cast<double>(filter.pulse_band.first)](index_t first, index_t count) {
    pulse_geometry block = antennas(first, count);
    block.bands.clear();
    for (auto n = static_cast<std::size_t>(first); pulse& one : block.pulses) {
      const double delay = (own->delays.empty() ? own->first_delay : own->delays[n++]) + to_reference;
      one.reference_range = speed * delay / 2;
      one.first_frequency = own->carrier + lowest * step;
      one.frequency_step = step;
      one.phase_correction -= sign * 2 * detail::pi * detail::part_cycle(own->carrier * delay);
    }
    return block;
  };
  recorded.matched_filter = std::make_shared<const detail::matched_filter>(std::move(filter));
  return recorded;
}

}  // namespace aperture::sar
