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
          CV_MAKETYPE(type.is_integer() ? (type.channel_bytes() == 1 ? CV_8U : CV_16U) : CV_32F, type.channels),
          image.pixels};
}

}  // namespace

filter opencv_filter(const std::string& name, int threads) {
  return
      [=, work = filter_workload(name, {}), space = std::make_shared<workspace>()](const frame& from, const frame& to) {
        if (cv::getNumThreads() != threads) cv::setNumThreads(threads);
        const cv::Mat input = wrap(from, work.input.type);
        cv::Mat output = wrap(to, work.output.type);
        if (name == "gray_u8") return cv::cvtColor(input, output, cv::COLOR_RGB2GRAY);
        if (name == "sobel_u8") return space->sobel_magnitude(input, output);
        if (name == "edges_rgb8") {
          cv::cvtColor(input, space->grey, cv::COLOR_RGB2GRAY);
          cv::GaussianBlur(space->grey, space->smooth, {3, 3}, 0, 0, border);
          return space->sobel_magnitude(space->smooth, output);
        }
        const filter_name parts(name);
        const int size = parts.taps();
        if (parts.kind == "gaussian" || parts.kind == "sigma")
          return cv::GaussianBlur(input, output, {size, size}, parts.sigma(), 0, border);
        if (parts.kind == "box") return cv::blur(input, output, {size, size}, {-1, -1}, border);
        if (parts.kind == "median") return cv::medianBlur(input, output, size);
        if (parts.kind == "dilate" || parts.kind == "own_stencil")
          return cv::dilate(input, output, cv::Mat::ones(size, size, CV_8U));
        if (parts.kind == "pyramid_down") return cv::pyrDown(input, output, output.size(), border);
        if (parts.kind == "pyramid_up") return cv::pyrUp(input, output, output.size());
        auto taps = convolution_taps(size);
        cv::filter2D(input, output, -1, cv::Mat(size, size, CV_32F, taps.data()), {-1, -1}, 0, border);
      };
}

/// Its linear resize is INTER_LINEAR, which is faster than INTER_LINEAR_EXACT.
filter opencv_resampler(const resampling& task, int threads) {
  return [=](const frame& from, const frame& to) {
    if (cv::getNumThreads() != threads) cv::setNumThreads(threads);
    constexpr int filters[] = {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC, cv::INTER_LANCZOS4,
                               cv::INTER_AREA};
    const int flags = filters[static_cast<int>(task.filter)];
    const cv::Mat input = wrap(from, task.type);
    cv::Mat output = wrap(to, task.type);
    if (task.kind == geometry::resize) return cv::resize(input, output, output.size(), 0, 0, flags);
    const ap::warp_matrix m = task.matrix();
    cv::warpAffine(input, output, cv::Matx23d(m.x[0], m.x[1], m.x[2], m.y[0], m.y[1], m.y[2]), output.size(), flags);
  };
}

}  // namespace benchmarks
