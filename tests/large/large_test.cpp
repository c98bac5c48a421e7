#include "tests/large/many_pixels.hpp"
#include "tests/large/many_samples.hpp"

#include "aperture/sar.hpp"

TEST_CASE("more than 2^31 samples [cpu]") {
  if (testing::memory_or_skip(HUGE_VAL)) testing::check_many_samples(ap::cpu{});
}

TEST_CASE("more than 2^31 pixels and 2^32 bytes [cpu]") {
  if (testing::memory_or_skip(HUGE_VAL)) testing::check_many_pixels(ap::cpu{});
}

TEST_CASE("a satellite's collection ten times as long as usual, and a strip of 25,000 x 100,000 pixels [gpu]") {
  if (testing::gpu_or_skip()) MESSAGE(testing::check_python("programs", "test_full_size", "NumPy or pugixml", "gpu"));
}

TEST_CASE("a map of more than 4 GiB") {
  testing::check_python("programs", "test_maps.Large", "rasterio, PROJ or libgeotiff");
}
