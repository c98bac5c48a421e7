// The 8-bit filters, morphology, medians, pyramids and the integer resize against OpenCV itself, bit for bit.
#include "tests/image/resampling_trials.hpp"

#if APERTURE_HAS_OPENCV
#include <opencv2/imgproc.hpp>
#endif

namespace testing {
namespace {

#if APERTURE_HAS_OPENCV

cv::Mat mat_of(const picture& image, format type) {
  const int depth = std::array{CV_8U, CV_16U, CV_16S, CV_16F, CV_32F}.at(static_cast<std::size_t>(type.type));
  cv::Mat pixels(static_cast<int>(image.size.height), static_cast<int>(image.size.width),
                 CV_MAKETYPE(depth, type.channels));
  encode(image, pixels.data, static_cast<ap::index_t>(pixels.step), type.type);
  return pixels;
}

cv::Mat magnitude(const cv::Mat& image, int size, bool euclidean, int border) {
  cv::Mat x;
  cv::Mat y;
  cv::Sobel(image, x, CV_32F, 1, 0, size, 1, 0, border);
  cv::Sobel(image, y, CV_32F, 0, 1, size, 1, 0, border);
  if (!euclidean) return cv::abs(x) + cv::abs(y);
  cv::magnitude(x, y, x);
  return x;
}

cv::Mat morphed(const filter& tested, const request& asked, const cv::Mat& image, int border) {
  cv::Mat element(static_cast<int>(asked.taps.size.height), static_cast<int>(asked.taps.size.width), CV_8U);
  encode(each_value(asked.taps, [&](double weight) { return weight != 0 || tested.kind != family::masked ? 1 : 0; }),
         element.data, element.cols, storage::u8);
  const int once = asked.erodes ? cv::MORPH_ERODE : cv::MORPH_DILATE;
  const int twice = asked.erodes ? cv::MORPH_OPEN : cv::MORPH_CLOSE;
  cv::Mat result;
  cv::morphologyEx(image, result, tested.kind == family::opening ? twice : once, element,
                   {asked.anchor_x, asked.anchor_y}, 1, border,
                   asked.has_border_value ? cv::Scalar{} : cv::morphologyDefaultBorderValue());
  return result;
}

/// Empty for a family that OpenCV lacks, or does not define to the bit.
cv::Mat in_opencv(const filter& tested, const request& asked, const cv::Mat& image, int border) {
  cv::Mat result;
  const auto size_of = [](ap::extent size) {
    return cv::Size(static_cast<int>(size.width), static_cast<int>(size.height));
  };
  const cv::Size level = size_of(output_size(tested, asked, {image.cols, image.rows}));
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
    case family::box: cv::blur(image, result, size_of(asked.taps.size), {-1, -1}, border); break;
    case family::extreme:
    case family::masked:
    case family::opening: return morphed(tested, asked, image, border);
    case family::median: cv::medianBlur(image, result, tested.size); break;
    case family::pyramid_down: cv::pyrDown(image, result, level, border); break;
    case family::pyramid_up: cv::pyrUp(image, result); return result({{}, level});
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
    const bool is_rank = tested.is_morphology() || tested.kind == family::median;
    const bool applies = tested.input.type == storage::u8 ||
                         (is_rank && tested.input.type != storage::f16 && tested.input.type != storage::f64) ||
                         (tested.is_pyramid() && tested.input.is_integer());
    for (int trial = 0; trial < 24 && applies; ++trial) {
      request asked = random_request(random, tested);
      // OpenCV's median has one border, and its pyramid has no constant. Its box rounds ties in several ways.
      const int mode = tested.kind == family::median ? 1 : tested.is_pyramid() ? 1 + trial % 3 : trial % 4;
      asked.options = {static_cast<ap::border_mode>(mode)};
      if (tested.kind == family::box) asked.taps = {{asked.taps.size.width | 1, asked.taps.size.height | 1}};
      const int width = between(random, 2, 600);
      const int height = between(random, 2, 70);
      const picture input = random_picture(random, {width, height}, tested.input);
      cv::Mat theirs = in_opencv(tested, asked, mat_of(input, tested.input), borders[mode]);
      if (theirs.empty()) break;
      theirs.convertTo(theirs, CV_64F);
      const picture want = reference::decode(theirs.data, static_cast<ap::index_t>(theirs.step),
                                             {theirs.cols, theirs.rows}, {storage::f64, theirs.channels()});
      CHECK_MESSAGE(
          largest_difference(run_filter(rig, tested, asked, {input})[0], stored_as(want, tested.output.type)) == 0,
          describe(tested, asked, input.size));
      ++compared;
    }
  }
  CHECK(compared == 31 * 24);
}

void check_resize_against_opencv(const resampler_rig& rig) {
  random_source random(11);
  for (int trial = 0; trial < 600; ++trial) {
    const format type{static_cast<storage>(trial % 3), trial % 4 + 1};
    const auto any = [&] {
      return ap::extent{between(random, 1, trial % 2 == 0 ? 700 : 30), between(random, 1, trial % 2 == 0 ? 30 : 700)};
    };
    ap::extent from = any();
    ap::extent to = any();
    if (trial % 11 == 0) from = {2 * to.width, 2 * to.height};
    if (trial % 11 == 1) to = {2 * from.width, 2 * from.height};
    const picture input = random_picture(random, from, type);
    cv::Mat theirs;
    cv::resize(mat_of(input, type), theirs, {static_cast<int>(to.width), static_cast<int>(to.height)}, 0, 0,
               cv::INTER_LINEAR_EXACT);
    const resampler& tested = rig.find(method::resize, type);
    const picture want = decode(theirs.data, static_cast<ap::index_t>(theirs.step), to, type);
    CHECK_MESSAGE(largest_difference(resample(rig, tested, {to}, input), want) == 0, describe(tested, {to}, from));
  }
}

#else

void check_against_opencv(const filter_rig& /*rig*/) { skip("OpenCV was not found"); }
void check_resize_against_opencv(const resampler_rig& /*rig*/) { skip("OpenCV was not found"); }

#endif

TEST_CASE("8-bit filters, morphology, medians and pyramids equal OpenCV's [cpu]") {
  check_against_opencv(cpu_filters());
}
TEST_CASE("8-bit filters, morphology, medians and pyramids equal OpenCV's [gpu]") {
  ON_GPU(check_against_opencv(gpu_filters()));
}

RESAMPLE_ON_EACH_EXECUTOR("8- and 16-bit linear resizes equal OpenCV's INTER_LINEAR_EXACT", check_resize_against_opencv)

}  // namespace
}  // namespace testing
