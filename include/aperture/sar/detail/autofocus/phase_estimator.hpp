// Finds the phase error that some scatterers' histories share.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/fourier/fft.hpp"
#include "aperture/sar/detail/autofocus/evidence.hpp"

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
      std::transform(next.begin(), next.end(), weights.begin(), [&](const auto& value) { return value * (1 / power); });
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

  /// The correction for each pulse, or nothing if the evidence does not bear it out. The first round has to show that
  /// there is an error at all, and later ones only refine it. Scatterers that share a range can mislead the first, so
  /// their histories are then erased, and the others get their turn.
  std::optional<std::vector<double>> confirmed_estimate(const phase_histories<T, space>& histories,
                                                        const history_facts& facts, bool is_first) {
    const auto found_from = [&](const phase_histories<T, space>& look) {
      std::vector<double> correction = estimate(look);
      unwrap_and_detrend(correction);
      return correction;
    };
    if (facts.mix == 0) return std::nullopt;  // One frequency has no second look.
    for (int attempt = 0; attempt < (is_first ? 3 : 1); ++attempt) {
      std::vector<double> from_one_look = found_from(histories.look(facts.mix));
      const judgement first = judge(histories, facts, from_one_look, is_first);
      if (first.is_borne_out) {
        // The whole band has half the noise. But it may also see a row of scatterers that one look did not.
        std::vector<double> from_both = found_from(histories);
        return judge(histories, facts, from_both, false).is_borne_out ? std::move(from_both) : std::move(from_one_look);
      }
      for (const index_t row : first.misleading) {
        on::clear(where_, histories.center.row(row), histories.width() * index_t{sizeof(complex<T>)});
        on::clear(where_, histories.slope.row(row), histories.width() * index_t{sizeof(complex<T>)});
      }
    }
    return std::nullopt;
  }

 private:
  struct judgement {
    bool is_borne_out = false;
    std::vector<index_t> misleading{};  // if not, the scatterers that it most likely came from
  };

  static constexpr int sharpening_steps = 5;
  static constexpr double narrowest_window = 6;  // resolution cells, either side

  /// The correction for each pulse, in radians, to within a line and whole cycles. A wide window sees a quick error,
  /// and a narrow one less clutter.
  std::vector<double> estimate(const phase_histories<T, space>& histories) {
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

  /// See evidence.hpp. The look with -mix is the held-out one.
  judgement judge(const phase_histories<T, space>& histories, const history_facts& facts,
                  std::span<const double> correction, bool rules_out_leak) {
    const auto before = moments(histories.look(-facts.mix), std::vector<double>(correction.size()));
    judgement found;
    std::size_t strongest = 0;
    for (std::size_t row = 0; row < before.size(); ++row)
      strongest = before[row].fourth > before[strongest].fourth ? row : strongest;
    for (std::size_t row = 0; row < before.size(); ++row) {
      if (facts.share_a_range(row, strongest)) found.misleading.push_back(static_cast<index_t>(row));
    }
    if (std::all_of(correction.begin(), correction.end(), [](double phase) { return phase == 0; })) return found;
    const auto after = moments(histories.look(-facts.mix), correction);
    const auto bins = static_cast<double>(padded_.width());
    std::vector<sharpness_change> changes;
    sharpness_change all{};
    for (std::size_t row = 0; row < before.size(); ++row) {
      sharpness_change one =
          changes.emplace_back(sharpness_change::of(before[row], after[row], bins, bins / facts.independent_pulses()));
      one.variance *= facts.scatterers_sharing_noise(row);
      all = all + one;
    }
    if (!all.is_significant()) return found;
    const auto fitted_fourth = [&](std::span<const double> phases) {
      double sum = 0;
      for (const spectrum_moments& row : moments(histories.look(facts.mix), phases)) sum += row.fourth;
      return sum;
    };
    if (rules_out_leak &&
        !all.keeps_up_with(fitted_fourth(correction) - fitted_fourth(std::vector<double>(correction.size()))))
      return found;

    const auto held_out = sum_blocks(histories.look(-facts.mix), facts, correction);
    const auto fitted = sum_blocks(histories.look(facts.mix), facts, correction);
    const auto passes = [&](const window& taper) {
      return is_phase_error(changes, {fitted, taper}, {held_out, taper});
    };
    // Profiles from elsewhere may carry a window that they do not record.
    found.is_borne_out =
        passes({window_shape::none}) ||
        (std::all_of(facts.weights.begin(), facts.weights.end(), [](double one) { return one == 1 || one == 0; }) &&
         passes({}));
    for (std::size_t row = 0; row < changes.size(); ++row) {
      if (changes[row].is_significant()) found.misleading.push_back(static_cast<index_t>(row));
    }
    return found;
  }

  /// Leaves the corrected histories' spectra in `padded_`.
  void transform(const phase_histories<T, space>& histories, const double* phases) {
    on::for_each(where_, padded_.size(), load_history<T, space>{histories, phases, padded_.view()}, 8);
    fft_.forward(padded_);
  }

  std::vector<spectrum_moments> moments(const phase_histories<T, space>& look, std::span<const double> correction) {
    transform(look, scratch_.upload(where_, correction).get());
    image<spectrum_moments, space> parts(where_, {32, look.height()});
    on::for_each(where_, parts.size(), sum_moments<T, space>{padded_.view(), parts.view()}, padded_.width());
    const auto found = copy_to_host(where_, parts);
    std::vector<spectrum_moments> rows(static_cast<std::size_t>(look.height()));
    for (index_t i = 0; i < found.size().area(); ++i) {
      const spectrum_moments& part = found.data()[i];
      spectrum_moments& row = rows[static_cast<std::size_t>(i / found.width())];
      row = {row.fourth + part.fourth, row.sixth + part.sixth, row.logarithms + part.logarithms};
    }
    return rows;
  }

  host_image<history_block> sum_blocks(const phase_histories<T, space>& look, const history_facts& facts,
                                       std::span<const double> correction) {
    const auto phases = scratch_.upload(where_, correction);
    const auto weights = scratch_.upload(where_, std::span(facts.weights));
    transform(look, phases.get());
    on::clear(where_, centers_.data(), centers_.bytes());
    const index_t reach = padded_.width() / 2;
    on::for_each(where_, centers_.size(), find_center<T, space>{padded_.view(), reach, centers_.data()}, 16 * reach);
    const index_t each = pulses_per_block(correction, facts.weights);
    image<history_block, space> blocks(where_, {divide_up(look.width(), each), look.height()});
    const sum_history_block<T, space> sum{
        look, phases.get(), weights.get(), centers_.data(), 1 / static_cast<double>(padded_.width()),
        each, blocks.view()};
    on::for_each(where_, blocks.size(), sum, 16 * each);
    return copy_to_host(where_, blocks);
  }

  /// Leaves each scatterer's own history in `padded_`.
  void isolate(const phase_histories<T, space>& histories, std::span<const double> correction, index_t reach) {
    transform(histories, scratch_.upload(where_, correction).get());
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
  void sharpen(const phase_histories<T, space>& histories, double cycles_per_pulse, std::span<double> correction) {
    const auto phases = scratch_.upload(where_, std::span<const double>(correction));
    transform(histories, phases.get());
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
