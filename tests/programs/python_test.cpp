// Runs the programs' tests that are written in Python, where NumPy writes the files and GDAL reads the maps.
#include "tests/support/testing.hpp"

namespace testing {
namespace {

void check_on_gpu(const std::string& tests, const std::string& needs) {
  if (gpu_or_skip()) check_python("programs", tests, needs, "gpu");
}

TEST_CASE("sar_image: sarkit's CPHD files [cpu]") {
  check_python("programs", "test_cphd.Samples", "test data, NumPy or pugixml");
}
TEST_CASE("sar_image: sarkit's CPHD files [gpu]") { check_on_gpu("test_cphd.Samples", "test data, NumPy or pugixml"); }
TEST_CASE("sar_image: CPHD's variations and quirks [cpu]") {
  check_python("programs", "test_cphd.Variations", "NumPy or pugixml");
}
TEST_CASE("sar_image: CPHD's variations and quirks [gpu]") { check_on_gpu("test_cphd.Variations", "NumPy or pugixml"); }
TEST_CASE("sar_image: CPHD as the standard and the vendors have it [cpu]") {
  check_python("programs", "test_cphd.Vendors", "test data, NumPy or pugixml");
}
TEST_CASE("sar_image: CPHD as the standard and the vendors have it [gpu]") {
  check_on_gpu("test_cphd.Vendors", "test data, NumPy or pugixml");
}
TEST_CASE("sar_image: windows that follow the aperture [cpu]") {
  check_python("programs", "test_mistakes.Windows", "NumPy");
}
TEST_CASE("sar_image: windows that follow the aperture [gpu]") { check_on_gpu("test_mistakes.Windows", "NumPy"); }
TEST_CASE("sar_image: mistakes that people make") {
  check_python("programs", "test_mistakes.Mistakes test_mistakes.GotchaFiles", "SciPy or matio");
}
TEST_CASE("sar_image: CPHD's flags and errors") {
  check_python("programs", "test_cphd.Flags test_cphd.BadFiles", "NumPy or pugixml");
}
TEST_CASE("sar_image: stripmap and FMCW arrays [cpu]") { check_python("programs", "test_modes", "NumPy"); }
TEST_CASE("sar_image: stripmap and FMCW arrays [gpu]") { check_on_gpu("test_modes", "NumPy"); }
TEST_CASE("sar_image: echoes, antenna pairs and volumes [cpu]") {
  check_python("programs", "test_recordings", "test data, MPI, h5py, rasterio or libzip");
}
TEST_CASE("sar_image: echoes, antenna pairs and volumes [gpu]") {
  check_on_gpu("test_recordings", "test data, MPI, h5py, rasterio or libzip");
}
TEST_CASE("sar_image: baseband, the scale by area and SICD [cpu]") {
  check_python("programs", "test_products", "sarkit or pugixml");
}
TEST_CASE("sar_image: baseband, the scale by area and SICD [gpu]") {
  check_on_gpu("test_products", "sarkit or pugixml");
}
TEST_CASE("sar_image: the factorised method and autofocus [cpu]") {
  check_python("programs", "test_methods", "MPI, NumPy or pugixml");
}
TEST_CASE("sar_image: the factorised method and autofocus [gpu]") {
  check_on_gpu("test_methods", "MPI, NumPy or pugixml");
}
TEST_CASE("programs: odd paths, a decimal comma, a full disk and Ctrl-C") {
  check_python("programs", "test_mishaps", "NumPy or locales");
}
TEST_CASE("programs: what an image file holds is kept [cpu]") {
  check_python("programs", "test_image_files", "rasterio, tifffile or libtiff");
}
TEST_CASE("programs: what an image file holds is kept [gpu]") {
  check_on_gpu("test_image_files", "rasterio, tifffile or libtiff");
}
TEST_CASE("the manual's off-axis hologram") { check_python("programs", "test_recipes", "test data or NumPy"); }
TEST_CASE("sar_image: maps and elevation models [cpu]") {
  check_python("programs", "test_maps.Maps test_maps.Gis", "MPI, rasterio, PROJ or libgeotiff");
}
TEST_CASE("sar_image: maps and elevation models [gpu]") {
  check_on_gpu("test_maps.Maps test_maps.Gis", "MPI, rasterio, PROJ or libgeotiff");
}
TEST_CASE("sar_image: a cap on memory [cpu]") { check_python("programs", "test_scale.Memory", "NumPy or pugixml"); }
TEST_CASE("sar_image: a cap on memory [gpu]") { check_on_gpu("test_scale.Memory", "NumPy or pugixml"); }
TEST_CASE("sar_image: 1, 2 and 3 MPI ranks [cpu]") {
  check_python("programs", "test_scale.Ranks", "MPI, NumPy or pugixml");
}
TEST_CASE("sar_image: 1, 2 and 3 MPI ranks [gpu]") { check_on_gpu("test_scale.Ranks", "MPI, NumPy or pugixml"); }

}  // namespace
}  // namespace testing
