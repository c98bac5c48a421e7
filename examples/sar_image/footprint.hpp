// What part of the ground a collection sees, and how finely.
#pragma once

#include "examples/sar_image/recording.hpp"

namespace sar_image {

/// On the Earth it is in the image area's coordinates.
struct footprint {
  ap::vec3 center;
  ap::vec3 extent;
  double spacing;
  /// In pixels. A full circle resolves millimetres, and all its ground would take hours.
  double longest_side;
  /// Whether a track's pulses are too far apart for the angles over which they see the scene.
  bool is_sparse_track = false;
};

footprint footprint_of(const flags& given, const recording& input, const std::optional<ap::vec3>& center);

/// An estimate of the share of the pixels that no pulse lights, or that lie beyond the profile of one that does.
double share_in_the_dark(const flags& given, const recording& input, const ap::sar::surface& pixels);

inline double middle_of(std::span<const double> layers) {
  return layers.empty() ? 0 : (layers.front() + layers.back()) / 2;
}

/// How the pulses see the middle of a surface.
class viewpoint {
 public:
  viewpoint(const ap::sar::collection& data, const ap::sar::surface& pixels);

  /// The fewest looks that sample each pixel about as finely as the data resolves it.
  [[nodiscard]] ap::extent looks_needed() const;
  /// Round numbers of metres that sample each axis about 1.5 times as finely as it must be.
  [[nodiscard]] ap::vec3 spacing_needed() const;
  /// Whether the antennas lie on the surface itself, and pass through its middle.
  [[nodiscard]] bool is_in_the_scan() const;
  /// Level, and away from the radar.
  [[nodiscard]] ap::vec3 outward() const;

  [[nodiscard]] double wavelength() const { return ap::sar::speed_of_light / middle().middle_frequency(); }
  /// On the ground, with no window.
  [[nodiscard]] double range_resolution() const { return 1 / cycles_along(outward()); }
  [[nodiscard]] double azimuth_resolution() const { return 1 / cycles_along(cross(center_.up, outward())); }
  /// In degrees. The direction is that in which the radar looks, clockwise from north, for Earth-centred positions.
  [[nodiscard]] double look_direction() const;
  [[nodiscard]] double grazing_angle() const;
  [[nodiscard]] bool looks_right() const;

 private:
  [[nodiscard]] const sampled_pulse& middle() const { return pulses_[pulses_.size() / 2]; }
  /// The span of the spatial frequencies, in cycles for each `step`.
  [[nodiscard]] double cycles_along(const ap::vec3& step) const;

  ap::sar::surface_point center_;
  ap::vec3 column_step_;
  ap::vec3 row_step_;
  std::vector<sampled_pulse> pulses_;
};

}  // namespace sar_image
