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

ap::extent pixels_in(const ap::vec3& extent, const ap::vec3& spacing, double longest_side) {
  const auto side = [&](double pixels) {
    return static_cast<ap::index_t>(std::clamp(pixels + 1e-6, 1., longest_side));
  };
  return {side(extent.x / spacing.x), side(extent.y / spacing.y)};
}

ap::sar::plane plane_around(const ap::vec3& center, ap::extent size, const ap::vec3& column_step,
                            const ap::vec3& row_step) {
  const ap::sar::plane from_zero{size, {}, column_step, row_step};
  return {size, center - from_zero.position(size.width / 2, size.height / 2), column_step, row_step};
}

/// The Earth-centred plane that touches `pixels` at their middle.
ap::sar::plane tangent_to(const ap::io::image_area& area, const ap::sar::plane& pixels) {
  const ap::vec3 middle = pixels.position(pixels.size.width / 2, pixels.size.height / 2);
  const auto along = [&](const ap::vec3& step) {
    return (area.position(middle + step) - area.position(middle - step)) * 0.5;
  };
  return plane_around(area.position(middle), pixels.size, along(pixels.column_step), along(pixels.row_step));
}

/// In the antennas' coordinates.
ap::sar::surface plain_surface(const grid& pixels) {
  ap::sar::surface surface{pixels.level, pixels.normal};
  if (pixels.area && pixels.normal.z == 1) surface = make_surface(*pixels.area, pixels.level);
  if (pixels.area && pixels.normal.z != 1) {
    surface.base = tangent_to(*pixels.area, pixels.level);
    surface.up = pixels.area->position(pixels.center() + pixels.normal) - pixels.area->position(pixels.center());
  }
  surface.layers = pixels.layers;
  return surface;
}

/// What the data suggests, along the grid's own axes. `pixel` is one of a metre, at the middle.
struct usual_grid {
  grid pixel;
  ap::vec3 extent;
  ap::vec3 spacing;
  double longest_side;
  bool is_sparse_track;
};

/// A SICD has an image area of its own, whose y runs away from the radar. It holds all of the file's.
void turn_to_radar(usual_grid& usual, const recording& input) {
  const ap::sar::surface flat = plain_surface(usual.pixel);
  const ap::sar::surface_point middle = flat.at(0, 0);
  const ap::vec3 outward = viewpoint(input.data, flat).outward();
  require(std::isfinite(length(outward)), input.name, ": the radar is straight above the scene, so a SICD has no rows");
  const ap::io::image_area turned{
      middle.position, true, cross(middle.up, outward), outward, {}, {}, {}, ap::io::to_geodetic(middle.position)};
  const ap::vec3 across = turned.coordinates(flat.at(usual.extent.x, 0).position);
  const ap::vec3 down = turned.coordinates(flat.at(0, usual.extent.y).position);
  usual.extent = {std::abs(across.x) + std::abs(down.x), std::abs(across.y) + std::abs(down.y), 0};
  usual.pixel.area = turned;
  usual.pixel.level.origin = {};
  usual.spacing = viewpoint(input.data, plain_surface(usual.pixel)).spacing_needed();
  require(std::isfinite(length(usual.spacing)), input.name,
          ": the antennas do not move, so there is no image for a SICD");
}

usual_grid usual_grid_of(const flags& given, const recording& input) {
  const auto [across, down] = given.axes.value_or(std::array<ap::vec3, 2>{{{1, 0, 0}, {0, 1, 0}}});
  const ap::vec3 normal = cross(across, down) * (1 / length(cross(across, down)));
  footprint seen =
      footprint_of(given, input, given.center_place ? center_at(*given.center_place, *input.area) : given.center);
  const ap::vec3 center = seen.center;
  if (!given.layers.empty()) seen = footprint_of(given, input, center + normal * middle_of(given.layers));
  usual_grid usual{
      {.level = {{1, 1}, center, across, down}, .area = input.area, .normal = normal, .layers = given.layers},
      seen.extent,
      {seen.spacing, seen.spacing, 0},
      seen.longest_side,
      seen.is_sparse_track};
  // A volume has about as many pixels by default as the largest plane has.
  usual.longest_side /= std::sqrt(std::max(static_cast<double>(given.layers.size()), 1.));
  if (given.axes) {
    const ap::vec3 needed = viewpoint(input.data, plain_surface(usual.pixel)).spacing_needed();
    const double finer = std::min(needed.x, needed.y);
    if (std::isfinite(finer)) usual.spacing = {finer, finer, 0};
  } else if (given.writes(".nitf")) {
    turn_to_radar(usual, input);
  }
  return usual;
}

/// The size that the data suggests at this spacing.
ap::extent usual_size(const usual_grid& usual, const ap::vec3& spacing) {
  const ap::extent size = pixels_in(usual.extent, spacing, usual.longest_side);
  if (size != pixels_in(usual.extent, spacing, 1e15)) {
    const auto metres = [](double value) { return std::round(value * 100) / 100; };
    support::warn(message(
        "the data covers ", metres(usual.extent.x), " x ", metres(usual.extent.y), " m, but the image is cropped to ",
        size, " pixels, or ", metres(spacing.x * static_cast<double>(size.width)), " x ",
        metres(spacing.y * static_cast<double>(size.height)), " m; give a size or an extent for more"));
  }
  return size;
}

/// With no `size` it covers the footprint, and a CPHD file's map ends at its image area.
void put_on_map(grid& pixels, const recording& input, const ap::vec3& extent, const ap::vec3& spacing,
                const std::optional<ap::extent>& size) {
  ap::io::image_area moved = *input.area;
  moved.low = pixels.center() - extent * 0.5;
  moved.high = pixels.center() + extent * 0.5;
  const ap::io::map_grid map = map_covering(moved, spacing.x);
  const ap::extent whole{map.pixels.size.width, map_covering(moved, spacing.y).pixels.size.height};
  pixels.level = plane_around(grid{map.pixels}.center(), size.value_or(whole), {spacing.x, 0, 0}, {0, -spacing.y, 0});
  pixels.epsg = map.epsg;
  pixels.clipped = !size && input.is_cphd();
  pixels.area.reset();
}

void warn_of_dark_pixels(const flags& given, const recording& input, const ap::sar::surface& pixels) {
  const double share = share_in_the_dark(given, input, pixels);
  if (share == 0) return;
  const bool unreferenced = sample_pulses(input.data, 1)[0].pulse.reference_range == 0;
  support::warn(message("about ", std::ceil(100 * share),
                        "% of the pixels are outside the range profiles of some pulses",
                        input.data.dwell_at ? " or outside the beam of all" : "",
                        input.swath ? ", which add little or nothing there" : ", which add nothing there",
                        given.grid_flags().empty() ? "" : "; check ", given.grid_flags(),
                        unreferenced ? "; the data may need a reference_ranges.npy" : ""));
}

}  // namespace

ap::sar::plane survey_grid(const flags& given, const recording& input) {
  flags level_flags = given;
  level_flags.axes.reset();
  level_flags.outputs.clear();
  const usual_grid usual = usual_grid_of(level_flags, input);
  const ap::sar::plane level =
      ap::sar::ground_plane(pixels_in(usual.extent, usual.spacing, 2048), usual.spacing.x,
                            usual.pixel.center() + ap::vec3{0, 0, given.axes ? 0 : middle_of(given.layers)});
  return input.area ? tangent_to(*input.area, level) : level;
}

grid choose_grid(const flags& given, const recording& input) {
  if (given.like) return earlier_grid(given, input);
  const usual_grid usual = usual_grid_of(given, input);
  if (usual.is_sparse_track)
    support::warn(
        "the pulses are too far apart for so long a track, so the image has grating lobes; give the antenna's "
        "--beamwidth");
  ap::vec3 spacing = given.spacing.value_or(usual.spacing);
  std::optional<ap::extent> size = given.size;
  if (given.extent && !size && !given.heights) size = pixels_in(*given.extent, spacing, 1e15);
  if (given.heights) {
    const std::vector<ap::index_t> shape = open_heights(*given.heights, size)->shape();
    size = {shape[1], shape[0]};
    require(!given.extent || !given.spacing, "--extent follows from --spacing and the size of --heights");
  }
  if (given.extent && (given.size || given.heights))
    spacing.x = spacing.y = std::max(given.extent->x / static_cast<double>(size->width),
                                     given.extent->y / static_cast<double>(size->height));

  grid pixels = usual.pixel;
  std::tie(pixels.heights, pixels.dem, pixels.geoid) = std::tie(given.heights, given.dem, given.geoid);
  if (given.wants_map()) {
    put_on_map(pixels, input, usual.extent, spacing, size || input.is_cphd() ? size : usual_size(usual, spacing));
  } else {
    pixels.level = plane_around(pixels.center(), size ? *size : usual_size(usual, spacing),
                                pixels.level.column_step * spacing.x, pixels.level.row_step * spacing.y);
  }
  require(std::max(pixels.size().width, pixels.size().height) <= INT32_MAX,
          given.grid_flags().empty() ? input.name : given.grid_flags(), ": a grid of ", pixels.size(),
          " has a side over ", INT32_MAX);
  return pixels;
}

ap::sar::surface surface_of(const flags& given, const recording& input, const grid& pixels) {
  if (!pixels.layers.empty()) {
    const char* flat = given.writes(".tif")    ? "a GeoTIFF"
                       : given.writes(".nitf") ? "a SICD"
                       : given.baseband        ? "--baseband"
                       : given.scale == "area" ? "--scale area"
                                               : nullptr;
    require(flat == nullptr, "--layers gives a volume, but ", flat != nullptr ? flat : "", " needs one surface");
  }
  ap::sar::surface surface =
      pixels.epsg != 0 ? map_surface(pixels, *input.area, input.is_cphd()) : plain_surface(pixels);
  surface.layers = pixels.layers;
  if (pixels.heights) add_heights(surface, *pixels.heights);
  require(!given.writes(".nitf") || (!surface.point_at && !surface.read_heights),
          "--like: a SICD needs a plane, as an earlier SICD's .json has");
  // The corners of a map around the vendor's area are expected to be dark.
  if (!pixels.clipped || given.center || given.center_place) warn_of_dark_pixels(given, input, surface);
  return surface;
}

}  // namespace sar_image
