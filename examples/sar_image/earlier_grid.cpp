// --like: the grid and the heights of an earlier output.
#include "examples/sar_image/maps.hpp"
#include "examples/sar_image/metadata.hpp"
#include "examples/support/input_file.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

namespace fs = std::filesystem;

ap::vec3 vector_in(const json& about, const char* key) {
  const json& numbers = about.at(key);
  return {numbers.at(0), numbers.at(1), numbers.at(2)};
}

grid described_grid(const json& about, const fs::path& path, const recording& input) {
  grid pixels{{{about.at("size").at(0), about.at("size").at(1)},
               vector_in(about, "origin"),
               vector_in(about, "column_step"),
               vector_in(about, "row_step")}};
  const std::string frame = about.at("frame");
  if (frame.starts_with("EPSG:"))
    pixels.epsg = std::atoi(frame.c_str() + 5);  // NOLINT(bugprone-unchecked-string-to-number-conversion): 0 is refused
  support::require_of(path,
                      pixels.size().width > 0 && pixels.size().height > 0 &&
                          (pixels.epsg > 0 || frame == "data" || frame == "image-area"),
                      "has no pixels, or an unknown frame");
  support::require_of(path, (frame == "data") != input.area.has_value(),
                      input.area ? "is in its data's own coordinates, but this input's are on the Earth"
                                 : "is on the Earth, so it needs a CPHD file or Earth-centred positions");
  if (frame == "image-area") pixels.area = input.area;
  if (frame == "image-area" && about.contains("area")) {
    const json& area = about["area"];
    pixels.area = {vector_in(area, "origin"),
                   area.at("planar"),
                   vector_in(area, "x_axis"),
                   vector_in(area, "y_axis"),
                   {},
                   {},
                   {},
                   ap::io::to_geodetic(vector_in(area, "origin"))};
  } else if (frame == "image-area") {
    support::warn(path.string() + " does not say where its image area was, so this file's own is used");
  }
  pixels.clipped = input.is_cphd() && about.value("clipped", false);
  if (about.contains("normal")) pixels.normal = vector_in(about, "normal");
  pixels.layers = about.value("layers", std::vector<double>{});
  pixels.geoid = about.value("geoid", 0);

  const auto file_named = [&](const char* key) -> std::optional<fs::path> {
    if (about.at(key).is_null()) return std::nullopt;
    const fs::path beside = path.parent_path() / about.value("heights_from_here", "");
    std::error_code ignored;
    return fs::is_regular_file(beside, ignored) ? beside : fs::path(about[key].get<std::string>());
  };
  pixels.heights = file_named("heights");
  pixels.dem = file_named("dem");
  return pixels;
}

/// The tags give the grid, since another program may have cut the map since. They do not give its height.
grid geotiff_grid(const fs::path& path, const flags& given, const recording& input) {
  support::require_of(path, input.area.has_value(),
                      "is on the Earth, so it needs a CPHD file or Earth-centred positions");
  const auto [map, text] = read_map(path);
  const json about = parse_description(text);
  grid pixels =
      about.is_null() ? grid{{{}, {0, 0, input.area->place.height}, {}, {}}} : described_grid(about, path, input);
  if (about.is_null() && !given.dem && !given.heights)
    support::warn(
        path.string() +
        " does not say at what height it was formed, so this file's own is used, and the two may not interfere");
  const ap::vec3 origin{map.pixels.origin.x, map.pixels.origin.y, pixels.level.origin.z};
  const bool is_as_described =
      map.epsg == pixels.epsg && map.pixels.size == pixels.size() &&
      length(origin - pixels.level.origin) + length(map.pixels.column_step - pixels.level.column_step) < 1e-7;
  if (!is_as_described) pixels.level = {map.pixels.size, origin, map.pixels.column_step, map.pixels.row_step};
  pixels.epsg = map.epsg;
  return pixels;
}

std::filesystem::path described_in(fs::path output) {
  return format_of(output) == ".npy" ? output.replace_extension(".json") : output;
}

json json_in(const fs::path& path) {
  support::input_file file(path);
  json about = parse_description(file.start(1 << 28));
  file.require(!about.is_null(), "is not the description of one of this program's images");
  return about;
}

template <class Work>
auto blaming_description(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const json::exception& cause) {
    throw ap::file_error(message(path.string(), ": has a damaged description: ", cause.what()));
  }
}

}  // namespace

std::optional<place_flag> earlier_place(const flags& given) {
  const fs::path path = described_in(*given.like);
  if (format_of(path) != ".json") {
    const ap::io::map_grid map = read_map(path).first;
    const ap::io::geodetic middle = place_on_map(map.epsg, grid{map.pixels}.center());
    return place_flag{middle.latitude, middle.longitude, {}};
  }
  const json about = json_in(path);
  if (!about.contains("center_latlon")) return std::nullopt;
  return blaming_description(
      path, [&] { return place_flag{about["center_latlon"].at(0), about["center_latlon"].at(1), {}}; });
}

grid earlier_grid(const flags& given, const recording& input) {
  const fs::path path = described_in(*given.like);
  grid pixels = blaming_description(path, [&] {
    return format_of(path) == ".json" ? described_grid(json_in(path), path, input) : geotiff_grid(path, given, input);
  });
  if (!given.layers.empty()) pixels.layers = given.layers;
  support::require_of(path, pixels.epsg != 0 || !given.wants_map(), "is not on a map, which ",
                      given.dem ? "--dem" : "a GeoTIFF", " needs");
  if (given.dem || given.heights) std::tie(pixels.dem, pixels.heights) = std::pair(given.dem, given.heights);
  if (given.geoid != 0) pixels.geoid = given.geoid;
  return pixels;
}

}  // namespace sar_image
