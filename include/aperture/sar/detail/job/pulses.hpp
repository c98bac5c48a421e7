// A collection's pulses as a job uses them: checked, surveyed, and weighted along the aperture.
#pragma once

#include "aperture/sar/collection.hpp"
#include "aperture/sar/detail/ffbp/error_budget.hpp"
#include "aperture/sar/detail/range_compression/matched_filter.hpp"
#include "aperture/sar/job_options.hpp"

namespace aperture::sar::detail {

class job_pulses {
 public:
  /// Reads all the geometry. `center` is the scene's.
  APERTURE_OUT_OF_LINE job_pulses(const collection& data, const job_options& options, const vec3& center)
      : data_(data) {
    require(data.pulses >= 1 && data.pulses <= INT32_MAX, "the collection has ", data.pulses,
            " pulses, but must have from 1 to ", INT32_MAX);
    require(data.geometry && data.read, "the collection needs both `geometry` and `read`");
    require(data.format <= sample_format::float64, "the collection's format is ", static_cast<int>(data.format));
    require(!data.lit_during || (data.dwell_at && std::ssize(data.times) == data.pulses),
            "the collection's `lit_during` needs `dwell_at`, and a time for each pulse");
    require_valid_speed(data.wave_speed);
    const matched_filter* filter = data.matched_filter.get();
    require(filter == nullptr || options.chirp_rate == 0, "chirp_rate is for a dechirped sweep, but these are echoes");
    const sample_band band =
        filter != nullptr ? filter->band_under(options.range_window) : sample_band{0, data.samples_per_pulse};
    samples_before_ = filter != nullptr ? static_cast<double>(filter->pulse_band.first - band.first) : 0;
    compression = {.pulses = data.pulses,
                   .samples_per_pulse = band.count,
                   .sign = data.sign,
                   .range_window = options.range_window,
                   .pulse_window = {window_shape::none},
                   .upsample = options.upsample,
                   .interpolation = options.interpolation,
                   .real_samples = data.real_samples,
                   .range_offset = options.range_offset,
                   .chirp_rate = options.chirp_rate * slowness() * slowness()};
    static_cast<void>(profile_length(compression));

    if (options.pulse_window.value_or(window{}).shape == window_shape::none) {
      weights.assign(static_cast<std::size_t>(data.pulses), 1);
    } else {
      // A stripmap's window is each pixel's own, so its pulses are weighted only by their density.
      aperture_weights found = find_weights(data.pulses, data.geometry, center,
                                            data.dwell_at ? window{window_shape::none} : options.pulse_window);
      shape = found.shape;
      weights = std::move(found.weights);
    }
    survey();
  }

  /// With the weights in place of the collection's own.
  [[nodiscard]] pulse_geometry geometry(index_t first, index_t count) const {
    pulse_geometry block = checked_geometry(first, count);
    for (auto n = static_cast<std::size_t>(first); pulse& one : block.pulses) {
      if (is_finite(one.weight)) one.weight = weights[n];
      ++n;
    }
    return block;
  }

  [[nodiscard]] const collection& data() const { return data_; }
  [[nodiscard]] index_t stored_bytes() const {
    return (data_.matched_filter ? data_.matched_filter->echo_samples : data_.samples_per_pulse) *
           bytes_of(data_.format);
  }

  compression_options compression;
  aperture_shape shape = aperture_shape::even;
  std::vector<double> weights;
  std::vector<std::uint8_t> left_out;  // for their geometry, and once they have been read, for their samples
  double widest_step = 0;              // in hertz
  bool one_band = true;

 private:
  [[nodiscard]] double slowness() const { return speed_of_light / data_.wave_speed; }

  /// A slower wave is given the frequencies at which light has its wavelengths, so that nothing later need know.
  [[nodiscard]] pulse_geometry checked_geometry(index_t first, index_t count) const {
    pulse_geometry block = data_.geometry(first, count);
    require(std::ssize(block.pulses) == count, "the collection gave ", block.pulses.size(), " pulses, when asked for ",
            count);
    require_one_each<vec3>("receivers", block.receivers, block.pulses.size());
    require_one_each<sample_band>("bands", block.bands, block.pulses.size());
    require_one_each<double>("scales", block.scales, block.pulses.size());
    for (pulse& one : block.pulses) {
      one.first_frequency = (one.first_frequency - samples_before_ * one.frequency_step) * slowness();
      one.frequency_step *= slowness();
    }
    return block;
  }

  void survey() {
    constexpr index_t at_once = 1024;
    std::optional<pulse> first_usable;
    left_out.reserve(weights.size());
    for (index_t first = 0; first < data_.pulses; first += at_once) {
      pulse_geometry block = checked_geometry(first, std::min(at_once, data_.pulses - first));
      for (std::size_t i = 0; i < block.pulses.size(); ++i) {
        const pulse& one = block.pulses[i];
        const bool usable = is_usable(one) && (block.receivers.empty() || is_finite(block.receivers[i])) &&
                            (block.bands.empty() || block.bands[i].count > 0);
        require(!(one.weight < 0), "the weight of pulse ", left_out.size(), " is ", one.weight,
                ", but must not be negative");
        if (usable) weights[left_out.size()] *= one.weight;
        if (usable) widest_step = std::max(widest_step, std::abs(one.frequency_step));
        if (usable && !first_usable) first_usable = one;
        left_out.push_back(usable ? 0 : 1);
      }
      if (first_usable) block.pulses.insert(block.pulses.begin(), *first_usable);
      one_band = one_band && have_one_band(block.pulses, block.bands, compression.samples_per_pulse);
    }
  }

  const collection& data_;
  double samples_before_ = 0;  // that the matched filter adds to the collection's own
};

}  // namespace aperture::sar::detail
