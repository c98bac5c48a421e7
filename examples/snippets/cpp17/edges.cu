#include <aperture/image.cuh>

#include "edges.hpp"

std::vector<float> find_edges(const std::vector<float>& pixels, int width, int height) {
  namespace ap = aperture;
  const ap::gpu gpu;
  auto image = ap::make_copy(gpu, ap::make_host_view(pixels.data(), {width, height}));
  ap::sobel_x(gpu, image, image);
  std::vector<float> edges(pixels.size());
  ap::copy(gpu, image, ap::make_host_view(edges.data(), image.size()));
  gpu.wait();
  return edges;
}
