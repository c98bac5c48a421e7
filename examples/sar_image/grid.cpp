#include "examples/sar_image/grid.hpp"

#include "examples/sar_image/footprint.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

using ap::detail::message;
using ap::detail::require;

std::unique_ptr<ap::io::npy_file> open_heights(const std::filesystem::path& path,
                                               const std::optional<ap::extent>& size) {
  auto file = std::make_unique<ap::io::npy_file>(path);
  const std::vector<ap::index_t>& shape = file->shape();
  const bool fits =
      size ? shape == std::vector{size->height, size->width} : shape.size() == 2 && shape[0] > 0 && shape[1] > 0;
  ap::io::detail::require_of(path, fits, "has the shape ", ap::io::detail::shape_text(shape), ", but --heights needs ",
                             size ? message("(", size->height, ", ", size->width, ") for this --size") : "(NY, NX)");
  file->read_rows<double>(0, 0, nullptr);  // It checks the type.
  return file;
}

/// The point of the image area that has this latitude and longitude. A plane's z is not quite the vertical, so that
/// takes a few rounds.
ap::vec3 center_at(const place_flag& place, const ap::io::image_area& area) {
  ap::io::geodetic sought{place.latitude, place.longitude, place.height.value_or(area.place.height)};
  const double distance = length(to_earth_centered(sought) - area.origin);
  require(distance < 2e6, "--center-latlon is ", std::round(distance / 1000), " km from the scene, which is at ",
          area.place.latitude, ",", area.place.longitude);
  for (int round = 0; round < 4 && !place.height; ++round)
    sought.height -= area.coordinates(to_earth_centered(sought)).z;
  return area.coordinates(to_earth_centered(sought));
}

/// The width and height, on the map, of a rectangle of the image area.
ap::vec3 extent_on_map(const projection& map, const ap::io::image_area& area, const footprint& usual) {
  const auto on_map = [&](const ap::vec3& at) { return map.to_map(ap::io::to_geodetic(area.position(at))); };
  ap::vec3 half;
  for (const double x : {-0.5, 0.5}) {
    for (const double y : {-0.5, 0.5}) {
      const ap::vec3 corner =
          on_map(usual.center + ap::vec3{x * usual.extent.x, y * usual.extent.y, 0}) - on_map(usual.center);
      half = {std::max(half.x, std::abs(corner.x)), std::max(half.y, std::abs(corner.y)), 0};
    }
  }
  return half * 2;
}

ap::extent pixels_in(const ap::vec3& extent, double spacing, double longest_side) {
  const auto side = [&](double metres) {
    return static_cast<ap::index_t>(std::clamp(metres / spacing + 1e-6, 1., longest_side));
  };
  return {side(extent.x), side(extent.y)};
}

void warn_of_dark_pixels(const flags& given, const collection& data, const grid& pixels) {
  const double share = share_in_the_dark(given, data, pixels.size(), [&](ap::index_t column, ap::index_t row) {
    ap::vec3 at = pixels.level.position(column, row);
    if (!pixels.map) return at;
    ap::io::geodetic place = pixels.map->to_place(at);
    place.height = at.z;
    return data.area->coordinates(to_earth_centered(place));
  });
  if (share == 0) return;
  const bool unreferenced = std::ranges::all_of(data.pulses, [](const auto& one) { return one.reference_range == 0; });
  support::warn(message("about ", std::ceil(100 * share),
                        "% of the pixels are outside the range profiles of some pulses",
                        data.is_stripmap(given) ? " or outside the beam of all" : "",
                        ", which add nothing there; check --center, --size and --spacing",
                        unreferenced ? ", and whether the data needs a reference_ranges.npy" : ""));
}

footprint usual_footprint(const flags& given, const collection& data) {
  return footprint_of(given, data, given.center_place ? center_at(*given.center_place, *data.area) : given.center);
}

}  // namespace

grid survey_grid(const flags& given, const collection& data) {
  const footprint usual = usual_footprint(given, data);
  return {ap::sar::ground_plane(pixels_in(usual.extent, usual.spacing, survey_side), usual.spacing, usual.center),
          usual.spacing};
}

grid choose_grid(const flags& given, const collection& data) {
  footprint usual = usual_footprint(given, data);
  grid pixels;
  ap::vec3 center = usual.center;
  if (given.wants_map()) {
    const ap::io::geodetic place = ap::io::to_geodetic(data.area->position(center));
    pixels.map = projection_at(place);
    center = pixels.map->to_map(place) + ap::vec3{0, 0, place.height};
    usual.extent = extent_on_map(*pixels.map, *data.area, usual);
  }
  if (given.dem) pixels.dem = open_elevation_model(*given.dem);

  std::optional<ap::extent> size = given.size;
  if (given.extent && !size && !given.heights)
    size = pixels_in(*given.extent, given.spacing.value_or(usual.spacing), 1e15);
  if (given.heights) {
    pixels.heights = open_heights(*given.heights, size);
    size = {pixels.heights->shape()[1], pixels.heights->shape()[0]};
    require(!given.extent || !given.spacing, "--extent follows from --spacing and the size of --heights");
  }
  pixels.spacing = given.spacing.value_or(usual.spacing);
  if (given.extent && (given.size || given.heights))
    pixels.spacing = std::max(given.extent->x / static_cast<double>(size->width),
                              given.extent->y / static_cast<double>(size->height));
  if (!size) size = pixels_in(usual.extent, pixels.spacing, usual.longest_side);
  require(std::max(size->width, size->height) <= INT32_MAX, "--size: a grid of ", *size, " has a side over ",
          INT32_MAX);

  pixels.level = ap::sar::ground_plane(*size, pixels.spacing, center);
  if (pixels.map) {
    pixels.level.origin.y = 2 * center.y - pixels.level.origin.y;
    pixels.level.row_step = {0, -pixels.spacing, 0};
  }
  // The corners of a map around the vendor's area are expected to be dark.
  if (!pixels.map || given.size || given.extent || given.center || given.center_place)
    warn_of_dark_pixels(given, data, pixels);
  return pixels;
}

}  // namespace sar_image
