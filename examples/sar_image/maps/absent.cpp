// maps.hpp, for a build without PROJ or libgeotiff.
#include "examples/sar_image/maps/maps.hpp"

namespace sar_image {
namespace {

[[noreturn]] void refuse() {
  throw ap::error("this program was built without PROJ and libgeotiff, which a GeoTIFF and --dem need");
}

}  // namespace

std::unique_ptr<projection> projection_at(const ap::io::geodetic& /*place*/) { refuse(); }
std::unique_ptr<elevation_model> open_elevation_model(const std::filesystem::path& /*path*/) { refuse(); }
std::unique_ptr<geotiff_writer> begin_geotiff(ap::io::output_file& /*file*/, const geotiff_layout& /*layout*/) {
  refuse();
}

}  // namespace sar_image
