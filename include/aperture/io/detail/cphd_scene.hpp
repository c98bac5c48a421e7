// What a CPHD file's XML says of the scene: its coordinates, and when each point of it was lit.
#pragma once

#include "aperture/io/detail/xml.hpp"
#include "aperture/io/image_area.hpp"

namespace aperture::io::detail {

inline image_area read_image_area(const xml_element& scene, const xml_element& channel) {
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

  for (const xml_element& step :
       {scene / "ImageGrid" / "IAXExtent" / "LineSpacing", scene / "ImageGrid" / "IAYExtent" / "SampleSpacing"}) {
    if (step && step.number() > 0) area.spacing = std::min(step.number(), area.spacing.value_or(step.number()));
  }
  return area;
}

/// In x and y of the image area.
class polynomial_2d {
 public:
  polynomial_2d() = default;

  explicit polynomial_2d(const xml_element& element) {
    constexpr index_t highest_order = 32;
    element.require(static_cast<bool>(element), "is missing");
    for (const xml_element& term : element.all("Coef")) {
      const auto i = static_cast<std::size_t>(term.count_attribute("exponent1"));
      const auto j = static_cast<std::size_t>(term.count_attribute("exponent2"));
      term.require(std::max(i, j) <= highest_order, "has the exponent ", std::max(i, j), ", but the most is ",
                   highest_order);
      if (term.number() == 0) continue;
      terms_.resize(std::max(terms_.size(), i + 1));
      terms_[i].resize(std::max(terms_[i].size(), j + 1));
      terms_[i][j] = term.number();
    }
  }

  [[nodiscard]] bool is_constant() const { return terms_.empty() || (terms_.size() == 1 && terms_[0].size() == 1); }

  double operator()(double x, double y) const {
    double total = 0;
    for (std::size_t i = terms_.size(); i-- > 0;) {
      double in_y = 0;
      for (std::size_t j = terms_[i].size(); j-- > 0;) in_y = in_y * y + terms_[i][j];
      total = total * x + in_y;
    }
    return total;
  }

 private:
  std::vector<std::vector<double>> terms_;
};

/// In seconds.
struct dwell_times {
  polynomial_2d center;
  polynomial_2d length;

  [[nodiscard]] bool vary() const { return !center.is_constant() || !length.is_constant(); }
};

/// A file that gives none is taken as a spotlight.
inline dwell_times read_dwell_times(const xml_element& dwell, const xml_element& channel) {
  if (!dwell || !(channel / "DwellTimes")) return {};
  const auto chosen = [&](const char* key, const std::string& kind) {
    const xml_element wanted = channel / "DwellTimes" / key;
    const std::vector<xml_element> all = dwell.all(kind);
    const auto found =
        std::ranges::find(all, wanted.text(), [](const auto& one) { return (one / "Identifier").text(); });
    wanted.require(found != all.end(), "is '", wanted.text(), "', but no Dwell/", kind, " has that Identifier");
    return polynomial_2d(*found / (kind + "Poly"));
  };
  return {chosen("CODId", "CODTime"), chosen("DwellId", "DwellTime")};
}

}  // namespace aperture::io::detail
