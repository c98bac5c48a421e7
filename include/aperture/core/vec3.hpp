// Positions and directions in space.
#pragma once

#include <cmath>
#include <ostream>

#include "aperture/core/config.hpp"
#include "aperture/core/detail/simd/intrinsics.hpp"

namespace aperture {

/// Always `double`: a `float` holds an Earth-centred position only to half a metre.
struct vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  friend APERTURE_INLINE vec3 operator+(const vec3& a, const vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend APERTURE_INLINE vec3 operator-(const vec3& a, const vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend APERTURE_INLINE vec3 operator*(const vec3& a, double b) { return {a.x * b, a.y * b, a.z * b}; }
  friend std::ostream& operator<<(std::ostream& out, const vec3& a) {
    return out << '(' << a.x << ", " << a.y << ", " << a.z << ')';
  }
};

APERTURE_INLINE double dot(const vec3& a, const vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

APERTURE_INLINE vec3 cross(const vec3& a, const vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

APERTURE_INLINE double length(const vec3& a) { return ::sqrt(dot(a, a)); }

namespace detail {

APERTURE_INLINE bool is_finite(const vec3& a) { return is_finite(a.x) && is_finite(a.y) && is_finite(a.z); }

APERTURE_INLINE vec3 each_smaller(const vec3& a, const vec3& b) {
  return {b.x < a.x ? b.x : a.x, b.y < a.y ? b.y : a.y, b.z < a.z ? b.z : a.z};
}

APERTURE_INLINE vec3 each_larger(const vec3& a, const vec3& b) {
  return {a.x < b.x ? b.x : a.x, a.y < b.y ? b.y : a.y, a.z < b.z ? b.z : a.z};
}

}  // namespace detail
}  // namespace aperture
