// Which frequencies a pulse or an echo occupies, from its power spectrum.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>

#include "aperture/sar/pulses.hpp"

namespace aperture::sar::detail {

/// The middle 99% of the energy, or with no energy the whole.
inline sample_band band_of_most_energy(std::span<const double> power) {
  const double tail = 0.005 * std::accumulate(power.begin(), power.end(), 0.);
  const auto points_within_tail = [tail](const auto& from, const auto& end) {
    double sum = 0;
    return std::find_if(from, end, [&](double point) { return (sum += point) >= tail; }) - from;
  };
  const index_t first = points_within_tail(power.begin(), power.end());
  return {first, std::ssize(power) - first - points_within_tail(power.rbegin(), power.rend())};
}

/// If the spectrum has a flat top, as a chirp's has, the band between the points that are 6 dB down.
inline std::optional<sample_band> flat_band(std::span<const double> power) {
  const auto mean = [](std::span<const double> part) {
    return std::accumulate(part.begin(), part.end(), 0.) / static_cast<double>(part.size());
  };
  const double top = std::inner_product(power.begin(), power.end(), power.begin(), 0.) /
                     std::accumulate(power.begin(), power.end(), 0.);
  const auto is_in = [top](double one) { return one >= top / 4; };
  const auto first = std::find_if(power.begin(), power.end(), is_in);
  const std::span<const double> band(first, std::find_if(power.rbegin(), power.rend(), is_in).base());
  const std::size_t fifth = band.size() / 5;
  // The outer fifths of a Gaussian have 0.4 of the power of the rest, and those of a short chirp 0.8.
  const bool is_flat = fifth > 0 && std::min(mean(band.first(fifth)), mean(band.last(fifth))) >
                                        0.6 * mean(band.subspan(fifth, 3 * fifth));
  return is_flat ? std::optional(sample_band{first - power.begin(), std::ssize(band)}) : std::nullopt;
}

}  // namespace aperture::sar::detail
