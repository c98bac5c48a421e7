// The coordinates in which a CPHD file describes its scene, and grids of pixels on the Earth. Needs no other library.
#pragma once

#include <optional>

#include "aperture/io/earth.hpp"
#include "aperture/sar/surface.hpp"

namespace aperture::io {

/// Metres x and y on a reference surface, and z above it.
struct image_area {
  /// The point (0, 0), Earth-centred.
  vec3 origin;
  /// False for a surface at a constant height above the ellipsoid.
  bool planar = true;
  /// What a metre along x and along y adds: to the position on a plane, and otherwise to (latitude, longitude, 0), in
  /// degrees.
  vec3 x_axis;
  vec3 y_axis;
  /// The corners of the part that the vendor means to be imaged.
  vec3 low;
  vec3 high;
  /// The finer of the pixel spacings that the vendor suggests.
  std::optional<double> spacing;
  /// `origin` again.
  geodetic place;

  /// The direction of z, on the side away from the Earth.
  [[nodiscard]] vec3 up() const {
    if (!planar) return detail::up_at(place);
    const vec3 normal = cross(x_axis, y_axis);
    return normal * (std::copysign(1, dot(normal, origin)) / length(normal));
  }

  /// Earth-centred.
  [[nodiscard]] vec3 position(const vec3& at) const {
    const vec3 moved = x_axis * at.x + y_axis * at.y;
    if (planar) return origin + moved + up() * at.z;
    return to_earth_centered({place.latitude + moved.x, place.longitude + moved.y, place.height + at.z});
  }

  /// The inverse of `position`.
  [[nodiscard]] vec3 coordinates(const vec3& earth_centered) const {
    vec3 moved = earth_centered - origin;
    double z = dot(moved, up());
    if (!planar) {
      const geodetic there = to_geodetic(earth_centered);
      moved = {there.latitude - place.latitude, std::remainder(there.longitude - place.longitude, 360.), 0};
      z = there.height - place.height;
    }
    const vec3 normal = cross(x_axis, y_axis);
    const double area = dot(normal, normal);
    return {dot(cross(moved, y_axis), normal) / area, dot(cross(x_axis, moved), normal) / area, z};
  }
};

/// `pixels` is a level plane in the area's own coordinates.
inline sar::surface make_surface(const image_area& area, const sar::plane& pixels) {
  const auto along = [&](const vec3& step) { return area.x_axis * step.x + area.y_axis * step.y; };
  if (area.planar)
    return {{pixels.size, area.position(pixels.origin), along(pixels.column_step), along(pixels.row_step)}, area.up()};
  return {.base = pixels, .point_at = [area, flat = sar::surface{pixels}](double column, double row) {
            const vec3 position = area.position(flat.at(column, row).position);
            return sar::surface_point{position, detail::up_at(to_geodetic(position)), {column, row, 0}};
          }};
}

/// Pixels on a map, north up.
struct map_grid {
  /// The map's coordinate system.
  int epsg = 0;
  /// In easting, northing, and height above the ellipsoid.
  sar::plane pixels;
  /// Pixels outside it are no-data.
  std::optional<image_area> clip = std::nullopt;
};

}  // namespace aperture::io
