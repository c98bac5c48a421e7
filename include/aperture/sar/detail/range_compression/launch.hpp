// The host side of range compression, for a whole collection or for one block of it.
#pragma once

#include <vector>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/core/detail/spline.hpp"
#include "aperture/sar/compression_options.hpp"
#include "aperture/sar/detail/range_compression/kernel.hpp"

namespace aperture::sar::detail {

/// Throws unless the block's samples and pulses agree with each other and with the plan.
template <real T, class Space>
void require_valid(const pulse_block<T, Space>& block, index_t samples_per_pulse, index_t first_pulse) {
  require_shape("the array of samples (samples x pulses)", block.samples,
                {samples_per_pulse, std::ssize(block.pulses)});
  require_one_each("receivers", block.receivers, block.pulses.size());
  require_one_each("bands", block.bands, block.pulses.size());
  for (index_t number = first_pulse; const sample_band& band : block.bands) {
    require(band.first >= 0 && band.count >= 0 && band.count <= samples_per_pulse - band.first, "the band of pulse ",
            number++, " is ", band.count, " samples from ", band.first, ", but a pulse has ", samples_per_pulse);
  }
  for (index_t number = first_pulse; const pulse& one : block.pulses) {
    require(one.frequency_step != 0 || !is_usable(one), "the frequency step of pulse ", number, " is 0");
    require(!(one.weight < 0), "the weight of pulse ", number++, " is ", one.weight, ", but must not be negative");
  }
}

template <real T, executor Executor>
class APERTURE_HIDDEN compression_engine {
  using space = memory_space_of<Executor>;

 public:
  /// Holds the profiles of up to `capacity` pulses.
  compression_engine(const Executor& where, const compression_options& options, index_t capacity);

  /// Pulse i has the weight `window(first_pulse + i)`. With `normalise`, weights are divided by the tally's. `left_out`
  /// is empty, or gets a mark for each pulse, in the executor's memory.
  range_profiles<T, space> compress(const pulse_block<T, space>& block, const window_weights& window,
                                    index_t first_pulse, bool normalise, std::span<std::uint8_t> left_out = {});

  /// Waits for the executor.
  [[nodiscard]] pulse_tally tally() const { return copy_to_host(where_, tally_)(0, 0); }
  void clear_tally() { backend<space>::clear(where_, tally_.data(), tally_.bytes()); }

  [[nodiscard]] const compression_options& options() const { return options_; }
  [[nodiscard]] index_t bytes() const {
    return profiles_.bytes() + sample_weights_.bytes() + fft_.bytes() + scratch_.peak_bytes();
  }

 private:
  /// Pulses are loaded and transformed in equal batches, small enough for the second step to find the first's result
  /// in the cache.
  static extent batch_for(const compression_options& options, index_t capacity) {
    constexpr index_t batch_bytes = index_t{16} << 20;
    require_valid(options.sign);
    require(is_finite(options.range_offset), "range_offset is ", options.range_offset);
    require(is_finite(options.chirp_rate), "chirp_rate is ", options.chirp_rate);
    const index_t bins = profile_length(options);
    require(capacity >= 1, "pulses is ", capacity, ", but must be at least 1");
    const index_t batches = divide_up(image_bytes({bins, capacity}, 1, sizeof(complex<T>)), batch_bytes);
    return {bins, divide_up(capacity, batches)};
  }

  /// Works out how each pulse is loaded, and keeps its profile's geometry.
  std::vector<loading_pulse> describe(const pulse_block<T, space>& block, const window_weights& window,
                                      index_t first_pulse, const window_series<T>& band_window) {
    std::vector<loading_pulse> loads;
    loads.reserve(block.pulses.size());
    geometry_.clear();
    receivers_.assign(block.receivers.begin(), block.receivers.end());
    for (const pulse& one : block.pulses) {
      const std::size_t i = loads.size();
      sample_band band = block.bands.empty() ? sample_band{0, options_.samples_per_pulse} : block.bands[i];
      if (!receivers_.empty() && !is_finite(receivers_[i])) band = {};
      const double weight = one.weight * window(first_pulse + std::ssize(loads));
      loads.push_back(loading_pulse::from(one, band, weight, options_, batch_.width));
      if (band.count > 0) loads.back().band_scale = 1 / band_window.sum(0, band.count, band.count);
      geometry_.push_back(profile_of(one, options_.samples_per_pulse, batch_.width, options_.real_samples));
      geometry_.back().reference_range -= options_.range_offset;
      geometry_.back().weight = loads.back().weight;
    }
    return loads;
  }

  /// Deskewing multiplies a profile by a chirp, which widens its spectrum.
  [[nodiscard]] double upsample_of(const std::vector<loading_pulse>& loads, index_t bins) const {
    double widening = 0;
    for (const loading_pulse& one : loads) {
      const double last_delay = one.first_delay + static_cast<double>(bins) * one.delay_step;
      const double longest = std::max(std::abs(one.first_delay), std::abs(last_delay));
      widening = std::max(widening, 2 * std::abs(options_.chirp_rate) * longest * one.delay_step);
    }
    const double share = static_cast<double>(options_.samples_per_pulse) / static_cast<double>(batch_.width);
    return 1 / std::min(1., share + widening);
  }

  /// One over the interpolator's response. The first row has the range window too, divided by its sum.
  static host_image<T> sample_weights_for(const compression_options& options) {
    const index_t count = options.samples_per_pulse;
    const auto bins = static_cast<double>(profile_length(options));
    const int degree = degree_of(options.interpolation);
    const window_weights window(options.range_window, count);
    double sum = 0;
    for (index_t k = 0; k < count; ++k) sum += window(k);

    host_image<T> weights({count, 2});
    for (index_t k = 0; k < count; ++k) {
      const index_t from_center = k - count / 2;
      const double response = options.compensate ? spline_response(degree, static_cast<double>(from_center) / bins) : 1;
      const double gain = (options.real_samples ? 2 : 1) / response;
      weights(k, 0) = static_cast<T>(gain * window(k) / sum);
      weights(k, 1) = static_cast<T>(gain);
    }
    return weights;
  }

  void add_to_tally(const loading_pulse* pulses, index_t count) {
    const index_t group_count = divide_up(count, tally_group::size);
    const auto groups = scratch_.template take<pulse_tally>(group_count);
    backend<space>::for_each(where_, {group_count, 1}, tally_group{pulses, count, groups.get()}, 4 * tally_group::size);
    backend<space>::for_each(where_, {1, 1}, tally_total{groups.get(), group_count, tally_.data()});
  }

  Executor where_;
  compression_options options_;
  extent batch_;
  image<complex<T>, space> profiles_;
  image<T, space> sample_weights_;
  image<pulse_tally, space> tally_;
  fft_plan<T, Executor> fft_;
  scratch_pool<space> scratch_;
  std::vector<profile_geometry> geometry_;
  std::vector<vec3> receivers_;
};

// These two are defined outside their class so that `extern template` keeps the kernels out of a unit.
template <real T, executor Executor>
compression_engine<T, Executor>::compression_engine(const Executor& where, const compression_options& options,
                                                    index_t capacity)
    : where_(where),
      options_(options),
      batch_(batch_for(options, capacity)),
      profiles_(where, {batch_.width, round_up(capacity, batch_.height)}),
      sample_weights_(make_copy(where, sample_weights_for(options))),
      tally_(where, {1, 1}),
      fft_(where, batch_, {.dimensions = 1, .scale_inverse = false}),
      scratch_(where) {
  clear_tally();
}

template <real T, executor Executor>
auto compression_engine<T, Executor>::compress(const pulse_block<T, space>& block, const window_weights& window,
                                               index_t first_pulse, bool normalise, std::span<std::uint8_t> left_out)
    -> range_profiles<T, space> {
  const index_t count = std::ssize(block.pulses);
  const bool banded = !block.bands.empty();
  const auto band_window = banded ? window_series<T>(options_.range_window) : window_series<T>{};
  const std::vector<loading_pulse> loads = describe(block, window, first_pulse, band_window);
  const auto pulses = scratch_.upload(where_, std::span(loads));
  backend<space>::for_each(where_, block.samples.size(), screen_sample<T, space>{block.samples, pulses.get()});
  add_to_tally(pulses.get(), count);
  if (!left_out.empty()) backend<space>::for_each(where_, {count, 1}, record_left_out{pulses.get(), left_out.data()});

  const index_t kept = options_.real_samples ? batch_.width / 2 + 1 : batch_.width;
  for (index_t first = 0; first < count; first += batch_.height) {
    const auto spectra = profiles_.view().rows(first, batch_.height);
    const index_t rows = std::min(batch_.height, count - first);
    const load_spectrum<T, space> load{block.samples.rows(first, rows),
                                       pulses.get() + first,
                                       sample_weights_.view().row(banded ? 1 : 0),
                                       banded,
                                       band_window,
                                       normalise ? tally_.data() : nullptr,
                                       spectra};
    backend<space>::for_each(where_, batch_, load, 4);
    fft_.inverse(spectra);
    if (options_.chirp_rate == 0) continue;
    const double cycles = static_cast<int>(options_.sign) * options_.chirp_rate / 2;
    backend<space>::for_each(where_, {kept, rows}, deskew_bin<T, space>{pulses.get() + first, cycles, spectra}, 4);
  }
  return {.bins = profiles_.crop({0, 0, kept, count}),
          .geometry = geometry_,
          .sign = options_.sign,
          .periodic = !options_.real_samples,
          .compensated_for = options_.compensate ? std::optional(options_.interpolation) : std::nullopt,
          .receivers = receivers_,
          .upsample = upsample_of(loads, kept)};
}

}  // namespace aperture::sar::detail
