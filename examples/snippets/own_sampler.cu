// The manual's example of a sampler in a kernel of one's own.
#include <aperture/core.cuh>
#include <aperture/image/sampler.hpp>
#include <iostream>

namespace ap = aperture;

template <class Sampler>
__global__ void ripple(Sampler photo, ap::device_view<ap::rgb8> out) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y;
  if (x >= out.width()) return;
  out(x, y) = ap::saturate_cast<ap::rgb8>(photo(x + 2.5 * cos(y / 10.), y));
}

int main() {
  const ap::gpu gpu;
  ap::device_image<ap::rgb8> photo(gpu, {640, 480});
  ap::fill(gpu, photo, {0, 0, 0});
  ap::fill(gpu, photo.crop({0, 0, 320, 480}), {200, 0, 0});

  ap::device_image<ap::rgb8> rippled(gpu, photo.size());
  const auto sampler = ap::make_sampler<ap::interpolation::cubic>(photo, {.border = ap::border_mode::mirror});
  ripple<<<dim3(5, 480), 128>>>(sampler, rippled.view());
  std::cout << "Midway across the edge, red is " << int{ap::copy_to_host(gpu, rippled)(317, 0)[0]} << '\n';
}
