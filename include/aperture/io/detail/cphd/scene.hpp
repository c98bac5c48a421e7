// What a CPHD file's XML says of the scene: its coordinates, and the area to be imaged.
#pragma once

#include <tuple>

#include "aperture/io/detail/xml.hpp"
#include "aperture/io/image_area.hpp"

namespace aperture::io::detail {

/// The rectangle around `ImageAreaCornerPoints`. There is none if they are missing, or are placeholders.
inline std::optional<std::pair<vec3, vec3>> corner_rectangle(const xml_element& scene, const image_area& area) {
  const std::vector<xml_element> corners = (scene / "ImageAreaCornerPoints").all("IACP");
  std::pair limits{vec3{HUGE_VAL, HUGE_VAL, 0}, vec3{-HUGE_VAL, -HUGE_VAL, 0}};
  for (const xml_element& corner : corners) {
    const auto degrees = [&](const char* name) {
      return number_in<double>((corner / name).optional_text()).value_or(HUGE_VAL);
    };
    const vec3 position = to_earth_centered({degrees("Lat"), degrees("Lon"), area.place.height});
    if (!(length(position - area.origin) < 1e6)) return std::nullopt;
    const vec3 at = area.coordinates(position);
    limits = {each_smaller(limits.first, {at.x, at.y, 0}), each_larger(limits.second, {at.x, at.y, 0})};
  }
  const vec3 size = limits.second - limits.first;
  return corners.size() == 4 && size.x > 1 && size.y > 1 ? std::optional(limits) : std::nullopt;
}

/// Some vendors write the `ImageGrid`'s pixel numbers into `ImageArea`, perhaps on the wrong axes. The corner points
/// are unambiguous. Returns what was done about it.
inline std::string mend_extent(const xml_element& scene, image_area& area) {
  const vec3 low = (scene / "ImageArea" / "X1Y1").numbers("X", "Y");
  const vec3 high = (scene / "ImageArea" / "X2Y2").numbers("X", "Y");
  if (const auto corners = corner_rectangle(scene, area)) {
    const vec3 size = corners->second - corners->first;
    const vec3 miss = each_larger(each_larger(low - corners->first, corners->first - low),
                                  each_larger(high - corners->second, corners->second - high));
    if (miss.x <= 0.05 * size.x + 2 && miss.y <= 0.05 * size.y + 2) return {};
    std::tie(area.low, area.high) = *corners;
    return "its ImageArea disagrees with its ImageAreaCornerPoints, so the corner points are used";
  }
  const xml_element x = scene / "ImageGrid" / "IAXExtent";
  const xml_element y = scene / "ImageGrid" / "IAYExtent";
  if (!(x / "NumLines") || !(y / "NumSamples") || !(x / "LineSpacing") || !(y / "SampleSpacing")) return {};
  const vec3 count{(x / "NumLines").number(), (y / "NumSamples").number(), 0};
  const vec3 step{(x / "LineSpacing").number(), (y / "SampleSpacing").number(), 0};
  const vec3 metres{count.x * step.x, count.y * step.y, 0};
  if (length(high - low - count) > 3 || length(metres - count) < 6 || !(step.x > 0) || !(step.y > 0) ||
      !(length(metres) < 1e8))
    return {};
  area.low = {low.x * step.x, low.y * step.y, 0};
  area.high = {high.x * step.x, high.y * step.y, 0};
  return "its ImageArea holds the ImageGrid's pixel numbers, so they are taken as those";
}

/// `note` gets a sentence if the area is not as the file states it.
inline image_area read_image_area(const xml_element& scene, const xml_element& channel, std::string& note) {
  image_area area;
  const xml_element origin = scene / "IARP" / "ECF";
  area.origin = origin.numbers("X", "Y", "Z");
  origin.require(length(area.origin) > 1e6 && length(area.origin) < 1e9, "is ", area.origin,
                 ", which is not on the Earth");
  area.place = to_geodetic(area.origin);

  const xml_element surface = scene / "ReferenceSurface";
  area.planar = !(surface / "HAE");
  if (area.planar) {
    area.x_axis = (surface / "Planar" / "uIAX").numbers("X", "Y", "Z");
    area.y_axis = (surface / "Planar" / "uIAY").numbers("X", "Y", "Z");
  } else {
    area.x_axis = (surface / "HAE" / "uIAXLL").numbers("Lat", "Lon") * (1 / radians_per_degree);
    area.y_axis = (surface / "HAE" / "uIAYLL").numbers("Lat", "Lon") * (1 / radians_per_degree);
  }
  const vec3 along_x = area.position({1, 0, 0}) - area.origin;
  const vec3 along_y = area.position({0, 1, 0}) - area.origin;
  surface.require(std::abs(length(along_x) - 1) < 0.1 && std::abs(length(along_y) - 1) < 0.1 &&
                      length(cross(along_x, along_y)) > 0.1,
                  "has axes that are not steps of a metre in two directions");

  const xml_element corners = (channel / "ImageArea" ? channel : scene) / "ImageArea";
  area.low = (corners / "X1Y1").numbers("X", "Y");
  area.high = (corners / "X2Y2").numbers("X", "Y");
  corners.require(area.low.x <= area.high.x && area.low.y <= area.high.y && length(area.low) + length(area.high) < 1e8,
                  "runs from ", area.low, " to ", area.high, ", which is no rectangle on the Earth");
  if (scene / "ImageArea") note = mend_extent(scene, area);

  for (const xml_element& step :
       {scene / "ImageGrid" / "IAXExtent" / "LineSpacing", scene / "ImageGrid" / "IAYExtent" / "SampleSpacing"}) {
    if (step && step.number() > 0) area.spacing = std::min(step.number(), area.spacing.value_or(step.number()));
  }
  return area;
}

}  // namespace aperture::io::detail
