// What part of the ground a collection can image, and how finely.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "aperture/sar/detail/pixel_grid.hpp"
#include "aperture/sar/detail/weights/aperture_axis.hpp"

namespace aperture::sar {

/// A square of level ground, for `ground_plane`.
struct ground_coverage {
  vec3 center;
  /// A round number of metres that samples the image about 1.5 times as finely as it must be.
  double spacing = 0;
  /// The side of the largest square that is within every profile and free of cross-range ambiguity, in metres.
  double side = 0;
};

namespace detail {

/// Up to `most` indices, evenly spread over [0, count) and including both ends.
inline std::vector<index_t> even_sample(index_t count, index_t most) {
  std::vector<index_t> chosen;
  const index_t taken = std::min(count, most);
  for (index_t i = 0; i < taken; ++i) chosen.push_back(i * (count - 1) / std::max<index_t>(taken - 1, 1));
  return chosen;
}

inline std::vector<pulse> usable_sample(std::span<const pulse> pulses, index_t most) {
  std::vector<pulse> chosen;
  for (const index_t which : even_sample(std::ssize(pulses), most)) {
    const pulse& one = pulses[static_cast<std::size_t>(which)];
    if (is_usable(one) && one.frequency_step != 0) chosen.push_back(one);
  }
  return chosen;
}

/// Where a point is in a pulse's profile: 0 at its near end and 1 at its far end.
inline double place_in_profile(const pulse& one, const vec3& point) {
  const profile_geometry halves = profile_of(one, 1, 2);
  return (length(point - one.position) - halves.reference_range - halves.start_range) / (2 * halves.bin_spacing);
}

inline bool all_see(std::span<const pulse> pulses, const vec3& point, double margin = 0) {
  return std::all_of(pulses.begin(), pulses.end(), [&](const pulse& one) {
    const double place = place_in_profile(one, point);
    return place >= margin && place < 1 - margin;
  });
}

/// The point with z = 0 under the middle of a scan that spreads in both x and y, if the nearest antenna sees it.
inline std::optional<vec3> under_planar_scan(std::span<const pulse> pulses) {
  std::vector<vec3> feet;
  coordinate_limits limits;
  for (const pulse& one : pulses) limits.include(feet.emplace_back(vec3{one.position.x, one.position.y, 0}));
  const principal_plane scan({feet.data(), feet.size()});
  const pulse nearest = *std::min_element(pulses.begin(), pulses.end(), [&](const pulse& a, const pulse& b) {
    return length(a.position - limits.middle()) < length(b.position - limits.middle());
  });
  if (scan.deviation[1] <= 0.1 * scan.deviation[0] || scan.is_arc() || !all_see({&nearest, 1}, limits.middle()))
    return std::nullopt;
  return limits.middle();
}

/// Under a planar scan, or the origin if the pulses look at it. Otherwise the point with z = 0 that is nearest the
/// middle of their profiles, found by Gauss-Newton from broadside, on the origin's side of the track.
inline vec3 find_scene(std::span<const pulse> pulses) {
  const auto is_referred_to_origin = [](const pulse& one) {
    return one.reference_range != 0 && std::abs(length(one.position) / one.reference_range - 1) < 1e-3;
  };
  if (std::all_of(pulses.begin(), pulses.end(), is_referred_to_origin) && all_see(pulses, {}, 0.1)) return {};
  if (const std::optional<vec3> under = under_planar_scan(pulses)) return *under;
  if (all_see(pulses, {}, 0.1)) return {};
  const auto middle_range = [](const pulse& one) {
    const profile_geometry halves = profile_of(one, 1, 2);
    return halves.reference_range + halves.start_range + halves.bin_spacing;
  };
  const pulse& middle = pulses[pulses.size() / 2];
  const vec3 below{middle.position.x, middle.position.y, 0};
  vec3 side = cross({0, 0, 1}, pulses.back().position - pulses.front().position);
  if (length(side) == 0) side = {0, 1, 0};
  if (dot(side, below) > 0) side = side * -1;
  const double ground = std::sqrt(std::max(0., std::pow(middle_range(middle), 2) - std::pow(middle.position.z, 2)));
  vec3 point = below + side * (ground / length(side));
  if (middle.reference_range == 0) return point;  // Such profiles say nothing of where the antenna looked.

  for (int step = 0; step < 20; ++step) {
    double xx = 1e-12;
    double xy = 0;
    double yy = 1e-12;
    vec3 pull;
    for (const pulse& one : pulses) {
      const double range = length(point - one.position) + 1e-12;
      const vec3 sight = (point - one.position) * (1 / range);
      xx += sight.x * sight.x;
      xy += sight.x * sight.y;
      yy += sight.y * sight.y;
      pull = pull + sight * (middle_range(one) - range);
    }
    const vec3 next = point + vec3{yy * pull.x - xy * pull.y, xx * pull.y - xy * pull.x, 0} * (1 / (xx * yy - xy * xy));
    if (is_finite(next)) point = next;
  }
  return point;
}

/// The spatial frequency, in cycles per metre, that a sample measures at `point`.
inline vec3 spatial_frequency(const pulse& one, double sample, const vec3& point) {
  const vec3 sight = point - one.position;
  return sight * (2 * (one.first_frequency + sample * one.frequency_step) / speed_of_light / (length(sight) + 1e-12));
}

/// One over the widest span of spatial frequency, along x or y.
inline double coarsest_spacing(std::span<const pulse> pulses, index_t samples, const vec3& center) {
  const vec3 first = spatial_frequency(pulses.front(), 0, center);
  vec3 low = first;
  vec3 high = first;
  for (const pulse& one : pulses) {
    for (const double sample : {0., static_cast<double>(samples)}) {
      const vec3 frequency = spatial_frequency(one, sample, center);
      low = {std::min(low.x, frequency.x), std::min(low.y, frequency.y), 0};
      high = {std::max(high.x, frequency.x), std::max(high.y, frequency.y), 0};
    }
  }
  // Seen from straight above, the ground has no resolution; the resolution in range then sets the scale.
  const double in_range = 2 * std::abs(pulses.front().frequency_step) * static_cast<double>(samples) / speed_of_light;
  return 1 / std::max({high.x - low.x, high.y - low.y, in_range / 4});
}

/// The image repeats in cross-range, at one over the step in spatial frequency from pulse to pulse.
inline double unambiguous_width(std::span<const pulse> pulses, index_t samples, const vec3& center) {
  std::vector<double> steps{0};
  for (const index_t which : even_sample(std::ssize(pulses) - 1, 255)) {
    const pulse& one = pulses[static_cast<std::size_t>(which)];
    pulse next = one;
    next.position = pulses[static_cast<std::size_t>(which + 1)].position;
    const auto highest = static_cast<double>(one.frequency_step > 0 ? samples : 0);
    const vec3 step = spatial_frequency(next, highest, center) - spatial_frequency(one, highest, center);
    if (is_finite(step)) steps.push_back(std::abs(step.x) + std::abs(step.y));
  }
  std::sort(steps.data(), steps.data() + steps.size());
  return 1 / (steps[steps.size() / 2] + 1e-12);  // The median ignores gaps in the track.
}

/// The side of the largest square around `center`, up to `most`, whose corners and edges every pulse sees.
inline double largest_square(std::span<const pulse> pulses, const vec3& center, double most) {
  const auto fits = [&](double side) {
    for (const double x : {-0.5, 0., 0.5}) {
      for (const double y : {-0.5, 0., 0.5}) {
        if (!all_see(pulses, center + vec3{x, y, 0} * side, 0.01)) return false;
      }
    }
    return true;
  };
  constexpr int tries = 400;
  double side = most;
  for (int attempt = 0; attempt < tries; ++attempt, side *= 0.98) {
    if (fits(side)) return side;
  }
  return most;  // The centre itself is not seen.
}

}  // namespace detail

/// Suggests a grid at `center`. With none it finds where the pulses look, on the plane z = 0: under a planar scan, or
/// else by preference the origin. Throws `argument_error` if no pulse is usable, or for a bad count or centre.
inline ground_coverage find_coverage(std::span<const pulse> pulses, index_t samples_per_pulse,
                                     std::optional<vec3> center = std::nullopt) {
  using detail::require;
  const std::vector<pulse> sample = detail::usable_sample(pulses, 257);
  require(!sample.empty(), "coverage: no pulse has a finite position, reference range and frequency step");
  require(samples_per_pulse > 0, "coverage: samples_per_pulse is ", samples_per_pulse, ", but must be positive");
  const vec3 middle = center ? *center : detail::find_scene(sample);
  require(detail::is_finite(middle), "coverage: the centre ", middle, " is not finite");

  const double spacing = detail::coarsest_spacing(sample, samples_per_pulse, middle) / 1.5;
  const double per_unit = std::pow(10, 1 - std::floor(std::log10(spacing)));
  // A profile covers more ground than its length, but near the vertical the gain is of no use.
  const double profile = speed_of_light / (2 * std::abs(sample.front().frequency_step));
  const double widest = std::min(detail::unambiguous_width(pulses, samples_per_pulse, middle), 3 * profile);
  return {middle, std::round(spacing * per_unit) / per_unit, detail::largest_square(sample, middle, widest)};
}

/// The share of a grid's pixels that lie beyond the profile of at least one pulse, and so are too dark. It is
/// estimated from up to 65 x 65 pixels and 65 pulses, which include the first and the last of each.
/// `grid` is a `plane`, or a `terrain` or `points` in host memory.
template <class Grid>
double share_outside_profiles(std::span<const pulse> pulses, const Grid& grid) {
  constexpr index_t most = 65;
  const detail::owned_grid<host_memory> owned(cpu{}, grid);
  const std::vector<pulse> sample = detail::usable_sample(pulses, most);
  double outside = 0;
  double pixels = 0;
  for (const index_t row : detail::even_sample(owned.get().size().height, most)) {
    for (const index_t column : detail::even_sample(owned.get().size().width, most)) {
      const vec3 pixel = owned.get().position(column, row);
      ++pixels;
      if (detail::is_finite(pixel) && !detail::all_see(sample, pixel)) ++outside;
    }
  }
  return outside == 0 ? 0 : outside / pixels;
}

}  // namespace aperture::sar
