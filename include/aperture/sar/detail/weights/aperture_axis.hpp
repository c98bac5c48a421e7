// The shape of a synthetic aperture: a line, an arc or an area, fitted to a sample of its antennas.
#pragma once

#include <algorithm>
#include <array>

#include "aperture/sar/detail/backprojection/tile_bounds.hpp"

namespace aperture::sar::detail {

/// Both are NaN for a pulse that is left out.
inline antenna_pair antennas_of(const pulse_geometry& block, std::size_t which) {
  require(which < block.pulses.size(), "the reader gave no pulse");
  require_one_each<vec3>("receivers", {block.receivers.data(), block.receivers.size()}, block.pulses.size());
  const vec3 transmitter = is_usable(block.pulses[which]) ? block.pulses[which].position : vec3{not_a_number<double>()};
  return {transmitter, block.receivers.empty() ? transmitter : block.receivers[which]};
}

/// The first two principal components of some points, and the circle that fits them best in that plane.
struct principal_plane {
  vec3 mean;
  vec3 axis[2];
  double deviation[2]{};
  vec3 circle_center;  // along the two axes
  double circle_misfit = DBL_MAX;

  principal_plane() = default;

  explicit principal_plane(std::span<const vec3> points) {
    const auto count = static_cast<double>(points.size());
    for (const vec3& point : points) mean = mean + (point - points[0]) * (1 / count);
    mean = mean + points[0];
    for (int which = 0; which < 2; ++which) {
      const auto rest = [&](const vec3& point) {
        return point - mean - axis[0] * (which * dot(point - mean, axis[0]));
      };
      vec3 next;
      for (const vec3& point : points) next = length(rest(point)) > length(next) ? rest(point) : next;
      for (int step = 0; step < 20 && length(next) > 0; ++step) {  // the power method
        axis[which] = next * (1 / length(next));
        next = {};
        for (const vec3& point : points) next = next + rest(point) * (dot(rest(point), axis[which]) / count);
        deviation[which] = std::sqrt(length(next));
      }
    }
    if (deviation[1] > 1e-3 * deviation[0]) fit_circle(points);
  }

  [[nodiscard]] vec3 local(const vec3& point) const {
    return {dot(point - mean, axis[0]), dot(point - mean, axis[1]), 0};
  }
  [[nodiscard]] bool is_arc() const { return circle_misfit < 0.25 * deviation[1]; }

 private:
  /// Kasa's least-squares circle. Along principal axes its equations are diagonal.
  void fit_circle(std::span<const vec3> points) {
    const auto count = static_cast<double>(points.size());
    vec3 skew;
    for (const vec3& point : points) skew = skew + local(point) * (dot(local(point), local(point)) / (2 * count));
    circle_center = {skew.x / (deviation[0] * deviation[0]), skew.y / (deviation[1] * deviation[1]), 0};
    const double radius = std::hypot(length(circle_center), deviation[0], deviation[1]);
    double squares = 0;
    for (const vec3& point : points) squares += std::pow(length(local(point) - circle_center) - radius, 2);
    circle_misfit = std::sqrt(squares / count);
  }
};

/// Gives each pulse its place along the aperture. A straight or circular track is measured itself, which suits every
/// pixel alike. Any other is measured by its look directions, in which a wander along the line of sight does not count.
class aperture_axis {
 public:
  APERTURE_IF_CALLED
  aperture_axis(std::span<const antenna_pair> sample, const vec3& center) : center_(center) {
    for (const bool by_direction : {false, true}) {
      by_direction_ = by_direction;
      std::vector<vec3> points;
      for (const antenna_pair& antennas : sample) {
        if (is_finite(point_of(antennas))) points.push_back(point_of(antennas));
      }
      if (points.size() < 3) return;
      plane_ = principal_plane({points.data(), points.size()});
      if (plane_.is_arc() || plane_.deviation[1] <= 0.05 * plane_.deviation[0]) return;
      is_area_ = by_direction && width_of(points) > 0.1 * plane_.deviation[0];
    }
  }

  [[nodiscard]] bool is_arc() const { return plane_.is_arc(); }
  [[nodiscard]] bool is_area() const { return is_area_; }

  /// On an arc it is an angle, from -pi to pi.
  [[nodiscard]] double place_of(const antenna_pair& antennas) const {
    const vec3 at = plane_.local(point_of(antennas));
    return is_arc() ? std::atan2(at.y - plane_.circle_center.y, at.x - plane_.circle_center.x) : at.x;
  }

 private:
  [[nodiscard]] vec3 point_of(const antenna_pair& antennas) const {
    return by_direction_ ? antennas.seen_from(center_) : antennas.midpoint();
  }

  /// How far apart, across the first axis, are points that are neighbours along it. On a curve that is little.
  APERTURE_IF_CALLED
  [[nodiscard]] double width_of(std::vector<vec3> points) const {
    for (vec3& point : points) point = plane_.local(point);
    std::sort(points.data(), points.data() + points.size(), [](const vec3& a, const vec3& b) { return a.x < b.x; });
    double squares = 0;
    for (std::size_t i = 1; i < points.size(); ++i) squares += std::pow(points[i].y - points[i - 1].y, 2);
    return std::sqrt(squares / static_cast<double>(2 * points.size()));
  }

  vec3 center_;
  bool by_direction_ = false;
  bool is_area_ = false;
  principal_plane plane_;
};

}  // namespace aperture::sar::detail
