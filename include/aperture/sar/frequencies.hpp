// From a stored list of frequencies to a first frequency and a step.
#pragma once

#include <cmath>
#include <span>

#include "aperture/sar/pulses.hpp"

namespace aperture::sar {

struct frequency_ramp {
  double first = 0;
  double step = 0;
};

/// The least-squares line through the frequencies. Files often round them, and the difference of two neighbours would
/// then misplace every target.
///
/// Throws `argument_error` if there are fewer than two, one is not finite, all are equal, or they are uneven: one is
/// more than 1% of a step from the line.
inline frequency_ramp fit_frequencies(std::span<const double> hertz) {
  using detail::require;
  require(hertz.size() >= 2, "at least 2 frequencies are needed, but there are ", hertz.size());
  const auto count = static_cast<double>(hertz.size());
  const double middle = (count - 1) / 2;
  double sum = 0;
  double moment = 0;
  for (std::size_t k = 0; k < hertz.size(); ++k) {
    require(detail::is_finite(hertz[k]), "frequency ", k, " is ", hertz[k]);
    sum += hertz[k] - hertz[0];
    moment += (hertz[k] - hertz[0]) * (static_cast<double>(k) - middle);
  }
  const double step = 12 * moment / (count * (count * count - 1));
  require(step != 0 && detail::is_finite(step), "the frequencies neither rise nor fall: the first is ", hertz[0]);
  const frequency_ramp line{hertz[0] + sum / count - middle * step, step};

  const auto miss = [&](std::size_t k) { return std::abs(hertz[k] - line.first - static_cast<double>(k) * step); };
  std::size_t worst = 0;
  for (std::size_t k = 0; k < hertz.size(); ++k) worst = miss(k) > miss(worst) ? k : worst;
  require(miss(worst) <= 0.01 * std::abs(step), "the frequencies are uneven: number ", worst, " is ", miss(worst),
          " Hz from the best straight line, which is more than 1% of its step of ", step, " Hz");
  return line;
}

}  // namespace aperture::sar
