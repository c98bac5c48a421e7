// Finds the phase error that some scatterers' histories share.
#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/fourier/fft.hpp"
#include "aperture/sar/detail/autofocus/kernel.hpp"

namespace aperture::sar::detail {

/// The leading eigenvector of the histories' products, which says how much of the common history each holds.
struct leading_mode {
  std::vector<complex<double>> weights;
  double power = 0;
  /// The power that the weights would gather from the clutter alone.
  double clutter = 0;

  APERTURE_OUT_OF_LINE explicit leading_mode(const host_image<complex<double>>& products)
      : weights(static_cast<std::size_t>(products.height())) {
    const index_t count = products.height();
    index_t strongest = 0;
    for (index_t row = 0; row < count; ++row) {
      if (products(row, row).re > products(strongest, strongest).re) strongest = row;
    }
    weights[static_cast<std::size_t>(strongest)] = {1, 0};
    for (int step = 0; step < 30; ++step) {
      std::vector<complex<double>> next;
      double squared = 0;
      for (index_t row = 0; row < count; ++row) {
        next.push_back(std::inner_product(weights.begin(), weights.end(), &products(0, row), complex<double>{}));
        squared += norm(next.back());
      }
      power = std::sqrt(squared);
      if (!(power > 0)) return;
      std::ranges::transform(next, weights.begin(), [&](const auto& value) { return value * (1 / power); });
    }
    for (index_t row = 0; const complex<double>& weight : weights) {
      clutter += norm(weight) * (products(row, row).re - power * norm(weight));
      ++row;
    }
  }
};

inline double phase_of(const complex<double>& value) { return std::atan2(value.im, value.re); }

/// Unwraps the phases, and removes their least-squares line, which would only shift the image.
APERTURE_OUT_OF_LINE void unwrap_and_detrend(std::span<double> phases) {
  for (std::size_t pulse = 1; pulse < phases.size(); ++pulse)
    phases[pulse] = phases[pulse - 1] + std::remainder(phases[pulse] - phases[pulse - 1], 2 * pi);
  const auto count = static_cast<double>(phases.size());
  const auto from_middle = [&](std::size_t pulse) { return static_cast<double>(pulse) - (count - 1) / 2; };
  double mean = 0;
  double slope = 0;
  for (std::size_t pulse = 0; pulse < phases.size(); ++pulse) {
    mean += phases[pulse] / count;
    slope += phases[pulse] * from_middle(pulse) * 12 / (count * (count * count - 1));
  }
  for (std::size_t pulse = 0; pulse < phases.size(); ++pulse) phases[pulse] -= mean + slope * from_middle(pulse);
}

/// The share of the common history's power that its phase scatters away from the peak.
inline double share_defocused(std::span<const complex<double>> common) {
  complex<double> coherent{};
  double total = 0;
  for (const complex<double>& value : common) {
    coherent = coherent + value * std::sqrt(norm(value));
    total += norm(value);
  }
  return total > 0 ? 1 - norm(coherent * (1 / total)) : 0;
}

template <real T, executor Executor>
class APERTURE_HIDDEN phase_estimator {
  using space = memory_space_of<Executor>;
  using on = backend<space>;

 public:
  /// `size` is the histories': pulses by scatterers.
  phase_estimator(const Executor& where, extent size)
      : where_(where),
        padded_(where, {next_fast_size(2 * size.width), size.height}),
        centers_(where, {size.height, 1}),
        products_(where, {size.height, size.height}),
        common_(where, {size.width, 1}),
        fft_(where, padded_.size(), {.dimensions = 1}),
        scratch_(where) {}

  /// The correction for each pulse, in radians, to within a line and whole cycles. A wide window sees a quick error,
  /// and a narrow one less clutter.
  std::vector<double> estimate(image_view<const complex<T>, space> histories) {
    const auto pulses = static_cast<double>(histories.width());
    std::vector<double> correction(static_cast<std::size_t>(histories.width()));
    on::clear(where_, centers_.data(), centers_.bytes());
    double cycles_per_pulse = 0.25;
    double widest = 0;
    do {
      isolate(histories, correction, static_cast<index_t>(cycles_per_pulse * static_cast<double>(padded_.width())));
      if (remove_common_error(histories.size(), static_cast<index_t>(0.25 / cycles_per_pulse), correction))
        widest = std::max(widest, cycles_per_pulse);
      cycles_per_pulse *= 0.7;
    } while (cycles_per_pulse * pulses >= narrowest_window);
    for (int step = 0; step < sharpening_steps && widest > 0; ++step) sharpen(histories, widest, correction);
    return correction;
  }

 private:
  static constexpr int sharpening_steps = 5;
  static constexpr double narrowest_window = 6;  // resolution cells, either side

  /// Leaves each scatterer's own history in `padded_`.
  void isolate(image_view<const complex<T>, space> histories, std::span<const double> correction, index_t reach) {
    const auto phases = scratch_.upload(where_, correction);
    on::for_each(where_, padded_.size(), load_history<T, space>{histories, phases.get(), padded_.view()}, 8);
    fft_.forward(padded_);
    on::for_each(where_, centers_.size(), find_center<T, space>{padded_.view(), reach, centers_.data()}, 16 * reach);
    on::for_each(where_, padded_.size(), window_spectrum<T, space>{padded_.view(), reach, centers_.data()}, 4);
    fft_.inverse(padded_);
    on::for_each(where_, histories.size(), remove_doppler_offset<T, space>{padded_.view(), centers_.data()}, 8);
  }

  /// Returns false if the clutter could have made the error up. To remove it would then do more harm than good.
  bool remove_common_error(extent size, index_t stride, std::span<double> correction) {
    const auto histories = padded_.crop({0, 0, size.width, size.height});
    on::for_each(where_, products_.size(), correlate_histories<T, space>{histories, stride, products_.view()},
                 size.width);
    const leading_mode mode(copy_to_host(where_, products_));
    const auto weights = scratch_.upload(where_, std::span(mode.weights));
    on::for_each(where_, common_.size(), combine_histories<T, space>{histories, weights.get(), common_.data()},
                 size.height);

    const auto on_host = copy_to_host(where_, common_);
    const std::span common(on_host.data(), static_cast<std::size_t>(size.width));
    if (!(mode.power * share_defocused(common) > 3 * mode.clutter)) return false;
    for (std::size_t pulse = 0; pulse < common.size(); ++pulse) correction[pulse] -= phase_of(common[pulse]);
    return true;
  }

  /// One iteration of sharpness maximisation. The eigenvector mistakes two scatterers at one range for one with a phase
  /// error, and this corrects that. The update is low-pass filtered to `cycles_per_pulse`.
  void sharpen(image_view<const complex<T>, space> histories, double cycles_per_pulse, std::span<double> correction) {
    const auto phases = scratch_.upload(where_, std::span<const double>(correction));
    on::for_each(where_, padded_.size(), load_history<T, space>{histories, phases.get(), padded_.view()}, 8);
    fft_.forward(padded_);
    on::for_each(where_, padded_.size(), sharpness_gradient<T, space>{padded_.view()});
    fft_.inverse(padded_);
    on::for_each(where_, common_.size(),
                 compare_histories<T, space>{histories, phases.get(), padded_.view(), common_.data()},
                 histories.height());

    const auto each = copy_to_host(where_, common_);
    const auto reach = static_cast<index_t>(0.24 / cycles_per_pulse);
    for (index_t pulse = 0; pulse < each.width(); ++pulse) {
      correction[static_cast<std::size_t>(pulse)] -=
          phase_of(std::accumulate(each.data() + std::max<index_t>(pulse - reach, 0),
                                   each.data() + std::min(pulse + reach + 1, each.width()), complex<double>{}));
    }
  }

  Executor where_;
  image<complex<T>, space> padded_;
  image<double, space> centers_;
  image<complex<double>, space> products_;
  image<complex<double>, space> common_;
  fft_plan<T, Executor> fft_;
  scratch_pool<space> scratch_;
};

}  // namespace aperture::sar::detail
