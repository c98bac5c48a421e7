// As tile_indexing.cpp, for resizes and warps.
#include "tests/image/resamplers_on.hpp"
#include "tests/image/resampling_trials.hpp"
#include "tests/support/rehearsal.hpp"

namespace testing {
namespace {

TEST_CASE("resampling tiles stay within their memory") {
  using enum ap::interpolation;
  resampler_rig rig;
  resampler_builder spread(rehearsal<>{{.threads = 1024}}, rig, "rehearsed on many multiprocessors");
  spread.resize<u8>();
  spread.resize<ap::rgb8>();
  resampler_builder gpu(rehearsal<>{{.threads = 1}}, rig, "rehearsed");
  gpu.resize<u8>();
  gpu.resize<ap::rgb8>();
  gpu.resize<ap::pixel<float, 2>>();
  gpu.warp_with<linear, ap::rgb8>();
  gpu.warp_with<cubic, u16, float>();
  gpu.remap_with<nearest, float, u8>();
  resampler_builder(rehearsal<ap::tune::global_pixels>{}, rig, "global pixels").remap_with<linear, double, float>();
  resampler_builder cpu(ap::cpu{}, rig);
  cpu.resize<u8>();
  cpu.resize<ap::rgb8>();
  cpu.warp_with<linear, ap::rgb8>();
  check_random_resampling(rig, 60);
  check_resampling_edge_sizes(rig);
}

TEST_CASE("a thumbnail of bytes has the same bits by the GPU's tiles and by the CPU's") {
  random_source random(3);
  resampler_rig rig;
  resampler_builder(rehearsal<>{}, rig).resize<u8, float>();
  resampler_builder(ap::cpu{}, rig).resize<u8, float>();
  const picture input = random_picture(random, {1045, 901}, {storage::u8});
  const resampling asked{{1045, 7}, ap::interpolation::lanczos, true};
  CHECK(largest_difference(resample(rig, rig.all[0], asked, input), resample(rig, rig.all[1], asked, input)) == 0);
}

}  // namespace
}  // namespace testing
