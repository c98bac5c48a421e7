#include <memory>
#include <opencv2/imgproc.hpp>

#include "benchmarks/image/peers.hpp"

namespace benchmarks {
namespace {

constexpr int border = cv::BORDER_REPLICATE;

/// The images between the calls, which are allocated once.
struct workspace {
  cv::Mat grey, smooth, along_x, along_y, size_x;

  void sobel_magnitude(const cv::Mat& input, cv::Mat& output) {
    cv::spatialGradient(input, along_x, along_y, 3, border);
    cv::convertScaleAbs(along_x, size_x);
    cv::convertScaleAbs(along_y, output);
    cv::add(size_x, output, output);
  }
};

cv::Mat wrap(const frame& image, reference::format type) {
  return {static_cast<int>(image.size.height), static_cast<int>(image.size.width),
          CV_MAKETYPE(type.is_integer() ? CV_8U : CV_32F, type.channels), image.pixels};
}

}  // namespace

filter opencv_filter(const std::string& name, int threads) {
  return [=, work = workload_named(name), space = std::make_shared<workspace>()](const frame& from, const frame& to) {
    if (cv::getNumThreads() != threads) cv::setNumThreads(threads);
    const cv::Mat input = wrap(from, work.input);
    cv::Mat output = wrap(to, work.output);
    if (name == "gray_u8") return cv::cvtColor(input, output, cv::COLOR_RGB2GRAY);
    if (name == "sobel_u8") return space->sobel_magnitude(input, output);
    if (name == "edges_rgb8") {
      cv::cvtColor(input, space->grey, cv::COLOR_RGB2GRAY);
      cv::GaussianBlur(space->grey, space->smooth, {3, 3}, 0, 0, border);
      return space->sobel_magnitude(space->smooth, output);
    }
    const int size = kernel_size(name);
    if (name.starts_with("gaussian")) return cv::GaussianBlur(input, output, {size, size}, 0, 0, border);
    auto taps = convolution_taps(size);
    cv::filter2D(input, output, -1, cv::Mat(size, size, CV_32F, taps.data()), {-1, -1}, 0, border);
  };
}

}  // namespace benchmarks
