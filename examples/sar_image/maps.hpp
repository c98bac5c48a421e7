// What sar_image needs of `aperture::maps`. In a build without it, each function here throws.
#pragma once

#include "aperture/io/output_file.hpp"
#include "examples/sar_image/grid.hpp"

namespace sar_image {

ap::io::map_grid map_covering(const ap::io::image_area& area, double spacing);
ap::io::geodetic place_on_map(int epsg, const ap::vec3& point);

/// With its elevation model, which it warns of if that is far from a height that the file states.
ap::sar::surface map_surface(const grid& pixels, const ap::io::image_area& area, bool height_is_stated);

/// A GeoTIFF's grid, and the description that it carries.
std::pair<ap::io::map_grid, std::string> read_map(const std::filesystem::path& path);

template <ap::real T>
struct map_file {
  ap::sar::tile_contents contents;
  std::function<void(const ap::sar::image_tile<T>&)> write;
  std::function<void(const named_texts& metadata, const std::string& description)> finish;
};

template <ap::real T>
map_file<T> begin_map(ap::io::output_file& file, const grid& pixels, bool complex);

}  // namespace sar_image
