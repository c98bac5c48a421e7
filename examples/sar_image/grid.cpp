#include "examples/sar_image/grid.hpp"

#include "aperture/io/npy.hpp"
#include "examples/sar_image/footprint.hpp"
#include "examples/sar_image/maps.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

std::shared_ptr<ap::io::npy_file> open_heights(const std::filesystem::path& path,
                                               const std::optional<ap::extent>& size) {
  auto file = std::make_shared<ap::io::npy_file>(path);
  const std::vector<ap::index_t>& shape = file->shape();
  const bool fits =
      size ? shape == std::vector{size->height, size->width} : shape.size() == 2 && shape[0] > 0 && shape[1] > 0;
  support::require_of(path, fits, "has the shape ", support::shape_text(shape), ", but --heights needs ",
                      size ? message("(", size->height, ", ", size->width, ") for this grid") : "(NY, NX)");
  file->read_rows<double>(0, 0, nullptr);  // It checks the type.
  return file;
}

void add_heights(ap::sar::surface& pixels, const std::filesystem::path& path) {
  pixels.posts = pixels.base.size;
  pixels.read_heights = [file = open_heights(path, pixels.posts), width = pixels.posts.width](
                            const ap::rectangle& part, ap::host_view<double> heights) {
    ap::host_image<double> rows({width, std::min(part.height, 1 + (1 << 16) / width)});
    for (ap::index_t first = 0; first < part.height; first += rows.height()) {
      const ap::index_t count = std::min(rows.height(), part.height - first);
      file->read_rows(part.y + first, count, rows.data());
      ap::copy(ap::cpu{1}, rows.crop({part.x, 0, part.width, count}), heights.rows(first, count));
    }
  };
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

ap::extent pixels_in(const ap::vec3& extent, double spacing, double longest_side) {
  const auto side = [&](double metres) {
    return static_cast<ap::index_t>(std::clamp(metres / spacing + 1e-6, 1., longest_side));
  };
  return {side(extent.x), side(extent.y)};
}

footprint usual_footprint(const flags& given, const recording& input) {
  return footprint_of(given, input, given.center_place ? center_at(*given.center_place, *input.area) : given.center);
}

/// The size that the data suggests at this spacing.
ap::extent usual_size(const footprint& usual, double spacing) {
  const ap::extent size = pixels_in(usual.extent, spacing, usual.longest_side);
  if (size != pixels_in(usual.extent, spacing, 1e15)) {
    const auto metres = [](double value) { return std::round(value * 100) / 100; };
    support::warn(message("the data covers ", metres(usual.extent.x), " x ", metres(usual.extent.y),
                          " m, but the image is cropped to ", size, " pixels, or ",
                          metres(spacing * static_cast<double>(size.width)), " x ",
                          metres(spacing * static_cast<double>(size.height)), " m; give a size or an extent for more"));
  }
  return size;
}

void warn_of_dark_pixels(const flags& given, const recording& input, const ap::sar::surface& pixels) {
  const double share = share_in_the_dark(given, input, pixels);
  if (share == 0) return;
  const bool unreferenced = sample_pulses(input.data, 1)[0].pulse.reference_range == 0;
  support::warn(message("about ", std::ceil(100 * share),
                        "% of the pixels are outside the range profiles of some pulses",
                        input.data.dwell_at ? " or outside the beam of all" : "", ", which add nothing there",
                        given.grid_flags().empty() ? "" : "; check ", given.grid_flags(),
                        unreferenced ? "; the data may need a reference_ranges.npy" : ""));
}

}  // namespace

ap::sar::plane survey_grid(const flags& given, const recording& input) {
  const footprint usual = usual_footprint(given, input);
  const ap::sar::plane level =
      ap::sar::ground_plane(pixels_in(usual.extent, usual.spacing, 2048), usual.spacing, usual.center);
  if (!input.area) return level;
  const ap::vec3 center = input.area->position(usual.center);
  ap::sar::plane tangent{level.size,
                         {},
                         input.area->position(usual.center + level.column_step) - center,
                         input.area->position(usual.center + level.row_step) - center};
  tangent.origin = center - tangent.position(level.size.width / 2, level.size.height / 2);
  return tangent;
}

grid choose_grid(const flags& given, const recording& input) {
  if (given.like) return earlier_grid(given, input);
  const footprint usual = usual_footprint(given, input);
  std::optional<ap::extent> size = given.size;
  if (given.extent && !size && !given.heights)
    size = pixels_in(*given.extent, given.spacing.value_or(usual.spacing), 1e15);
  if (given.heights) {
    const std::vector<ap::index_t> shape = open_heights(*given.heights, size)->shape();
    size = {shape[1], shape[0]};
    require(!given.extent || !given.spacing, "--extent follows from --spacing and the size of --heights");
  }
  double spacing = given.spacing.value_or(usual.spacing);
  if (given.extent && (given.size || given.heights))
    spacing = std::max(given.extent->x / static_cast<double>(size->width),
                       given.extent->y / static_cast<double>(size->height));

  grid pixels{.level = {}, .heights = given.heights, .dem = given.dem, .geoid = given.geoid};
  if (given.wants_map()) {
    ap::io::image_area moved = *input.area;
    moved.low = usual.center - usual.extent * 0.5;
    moved.high = usual.center + usual.extent * 0.5;
    const ap::io::map_grid map = map_covering(moved, spacing);
    pixels.epsg = map.epsg;
    pixels.clipped = !size;
    pixels.level = map.pixels;
    const ap::vec3 center = pixels.center();
    pixels.level.size = size.value_or(map.pixels.size);
    pixels.level.origin = {};
    pixels.level.origin = center - pixels.center();
  } else {
    pixels.level = ap::sar::ground_plane(size ? *size : usual_size(usual, spacing), spacing, usual.center);
    pixels.area = input.area;
  }
  require(std::max(pixels.size().width, pixels.size().height) <= INT32_MAX,
          given.grid_flags().empty() ? input.name : given.grid_flags(), ": a grid of ", pixels.size(),
          " has a side over ", INT32_MAX);
  return pixels;
}

ap::sar::surface surface_of(const flags& given, const recording& input, const grid& pixels) {
  ap::sar::surface surface = pixels.epsg != 0 ? map_surface(pixels, *input.area)
                             : pixels.area    ? make_surface(*pixels.area, pixels.level)
                                              : ap::sar::surface{pixels.level};
  if (pixels.heights) add_heights(surface, *pixels.heights);
  // The corners of a map around the vendor's area are expected to be dark.
  if (!pixels.clipped || given.center || given.center_place) warn_of_dark_pixels(given, input, surface);
  return surface;
}

}  // namespace sar_image
