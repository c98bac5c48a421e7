#include "tests/image/complex_checks.hpp"
#include "tests/image/pipeline_checks.hpp"
#include "tests/support/rehearsal.hpp"

#if APERTURE_HAS_OPENCV
#include <opencv2/imgproc.hpp>
#endif

namespace testing {
namespace {

TEST_CASE("NV12 gives each standard's colours [cpu]") { check_nv12(ap::cpu{}); }
TEST_CASE("a batch of crops has the bits of separate calls [cpu]") { check_crops(ap::cpu{}); }
TEST_CASE("pixel stages around a resize have the bits of separate calls [cpu]") {
  check_stages_around_resize(ap::cpu{});
}
TEST_CASE("a pixel stage after a warp has the bits of separate calls [cpu]") { check_stages_around_warp(ap::cpu{}); }
TEST_CASE("stencils run before and after a resampling stage [cpu]") { check_stencils_around_crops(ap::cpu{}); }
TEST_CASE("premultiplied resampling weighs colours by alpha [cpu]") { check_premultiplied(ap::cpu{}); }
TEST_CASE("complex pixels are filtered, converted and resampled [cpu]") { check_complex_pixels(ap::cpu{}); }
TEST_CASE("a volume sampler is trilinear, with a border on each axis [cpu]") { check_volume_sampler(ap::cpu{}); }

TEST_CASE("the GPU's kernel for crops, rehearsed on the CPU") {
  check_nv12(rehearsal<>{});
  check_crops(rehearsal<>{});
}
TEST_CASE("the GPU's kernels with stages at both ends, rehearsed on the CPU") {
  check_stages_around_resize(rehearsal<>{});
  check_stages_around_warp(rehearsal<>{});
}

TEST_CASE("a resize of thousands of taps runs with other stages, until they do not fit") {
  random_source random{9};
  const picture input = random_picture(random, {9000, 3}, {storage::u8, 3});
  const pictures_on on{rehearsal<>{}};
  ap::host_image<ap::rgb8> output({2, 2});
  const ap::crop_options options{.filter = ap::interpolation::area};
  const std::vector<ap::rectangle> all{{-9, -9, INT64_MAX, INT64_MAX}};
  ap::apply(on.where, on.put<ap::rgb8>(input), output, ap::stage::crops(all, options));
  CHECK(largest_difference(on.get(output), resize(input, {output.size(), options.filter})) < 0.51);
  const ap::host_image<ap::rgb8> longer({200'000, 1});
  check_throws("too many taps", [&] { ap::apply(on.where, longer, output, ap::stage::crops(all, options)); });
}

TEST_CASE("limited BT.601 equals OpenCV's conversion of NV12") {
#if APERTURE_HAS_OPENCV
  cv::Mat surface(384, 1100, CV_8U);
  cv::RNG(1).fill(surface, cv::RNG::UNIFORM, 0, 256);
  cv::Mat want;
  cv::cvtColor(surface, want, cv::COLOR_YUV2RGB_NV12);
  ap::host_image<ap::rgb8> got({1100, 256});
  ap::apply(ap::cpu{}, ap::as_nv12(ap::make_host_view(surface.data, {1100, 384}), ap::ycbcr::bt601_limited), got,
            ap::stage::convert<u8>{});
  CHECK(cv::norm(want, cv::Mat(256, 1100, CV_8UC3, got.data()), cv::NORM_INF) == 0);
#else
  skip("OpenCV is not installed");
#endif
}

}  // namespace
}  // namespace testing
