// The manual's example of a chain with a stencil of one's own.
#include <aperture/image.cuh>
#include <iostream>

namespace ap = aperture;

struct dilate {
  template <class Neighbourhood>
  APERTURE_HOST_DEVICE std::uint8_t operator()(const Neighbourhood& around) const {
    std::uint8_t brightest = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) brightest = around(dx, dy) > brightest ? around(dx, dy) : brightest;
    }
    return brightest;
  }
};

int main() {
  const ap::gpu gpu;
  ap::device_image<ap::rgb8> photo(gpu, {1920, 1080});
  ap::fill(gpu, photo, {0, 0, 0});
  ap::fill(gpu, photo.crop({0, 0, 960, 1080}), {255, 0, 0});

  ap::device_image<std::uint8_t> edges(gpu, photo.size());
  namespace stage = ap::stage;
  ap::apply(gpu, photo, edges,
            stage::gray{} | stage::gaussian<3>{} | stage::sobel_magnitude{} | stage::stencil<3, 3>(dilate{}));
  std::cout << "The strongest edge is " << ap::statistics(gpu, edges)[0].maximum << '\n';
}
