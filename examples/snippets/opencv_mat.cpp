// The manual's example of a `cv::Mat`. It prints the grey of pure blue, 29, and that of a pixel outside the part, 0.
#include <aperture/image.hpp>
#include <iostream>
#include <opencv2/core.hpp>

namespace ap = aperture;

template <class Pixel>
ap::host_view<Pixel> view_of(cv::Mat& mat) {
  CV_Assert(mat.elemSize() == sizeof(Pixel));
  return {mat.ptr<ap::channel_of<Pixel>>(), {mat.cols, mat.rows}, static_cast<ap::index_t>(mat.step)};
}

int main() {
  cv::Mat photo(6, 8, CV_8UC3, cv::Scalar(255, 0, 0));
  cv::Mat all(9, 11, CV_8UC1, cv::Scalar(0));
  cv::Mat grey = all(cv::Rect(1, 1, 8, 6));

  ap::to_gray(ap::cpu{}, view_of<ap::rgb8>(photo), view_of<std::uint8_t>(grey), {.order = ap::channel_order::bgr});

  std::cout << int{all.at<std::uint8_t>(6, 8)} << ' ' << int{all.at<std::uint8_t>(6, 9)} << '\n';
}
