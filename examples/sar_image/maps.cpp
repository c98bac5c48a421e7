#include "examples/sar_image/maps.hpp"

#include "examples/support/program.hpp"

#if APERTURE_HAS_MAPS
#include "aperture/io/elevation_model.hpp"
#include "aperture/io/geotiff.hpp"
#endif

namespace sar_image {

#if APERTURE_HAS_MAPS

ap::io::map_grid map_covering(const ap::io::image_area& area, double spacing) { return map_around(area, spacing); }
ap::io::geodetic place_on_map(int epsg, const ap::vec3& point) { return ap::io::map_projection(epsg).to_place(point); }
std::pair<ap::io::map_grid, std::string> read_map(const std::filesystem::path& path) {
  return ap::io::read_map_grid(path);
}

ap::sar::surface map_surface(const grid& pixels, const ap::io::image_area& area, bool height_is_stated) {
  const ap::io::map_grid map{pixels.epsg, pixels.level, pixels.clipped ? std::optional(area) : std::nullopt};
  if (!pixels.dem) return make_surface(map);
  const ap::io::elevation_model model(*pixels.dem, pixels.geoid);
  constexpr double usual_difference = 15;
  if (const double above = model.height_at(area.place) - area.place.height;
      height_is_stated && std::abs(above) > usual_difference) {
    support::warn(message(pixels.dem->string(), " is ", std::round(std::abs(above)), " m ",
                          above > 0 ? "above" : "below", " the height that the file gives for the scene",
                          model.geoid() == 0 && pixels.geoid == 0
                              ? ". If its heights are above a geoid, as SRTM's (egm96) and Copernicus's (egm2008) are, "
                                "name that with --geoid"
                              : ""));
  }
  return model.drape(map);
}

template <ap::real T>
map_file<T> begin_map(ap::io::output_file& file, const grid& pixels, bool complex) {
  const auto writer =
      std::make_shared<ap::io::geotiff_writer<T>>(file, ap::io::map_grid{pixels.epsg, pixels.level}, complex);
  return {writer->contents(), [writer](const ap::sar::image_tile<T>& tile) { writer->write(tile); },
          [writer](const named_texts& metadata, const std::string& description) {
            writer->finish({metadata, description});
          }};
}

#else

namespace {
[[noreturn]] void refuse() {
  throw ap::error("this program was built without PROJ and libgeotiff, which a GeoTIFF and --dem need");
}
}  // namespace

ap::io::map_grid map_covering(const ap::io::image_area& /*area*/, double /*spacing*/) { refuse(); }
ap::io::geodetic place_on_map(int /*epsg*/, const ap::vec3& /*point*/) { refuse(); }
std::pair<ap::io::map_grid, std::string> read_map(const std::filesystem::path& /*path*/) { refuse(); }
ap::sar::surface map_surface(const grid& /*pixels*/, const ap::io::image_area& /*area*/, bool /*height_is_stated*/) {
  refuse();
}

template <ap::real T>
map_file<T> begin_map(ap::io::output_file& /*file*/, const grid& /*pixels*/, bool /*complex*/) {
  refuse();
}

#endif

template map_file<float> begin_map(ap::io::output_file&, const grid&, bool);
template map_file<double> begin_map(ap::io::output_file&, const grid&, bool);

}  // namespace sar_image
