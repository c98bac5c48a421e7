// Grids on a map, and their places on the Earth. Needs PROJ: link `aperture::maps`.
#pragma once

#include <algorithm>

#include "aperture/io/detail/maps/proj.hpp"
#include "aperture/io/image_area.hpp"

namespace aperture::io {

/// Map coordinates are (easting, northing, height above the ellipsoid), in metres. It and its copies serve one thread
/// at a time.
class map_projection {
 public:
  /// Throws `argument_error` unless PROJ knows it as a projected system in metres. UTM and the two polar stereographic
  /// maps need no database.
  explicit map_projection(int epsg) : epsg_(epsg) {
    const detail::proj_context context;
    const int zone = epsg % 100;
    const bool is_utm = (epsg / 100 == 326 || epsg / 100 == 327) && zone >= 1 && zone <= 60;
    if (is_utm || epsg == 5041 || epsg == 5042) {
      operation_ = context.create(detail::message(
          "+proj=pipeline +step +proj=unitconvert +xy_in=deg +xy_out=rad +step +ellps=WGS84 +proj=",
          is_utm ? detail::message("utm +zone=", zone) : "ups", epsg == 5042 || epsg > 32700 ? " +south" : ""));
    } else if (const auto system = context.create(detail::message("EPSG:", epsg));
               system && proj_get_type(system.get()) == PJ_TYPE_PROJECTED_CRS && context.unit_of(system) == 1) {
      operation_ = context.between(context.create("EPSG:4326"), system);
    }
    detail::require(operation_ != nullptr, "EPSG:", epsg, " is not a map in metres that PROJ knows");
  }

  /// The UTM zone of a place, or near a pole its polar stereographic map.
  explicit map_projection(const geodetic& place)
      : map_projection(place.latitude > 84 ? 5041
                       : place.latitude < -80
                           ? 5042
                           : (place.latitude < 0 ? 32701 : 32601) +
                                 detail::wrap_index(static_cast<int>(std::floor(place.longitude / 6)) + 30, 60)) {}

  [[nodiscard]] int epsg() const { return epsg_; }

  /// These two throw `argument_error` for a point beyond the map.
  [[nodiscard]] vec3 to_map(const geodetic& place) const {
    return transformed(PJ_FWD, {place.longitude, place.latitude, place.height});
  }
  [[nodiscard]] geodetic to_place(const vec3& on_map) const {
    const vec3 degrees = transformed(PJ_INV, on_map);
    return {degrees.y, degrees.x, degrees.z};
  }

 private:
  [[nodiscard]] vec3 transformed(PJ_DIRECTION direction, const vec3& point) const {
    const vec3 result = detail::transform(operation_, direction, {point.x, point.y, 0});
    detail::require(detail::is_finite(result.x + result.y), "the grid reaches beyond the map EPSG:", epsg_);
    return {result.x, result.y, point.z};
  }

  int epsg_;
  detail::proj_object operation_;
};

/// A map that covers an image area and is clipped to it, at the height of its middle. Pixel (floor(width / 2),
/// floor(height / 2)) is that middle. Throws `argument_error` unless the spacing is positive.
inline map_grid map_around(const image_area& area, double spacing) {
  detail::require(spacing > 0, "map_around: the spacing is ", spacing, ", but must be positive");
  const auto place_of = [&](double x, double y) { return to_geodetic(area.position({x, y, area.low.z})); };
  const geodetic middle = place_of((area.low.x + area.high.x) / 2, (area.low.y + area.high.y) / 2);
  const map_projection map(middle);
  const vec3 center = map.to_map(middle);
  vec3 half;
  for (const double x : {area.low.x, area.high.x}) {
    for (const double y : {area.low.y, area.high.y}) {
      const vec3 corner = map.to_map(place_of(x, y)) - center;
      half = detail::each_larger(half, {std::abs(corner.x), std::abs(corner.y), 0});
    }
  }
  const auto side = [&](double metres) {
    return static_cast<index_t>(std::clamp(2 * metres / spacing + 1e-6, 1., 1e15));
  };
  sar::plane pixels{{side(half.x), side(half.y)}, {}, {spacing, 0, 0}, {0, -spacing, 0}};
  pixels.origin = center - pixels.position(pixels.size.width / 2, pixels.size.height / 2);
  return {map.epsg(), pixels, area};
}

/// A pixel that no pulse reaches is no-data too. It serves one thread at a time.
inline sar::surface make_surface(const map_grid& grid) {
  const auto point_at = [map = map_projection(grid.epsg), flat = sar::surface{grid.pixels}, clip = grid.clip](
                            double column, double row) {
    const geodetic place = map.to_place(flat.at(column, row).position);
    sar::surface_point point{to_earth_centered(place), detail::up_at(place), {column, row, 0}};
    if (!clip) return point;
    const vec3 moved = clip->coordinates(point.position) - (clip->low + clip->high) * 0.5;
    const double margin = length(flat.base.column_step) / 2;
    point.within = {moved.x / ((clip->high.x - clip->low.x) / 2 + margin),
                    moved.y / ((clip->high.y - clip->low.y) / 2 + margin), 0};
    return point;
  };
  return {.base = grid.pixels, .point_at = point_at, .unreached_is_nan = true};
}

}  // namespace aperture::io
