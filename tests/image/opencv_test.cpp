// The 8-bit filters against OpenCV itself, bit for bit.
#include "tests/image/trials.hpp"
#include "tests/support/executors.hpp"

#if APERTURE_HAS_OPENCV
#include <opencv2/imgproc.hpp>
#endif

namespace testing {
namespace {

#if APERTURE_HAS_OPENCV

cv::Mat magnitude(const cv::Mat& image, int size, bool euclidean, int border) {
  cv::Mat x;
  cv::Mat y;
  cv::Sobel(image, x, CV_32F, 1, 0, size, 1, 0, border);
  cv::Sobel(image, y, CV_32F, 0, 1, size, 1, 0, border);
  if (!euclidean) return cv::abs(x) + cv::abs(y);
  cv::magnitude(x, y, x);
  return x;
}

/// Empty for a family that OpenCV lacks, or does not define to the bit.
cv::Mat in_opencv(const filter& tested, const request& asked, const cv::Mat& image, int border) {
  cv::Mat result;
  switch (tested.kind) {
    case family::gaussian:
    case family::sized_gaussian:
      if (tested.output == tested.input)
        cv::GaussianBlur(image, result, {asked.size, asked.size}, asked.sigma, 0, border);
      break;
    case family::sobel_x: cv::Sobel(image, result, CV_32F, 1, 0, tested.size, 1, 0, border); break;
    case family::sobel_y: cv::Sobel(image, result, CV_32F, 0, 1, tested.size, 1, 0, border); break;
    case family::sobel_l1: return magnitude(image, tested.size, false, border);
    case family::sobel_l2: return magnitude(image, tested.size, true, border);
    case family::laplacian: cv::Laplacian(image, result, CV_32F, tested.size, 1, 0, border); break;
    case family::gray: cv::cvtColor(image, result, asked.blue_first ? cv::COLOR_BGR2GRAY : cv::COLOR_RGB2GRAY); break;
    case family::edges:
      cv::cvtColor(image, result, cv::COLOR_RGB2GRAY);
      cv::GaussianBlur(result, result, {3, 3}, 0, 0, border);
      return magnitude(result, 3, false, border);
    default: break;
  }
  return result;
}

void check_against_opencv(const filter_rig& rig) {
  constexpr int borders[] = {cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_REFLECT, cv::BORDER_REFLECT_101};
  random_source random(10);
  int compared = 0;
  for (const filter& tested : rig.filters) {
    for (int trial = 0; trial < 24 && tested.input.type == storage::u8; ++trial) {
      request asked = random_request(random, tested);
      asked.options = {static_cast<ap::border_mode>(trial % 4)};
      const int width = between(random, 2, 600);
      const int height = between(random, 2, 70);
      const picture input = random_picture(random, {width, height}, tested.input);
      cv::Mat image(height, width, CV_8UC(input.channels));
      encode(input, image.data, static_cast<ap::index_t>(image.step), storage::u8);

      cv::Mat theirs = in_opencv(tested, asked, image, borders[trial % 4]);
      if (theirs.empty()) break;
      theirs.convertTo(theirs, CV_64F);
      const picture want = reference::decode(theirs.data, static_cast<ap::index_t>(theirs.step), input.size,
                                             {storage::f64, theirs.channels()});
      CHECK_MESSAGE(
          largest_difference(run_filter(rig, tested, asked, {input})[0], stored_as(want, tested.output.type)) == 0,
          describe(tested, asked, input.size));
      ++compared;
    }
  }
  CHECK(compared == 16 * 24);
}

#else

void check_against_opencv(const filter_rig& /*rig*/) { skip("OpenCV was not found"); }

#endif

TEST_CASE("8-bit grey, Gaussian, Sobel, Laplacian and fused edges equal OpenCV's [cpu]") {
  check_against_opencv(cpu_filters());
}
TEST_CASE("8-bit grey, Gaussian, Sobel, Laplacian and fused edges equal OpenCV's [gpu]") {
  ON_GPU(check_against_opencv(gpu_filters()))
}

}  // namespace
}  // namespace testing
