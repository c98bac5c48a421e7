// Places on the WGS 84 ellipsoid, as Earth-centred metres and as latitude and longitude. Needs no other library.
#pragma once

#include <cmath>

#include "aperture/core/detail/math.hpp"
#include "aperture/core/vec3.hpp"

namespace aperture::io {

/// In degrees, and metres above the ellipsoid. Sea level is up to 100 m from that.
struct geodetic {
  double latitude = 0;
  double longitude = 0;
  double height = 0;
};

namespace detail {

using namespace aperture::detail;

inline constexpr double equator_radius = 6378137;
inline constexpr double eccentricity_squared = (2 - 1 / 298.257223563) / 298.257223563;
inline constexpr double radians_per_degree = pi / 180;

/// The ellipsoid's normal. Unlike a latitude and a longitude it changes smoothly everywhere.
inline vec3 up_at(const geodetic& place) {
  const double latitude = place.latitude * radians_per_degree;
  const double longitude = place.longitude * radians_per_degree;
  return {std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude), std::sin(latitude)};
}

inline geodetic place_under(const vec3& up, double height = 0) {
  return {std::atan2(up.z, std::sqrt(up.x * up.x + up.y * up.y)) / radians_per_degree,
          std::atan2(up.y, up.x) / radians_per_degree, height};
}

/// From the surface to the polar axis, along the unit normal `up`.
inline double normal_radius(const vec3& up) {
  return equator_radius / std::sqrt(1 - eccentricity_squared * up.z * up.z);
}

inline vec3 position_under(const vec3& up, double height) {
  const double radius = normal_radius(up);
  return up * (radius + height) - vec3{0, 0, radius * eccentricity_squared * up.z};
}

}  // namespace detail

inline vec3 to_earth_centered(const geodetic& place) {
  return detail::position_under(detail::up_at(place), place.height);
}

/// Right to a micrometre, from deep underground to far beyond any orbit.
inline geodetic to_geodetic(const vec3& position) {
  // The normal through a point meets the polar axis a little across the equator. Each round gains two digits.
  vec3 up = position * (1 / length(position));
  vec3 from_axis;
  for (int round = 0; round < 7; ++round) {
    from_axis = position + vec3{0, 0, detail::normal_radius(up) * detail::eccentricity_squared * up.z};
    up = from_axis * (1 / length(from_axis));
  }
  return detail::place_under(up, length(from_axis) - detail::normal_radius(up));
}

}  // namespace aperture::io
