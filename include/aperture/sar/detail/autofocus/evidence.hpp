// Whether a correction mends a real phase error. N free phases can sharpen any data that they were fitted to, so
// two things are asked of it that the fit never saw.
//
//   It must sharpen another look. The band is split into two looks whose noise and speckle are independent. The
//   correction is found from one, and must raise the other's sharpness by far more than its noise could.
//
//   The amplitudes must not explain it. Several scatterers at one range, such as a fence, modulate both looks' phase
//   alike, just as an error does. But they modulate the amplitude as much, which a phase error leaves alone.
#pragma once

#include <cfloat>
#include <vector>

#include "aperture/fourier/window.hpp"
#include "aperture/sar/detail/autofocus/kernel.hpp"

namespace aperture::sar::detail {

/// What the host knows of the histories.
struct history_facts {
  std::vector<double> weights;  // of each pulse; 0 for one that is left out
  std::vector<double> bins;     // of each scatterer, in one pulse
  double mix = 0;               // see `phase_histories`

  /// The weights' effective count, for the noise's power.
  [[nodiscard]] double independent_pulses() const {
    double squares = 0;
    double fourths = 0;
    for (const double weight : weights) squares += weight * weight, fourths += std::pow(weight, 4);
    return squares * squares / fourths;
  }

  /// Those within a resolution cell in range, which is about 4 mix bins, see the same noise and are no new evidence.
  [[nodiscard]] bool share_a_range(std::size_t one, std::size_t other) const {
    return !(std::abs(bins[one] - bins[other]) > 1 + 4 * mix);
  }

  [[nodiscard]] double scatterers_sharing_noise(std::size_t row) const {
    double count = 0;
    for (std::size_t other = 0; other < bins.size(); ++other) count += share_a_range(row, other) ? 1 : 0;
    return count;
  }
};

/// One scatterer's cross-range spectrum in the held-out look, before and after a correction.
struct sharpness_change {
  double before;  // sum |bin|^4, less what the noise adds
  double after;
  double variance;  // of their difference, if the correction did no good

  /// `bins` is the spectrum's length, and `oversampling` the bins over which its noise is correlated.
  static sharpness_change of(const spectrum_moments& was, const spectrum_moments& is, double bins,
                             double oversampling) {
    constexpr double euler_gamma = 0.5772156649;  // the mean of -log(power) of unit Gaussian noise
    const double noise = std::exp(std::min(was.logarithms, is.logarithms) / bins + euler_gamma);
    const double noise_sixth = noise * noise * noise * bins;
    const double floor = std::min(2 * noise * noise * bins, 0.9 * std::min(was.fourth, is.fourth));
    return {was.fourth - floor, is.fourth - floor,
            16 * noise * oversampling * std::max(was.sixth - 5.5 * noise_sixth, noise_sixth / 2)};
  }

  friend sharpness_change operator+(const sharpness_change& a, const sharpness_change& b) {
    return {a.before + b.before, a.after + b.after, a.variance + b.variance};
  }

  [[nodiscard]] bool is_significant() const {
    constexpr double least_deviations = 6;
    return after - before > least_deviations * std::sqrt(variance);
  }

  /// The looks are independent only at one range. A cell apart their noise correlates by up to a half, so a fit to
  /// noise gives the held-out look about a fiftieth of its own gain, however significant that may be.
  [[nodiscard]] bool keeps_up_with(double fitted_gain) const { return after - before > fitted_gain / 16; }

  /// `modulation` is the share of the scatterer's power in which its amplitude varies. A row of point targets gains
  /// under 6 times that when it is wrongly collapsed into one.
  [[nodiscard]] bool outweighs(double modulation) const {
    return after > before && 1 - std::sqrt(before / after) > 8 * modulation;
  }
};

/// The amplitude of each scatterer in one look, as its departure from the window's shape, in blocks of pulses.
struct amplitude_ripple {
  std::vector<std::vector<double>> of_scatterer;
  std::vector<double> common;  // their mean, by power

  /// `taper` is a window that the weights do not record.
  amplitude_ripple(const host_image<history_block>& blocks, const window& taper)
      : common(static_cast<std::size_t>(blocks.width())) {
    const window_weights shape(taper, blocks.width());
    double total_power = 0;
    for (index_t row = 0; row < blocks.height(); ++row) {
      complex<double> amplitude{};
      double energy = 0;
      for (index_t i = 0; i < blocks.width(); ++i) {
        amplitude = amplitude + blocks(i, row).sum * (shape(i) * blocks(i, row).weight);
        energy += std::pow(shape(i) * blocks(i, row).weight, 2);
      }
      std::vector<double>& ripple = of_scatterer.emplace_back(common.size());
      if (!(norm(amplitude) > 0)) continue;
      const complex<double> inverse = conj(amplitude) * (energy / norm(amplitude));
      for (std::size_t i = 0; i < ripple.size(); ++i) {
        const history_block& block = blocks(static_cast<index_t>(i), row);
        ripple[i] = ((block.sum * inverse).re - shape(static_cast<index_t>(i)) * block.weight) / std::sqrt(energy);
        common[i] += ripple[i] * norm(amplitude);
      }
      total_power += norm(amplitude);
    }
    for (double& one : common) one /= std::max(total_power, DBL_MIN);
  }
};

/// The covariance of the two looks' ripples leaves out their noise. It is enough that the scatterers' common ripple is
/// small, or that one scatterer with little ripple of its own is clearly sharpened.
inline bool is_phase_error(std::span<const sharpness_change> changes, const amplitude_ripple& one,
                           const amplitude_ripple& other) {
  const auto covariance = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.);
  };
  if (std::accumulate(changes.begin(), changes.end(), sharpness_change{})
          .outweighs(covariance(one.common, other.common)))
    return true;
  for (std::size_t row = 0; row < changes.size(); ++row) {
    if (changes[row].is_significant() &&
        changes[row].outweighs(2 * covariance(one.of_scatterer[row], other.of_scatterer[row])))
      return true;
  }
  return false;
}

/// The pulses over which a correction's phase changes by about a quarter of a cycle. Quicker ripple cannot have
/// caused it.
inline index_t pulses_per_block(std::span<const double> correction, std::span<const double> weights) {
  complex<double> mean{};
  double total = 0;
  double steps = 0;
  for (std::size_t n = 1; n < correction.size(); ++n) {
    const double power = weights[n] * weights[n - 1];
    mean = mean + precise_phasor(std::remainder(correction[n], 2 * pi)) * power;
    steps += power * (2 - 2 * std::cos(correction[n] - correction[n - 1]));
    total += power;
  }
  const double radians_per_pulse = std::sqrt(steps / (total - norm(mean) / total));
  const auto most = static_cast<double>(correction.size()) / 16;
  return std::max<index_t>(static_cast<index_t>(radians_per_pulse * most > 1 ? 1 / radians_per_pulse : most), 1);
}

}  // namespace aperture::sar::detail
