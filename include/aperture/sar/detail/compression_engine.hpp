// The host side of range compression, for a whole collection or for one block of it.
#pragma once

#include <vector>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/scratch.hpp"
#include "aperture/core/detail/spline.hpp"
#include "aperture/sar/compression_options.hpp"
#include "aperture/sar/detail/compression_steps.hpp"

namespace aperture::sar::detail {

/// Throws unless the block's samples and pulses agree with each other and with the plan.
template <real T, class Space>
void require_valid(const pulse_block<T, Space>& block, index_t samples_per_pulse, index_t first_pulse) {
  require_shape("the array of samples (samples x pulses)", block.samples,
                {samples_per_pulse, std::ssize(block.pulses)});
  for (index_t number = first_pulse; const pulse& one : block.pulses) {
    require(one.frequency_step != 0 || !is_usable(one), "the frequency step of pulse ", number++, " is 0");
  }
}

template <real T, executor Executor>
class compression_engine {
  using space = memory_space_of<Executor>;

 public:
  /// Holds the profiles of up to `capacity` pulses.
  compression_engine(const Executor& where, const compression_options& options, index_t capacity)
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

  /// Pulse i has the weight `window(first_pulse + i)`. With `normalise`, weights are divided by the tally's.
  range_profiles<T, space> compress(const pulse_block<T, space>& block, const window_weights& window,
                                    index_t first_pulse, bool normalise) {
    const index_t count = std::ssize(block.pulses);
    const index_t samples = options_.samples_per_pulse;
    std::vector<loading_pulse> loads;
    loads.reserve(block.pulses.size());
    geometry_.clear();
    for (const pulse& one : block.pulses) {
      const double weight = window(first_pulse + std::ssize(loads));
      loads.push_back(loading_pulse::from(one, weight, options_.sign, samples, batch_.width));
      geometry_.push_back(profile_of(one, samples, batch_.width));
    }

    const auto pulses = scratch_.upload(where_, std::span<const loading_pulse>(loads));
    backend<space>::for_each(where_, block.samples.size(), screen_sample<T, space>{block.samples, pulses.get()});
    add_to_tally(pulses.get(), count);

    for (index_t first = 0; first < count; first += batch_.height) {
      const auto spectra = profiles_.view().rows(first, batch_.height);
      const load_spectrum<T, space> load{block.samples.rows(first, std::min(batch_.height, count - first)),
                                         pulses.get() + first, sample_weights_.data(),
                                         normalise ? tally_.data() : nullptr, spectra};
      backend<space>::for_each(where_, batch_, load, 4);
      fft_.inverse(spectra);
    }
    return {.bins = profiles_.view().rows(0, count),
            .geometry = geometry_,
            .sign = options_.sign,
            .periodic = true,
            .compensated_for = options_.compensate ? std::optional(options_.interpolation) : std::nullopt};
  }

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
    const index_t bins = profile_length(options);
    require(capacity >= 1, "pulses is ", capacity, ", but must be at least 1");
    const index_t batches = divide_up(image_bytes({bins, capacity}, 1, sizeof(complex<T>)), batch_bytes);
    return {bins, divide_up(capacity, batches)};
  }

  /// The range window, divided by its sum and by the interpolator's response.
  static host_image<T> sample_weights_for(const compression_options& options) {
    const index_t count = options.samples_per_pulse;
    const auto bins = static_cast<double>(profile_length(options));
    const int degree = degree_of(options.interpolation);
    const window_weights window(options.range_window, count);
    double sum = 0;
    for (index_t k = 0; k < count; ++k) sum += window(k);

    host_image<T> weights({count, 1});
    for (index_t k = 0; k < count; ++k) {
      const index_t from_center = k - count / 2;
      const double response = options.compensate ? spline_response(degree, static_cast<double>(from_center) / bins) : 1;
      weights(k, 0) = static_cast<T>(window(k) / (sum * response));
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
};

}  // namespace aperture::sar::detail
