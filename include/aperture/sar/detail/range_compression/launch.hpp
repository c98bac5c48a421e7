// The host side of range compression, for a whole collection or for one block of it.
#pragma once

#include <algorithm>
#include <vector>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/core/detail/spline.hpp"
#include "aperture/sar/compression_options.hpp"
#include "aperture/sar/detail/ffbp/error_budget.hpp"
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

/// Of each profile, only the `bins` that are around a point's range are kept. With 0, all are.
struct range_gate {
  vec3 center;
  index_t bins = 0;
};

/// The bins of a profile that are kept with no gate.
inline index_t bins_kept(const compression_options& options) {
  return options.real_samples ? profile_length(options) / 2 + 1 : profile_length(options);
}

/// Pulses are loaded and transformed in equal batches, small enough for the second step to find the first's result in
/// the cache.
inline index_t batch_pulses(index_t bins, index_t pulses, index_t bin_bytes) {
  constexpr index_t batch_bytes = index_t{16} << 20;
  return divide_up(pulses, divide_up(image_bytes({bins, pulses}, 1, bin_bytes), batch_bytes));
}

/// Compresses chunks of pulses, and collects their profiles.
template <real T, executor Executor>
class APERTURE_HIDDEN compression_engine {
  using space = memory_space_of<Executor>;

 public:
  /// Holds the whole profiles of `capacity` pulses, or more that are gated. They come up to `chunk` at a time.
  compression_engine(const Executor& where, const compression_options& options, index_t chunk, index_t capacity);

  /// Forgets the profiles so far.
  void restart(const range_gate& gate = {}) {
    gate_ = gate;
    geometry_.clear();
    receivers_.clear();
    widening_ = 0;
    tapers_ = options_.chirp_rate == 0;
  }

  /// Pulse i has the weight `window(first_pulse + i)`. With `normalise`, weights are divided by the tally's. `left_out`
  /// is empty, or gets a mark for each pulse, in the executor's memory.
  void append(const pulse_block<T, space>& block, const window_weights& window, index_t first_pulse, bool normalise,
              std::span<std::uint8_t> left_out = {});

  /// Those since `restart`.
  [[nodiscard]] range_profiles<T, space> profiles() const {
    const double share = static_cast<double>(options_.samples_per_pulse) / static_cast<double>(batch_.width);
    const index_t kept = gate_.bins > 0 ? gate_.bins : bins_kept(options_);
    return {.bins = {store_.data(),
                     {kept, count()},
                     (gate_.bins > 0 ? gate_.bins : batch_.width) * index_t{sizeof(complex<T>)}},
            .geometry = geometry_,
            .sign = options_.sign,
            .periodic = !options_.real_samples,
            .compensated_for = options_.compensate ? std::optional(options_.interpolation) : std::nullopt,
            .receivers = receivers_,
            .upsample = 1 / std::min(1., share + widening_),
            .range_window = tapers_ ? options_.range_window : window{window_shape::none}};
  }

  /// The profiles of `block` alone.
  range_profiles<T, space> compress(const pulse_block<T, space>& block, const window_weights& window,
                                    index_t first_pulse, bool normalise) {
    restart();
    append(block, window, first_pulse, normalise);
    return profiles();
  }

  [[nodiscard]] index_t count() const { return std::ssize(geometry_); }

  /// Waits for the executor.
  [[nodiscard]] pulse_tally tally() const { return copy_to_host(where_, tally_)(0, 0); }
  void clear_tally() { backend<space>::clear(where_, tally_.data(), tally_.bytes()); }

  [[nodiscard]] const compression_options& options() const { return options_; }
  [[nodiscard]] index_t bytes() const {
    return store_.bytes() + spectra_.bytes() + sample_weights_.bytes() + fft_.bytes() + scratch_.peak_bytes();
  }

 private:
  static extent batch_for(const compression_options& options, index_t chunk) {
    require_valid(options.sign);
    require(is_finite(options.range_offset), "range_offset is ", options.range_offset);
    require(is_finite(options.chirp_rate), "chirp_rate is ", options.chirp_rate);
    const index_t bins = profile_length(options);
    require(chunk >= 1, "pulses is ", chunk, ", but must be at least 1");
    return {bins, batch_pulses(bins, chunk, sizeof(complex<T>))};
  }

  /// Works out how each pulse is loaded, and keeps its profile's geometry.
  std::vector<loading_pulse> describe(const pulse_block<T, space>& block, const window_weights& window,
                                      index_t first_pulse, const window_series<T>& band_window) {
    std::vector<loading_pulse> loads;
    loads.reserve(block.pulses.size());
    tapers_ = tapers_ && are_centered(block.bands, options_.samples_per_pulse);
    const bool bistatic = !receivers_.empty() || !block.receivers.empty();
    while (bistatic && receivers_.size() < geometry_.size())
      receivers_.push_back(geometry_[receivers_.size()].position);
    for (const pulse& one : block.pulses) {
      const std::size_t i = loads.size();
      sample_band band = block.bands.empty() ? sample_band{0, options_.samples_per_pulse} : block.bands[i];
      const vec3 receiver = block.receivers.empty() ? one.position : block.receivers[i];
      if (bistatic) receivers_.push_back(receiver);
      if (!is_finite(receiver)) band = {};
      const double weight = one.weight * window(first_pulse + std::ssize(loads));
      loading_pulse& load = loads.emplace_back(loading_pulse::from(one, band, weight, options_, batch_.width));
      if (band.count > 0 && !block.bands.empty()) load.band_scale = 1 / band_window.total(band.count);
      profile_geometry& profile =
          geometry_.emplace_back(profile_of(one, options_.samples_per_pulse, batch_.width, options_.real_samples));
      profile.reference_range -= options_.range_offset;
      profile.weight = load.weight;
      widening_ = std::max(widening_, widening_of(load));
      if (gate_.bins > 0 && load.left_out == 0) load.gate_start = move_to_gate(profile, receiver);
    }
    return loads;
  }

  /// Returns the gate's first bin.
  index_t move_to_gate(profile_geometry& profile, const vec3& receiver) const {
    const double range = (length(gate_.center - profile.position) + length(gate_.center - receiver)) / 2;
    const double middle = (range - profile.reference_range - profile.start_range) / profile.bin_spacing;
    const double start = std::clamp(std::floor(middle - 0.5 * static_cast<double>(gate_.bins)), 0.,
                                    static_cast<double>(bins_kept(options_) - gate_.bins));
    profile.start_range += start * profile.bin_spacing;
    return static_cast<index_t>(start);
  }

  /// Deskewing multiplies a profile by a chirp, which widens its spectrum.
  [[nodiscard]] double widening_of(const loading_pulse& one) const {
    const double bins = static_cast<double>(batch_.width) / (options_.real_samples ? 2 : 1);
    const double longest = std::max(std::abs(one.first_delay), std::abs(one.first_delay + bins * one.delay_step));
    return 2 * std::abs(options_.chirp_rate) * longest * one.delay_step;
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
  image<complex<T>, space> spectra_;  // of a batch. The transforms leave it alone, so its padding is written only once.
  image<complex<T>, space> store_;
  image<T, space> sample_weights_;
  image<pulse_tally, space> tally_;
  fft_plan<T, Executor> fft_;
  scratch_pool<space> scratch_;
  std::vector<profile_geometry> geometry_;
  std::vector<vec3> receivers_;
  range_gate gate_;
  double widening_ = 0;  // in cycles for each bin
  bool tapers_ = true;   // whether the range window tapers the profiles' spectrum
};

// These two are defined outside their class so that `extern template` keeps the kernels out of a unit.
template <real T, executor Executor>
compression_engine<T, Executor>::compression_engine(const Executor& where, const compression_options& options,
                                                    index_t chunk, index_t capacity)
    : where_(where),
      options_(options),
      batch_(batch_for(options, chunk)),
      spectra_(where, batch_),
      // A chunk's last batch is transformed whole.
      store_(where,
             {batch_.width, capacity != chunk ? capacity + batch_.height - 1 : round_up(capacity, batch_.height)}),
      sample_weights_(make_copy(where, sample_weights_for(options))),
      tally_(where, {1, 1}),
      fft_(where, batch_, {.dimensions = 1, .scale_inverse = false}),
      scratch_(where) {
  backend<space>::clear(where_, spectra_.data(), spectra_.bytes());
  clear_tally();
  restart();
}

template <real T, executor Executor>
void compression_engine<T, Executor>::append(const pulse_block<T, space>& block, const window_weights& window,
                                             index_t first_pulse, bool normalise, std::span<std::uint8_t> left_out) {
  const index_t count = std::ssize(block.pulses);
  const index_t first_row = this->count();
  const bool banded = !block.bands.empty();
  const auto band_window = banded ? window_series<T>(options_.range_window) : window_series<T>{};
  const std::vector<loading_pulse> loads = describe(block, window, first_pulse, band_window);
  const auto pulses = scratch_.template upload<loading_pulse>(where_, loads);
  backend<space>::for_each(where_, block.samples.size(), screen_sample<T, space>{block.samples, pulses.get()});
  add_to_tally(pulses.get(), count);
  if (!left_out.empty()) backend<space>::for_each(where_, {count, 1}, record_left_out{pulses.get(), left_out.data()});

  const index_t kept = bins_kept(options_);
  const auto ungated = scratch_.template take<complex<T>>(gate_.bins > 0 ? batch_ : extent{});
  for (index_t first = 0; first < count; first += batch_.height) {
    const index_t rows = std::min(batch_.height, count - first);
    const load_spectrum<T, space> load{block.samples.rows(first, rows),
                                       pulses.get() + first,
                                       sample_weights_.view().row(banded ? 1 : 0),
                                       banded,
                                       band_window,
                                       normalise ? tally_.data() : nullptr,
                                       spectra_.view()};
    backend<space>::for_each(where_, {std::min(options_.samples_per_pulse + 1, batch_.width), rows}, load, 16);
    const auto whole = ungated ? image_view<complex<T>, space>{ungated.get(), batch_}
                               : store_.view().rows(first_row + first, batch_.height);
    fft_.inverse(spectra_, whole);
    const double cycles = static_cast<int>(options_.sign) * options_.chirp_rate / 2;
    if (cycles != 0)
      backend<space>::for_each(where_, {kept, rows}, deskew_bin<T, space>{pulses.get() + first, cycles, whole}, 4);
    if (!ungated) continue;
    const image_view<complex<T>, space> gated{store_.data() + (first_row + first) * gate_.bins, {gate_.bins, rows}};
    backend<space>::for_each(where_, gated.size(),
                             gate_bin<T, space>{pulses.get() + first, whole.crop({0, 0, kept, rows}), gated});
  }
}

}  // namespace aperture::sar::detail
