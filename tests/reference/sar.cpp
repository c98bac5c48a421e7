#include "tests/reference/sar.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <limits>
#include <numbers>
#include <numeric>
#include <thread>

namespace reference {
namespace {

constexpr double radians_per_hertz_metre = 4 * std::numbers::pi / 299792458.0;

double distance(const ap::vec3& a, const ap::vec3& b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
}

/// Sums `add(pulse, sums)` over the pulses, on every core.
template <class Add>
std::vector<value> sum_over_pulses(std::size_t pulses, std::size_t pixels, const Add& add) {
  const std::size_t threads = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<std::vector<value>>> parts;
  parts.reserve(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    parts.push_back(std::async(std::launch::async, [&, thread] {
      std::vector<value> sums(pixels);
      for (std::size_t pulse = thread; pulse < pulses; pulse += threads) add(pulse, sums);
      return sums;
    }));
  }
  std::vector<value> total(pixels);
  for (auto& part : parts) std::ranges::transform(total, part.get(), total.begin(), std::plus{});
  return total;
}

/// Element `index` of the endless extension of a profile.
value extended(const std::vector<value>& bins, long index, bool periodic) {
  const long count = std::ssize(bins);
  while (index < 0 || index >= count) {
    if (periodic || count == 1) {
      index += index < 0 ? count : -count;
    } else {
      index = index < 0 ? -index : 2 * (count - 1) - index;
    }
  }
  return bins[static_cast<std::size_t>(index)];
}

/// Solves (c[i - 1] + 4 c[i] + c[i + 1]) / 6 = samples[i] by Gauss-Seidel, which gains a factor of 3 each sweep.
std::vector<value> spline_through(const std::vector<value>& samples, bool periodic) {
  std::vector<value> spline = samples;
  for (int sweep = 0; sweep < 48; ++sweep) {
    for (long i = 0; i < std::ssize(samples); ++i) {
      const auto at = static_cast<std::size_t>(i);
      spline[at] = (6. * samples[at] - extended(spline, i - 1, periodic) - extended(spline, i + 1, periodic)) / 4.;
    }
  }
  return spline;
}

double basis(double x, ap::interpolation kind) {
  x = std::abs(x);
  if (kind == ap::interpolation::linear) return std::max(0., 1 - x);
  return x < 1 ? 2. / 3 - x * x + x * x * x / 2 : (2 - x) * (2 - x) * (2 - x) / 6;
}

}  // namespace

double error_db(std::span<const value> got, std::span<const value> want) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (got.size() != want.size()) return infinity;
  double error = 0;
  double energy = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error += std::norm(got[i] - want[i]);
    energy += std::norm(want[i]);
  }
  const double decibels = 10 * std::log10(error / energy);
  return std::isnan(decibels) ? infinity : decibels;
}

template <ap::real T>
std::vector<value> interpolated_sum(const ap::sar::range_profiles<T, ap::host_memory>& profiles,
                                    std::span<const ap::vec3> pixels, ap::interpolation kind,
                                    const pixel_weight& weight) {
  const auto count = static_cast<double>(profiles.bins.width());
  return sum_over_pulses(profiles.geometry.size(), pixels.size(), [&](std::size_t pulse, std::vector<value>& sums) {
    const ap::sar::profile_geometry& geometry = profiles.geometry[pulse];
    std::vector<value> bins;
    for (const auto& bin :
         std::span(profiles.bins.row(static_cast<ap::index_t>(pulse)), static_cast<std::size_t>(count))) {
      bins.emplace_back(bin.re, bin.im);
    }
    if (kind == ap::interpolation::cubic && !profiles.compensated_for) bins = spline_through(bins, profiles.periodic);

    for (std::size_t pixel = 0; pixel < pixels.size(); ++pixel) {
      const ap::vec3 receiver = profiles.receivers.empty() ? geometry.position : profiles.receivers[pulse];
      const double d = (distance(geometry.position, pixels[pixel]) + distance(receiver, pixels[pixel])) / 2 -
                       geometry.reference_range;
      const double bin = (d - geometry.start_range) / geometry.bin_spacing;
      if (std::isnan(bin) || bin < 0 || (profiles.periodic ? bin >= count : bin > count - 1)) continue;
      value interpolated;
      for (long tap = std::lround(std::floor(bin)) - 1, end = tap + 4; tap < end; ++tap) {
        interpolated += basis(bin - static_cast<double>(tap), kind) * extended(bins, tap, profiles.periodic);
      }
      const double phase = -static_cast<int>(profiles.sign) * radians_per_hertz_metre * geometry.carrier * d;
      sums[pixel] += interpolated * std::polar(1., phase) * (weight ? weight(pulse, pixel) : 1);
    }
  });
}

template std::vector<value> interpolated_sum(const ap::sar::range_profiles<float, ap::host_memory>&,
                                             std::span<const ap::vec3>, ap::interpolation, const pixel_weight&);
template std::vector<value> interpolated_sum(const ap::sar::range_profiles<double, ap::host_memory>&,
                                             std::span<const ap::vec3>, ap::interpolation, const pixel_weight&);

std::vector<value> exact_sum(std::span<const value> samples, std::span<const ap::sar::pulse> pulses,
                             std::span<const double> pulse_weights, std::span<const double> sample_weights,
                             ap::sar::phase_sign sign, std::span<const ap::vec3> pixels) {
  const std::size_t count = sample_weights.size();
  const double gain = std::accumulate(pulse_weights.begin(), pulse_weights.end(), 0.) *
                      std::accumulate(sample_weights.begin(), sample_weights.end(), 0.);
  return sum_over_pulses(pulses.size(), pixels.size(), [&](std::size_t n, std::vector<value>& sums) {
    if (pulse_weights[n] == 0) return;
    for (std::size_t pixel = 0; pixel < pixels.size(); ++pixel) {
      const double d = distance(pulses[n].position, pixels[pixel]) - pulses[n].reference_range;
      for (std::size_t k = 0; k < count; ++k) {
        const double frequency = pulses[n].first_frequency + static_cast<double>(k) * pulses[n].frequency_step;
        const double phase = -static_cast<int>(sign) * radians_per_hertz_metre * frequency * d;
        sums[pixel] += pulse_weights[n] * sample_weights[k] / gain * samples[n * count + k] * std::polar(1., phase);
      }
    }
  });
}

}  // namespace reference
