// The manual's examples of memory and streams that are the user's own. Each prints the edge that it finds, 36.
#include <thrust/device_vector.h>

#include <aperture/image.cuh>
#include <cuda/std/mdspan>
#include <iostream>

namespace ap = aperture;

namespace {

constexpr ap::gpu gpu;
constexpr int width = 4;
constexpr int height = 2;
constexpr float step[width * height] = {0, 0, 9, 9, 0, 0, 9, 9};

float from_thrust() {
  thrust::device_vector<float> pixels(step, step + std::size(step));

  const auto view = ap::make_device_view(thrust::raw_pointer_cast(pixels.data()), {width, height});
  ap::sobel_x(gpu, view, view);

  return pixels[1];
}

float from_mdspan() {
  auto image = ap::make_copy(gpu, ap::make_host_view(step, {width, height}));
  float* device_pointer = image.data();

  const cuda::std::mdspan rows(device_pointer, height, width);
  ap::sobel_x(gpu, ap::make_device_view(rows), ap::make_device_view(rows));

  return ap::copy_to_host(gpu, image)(1, 0);
}

float from_pitched_memory() {
  void* data = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&data, &pitch, width * sizeof(float), height);
  const auto view = ap::make_device_view(static_cast<float*>(data), {width, height}, static_cast<ap::index_t>(pitch));

  ap::copy(gpu, ap::make_host_view(step, {width, height}), view);
  ap::sobel_x(gpu, view, view);
  const float edge = ap::copy_to_host(gpu, view)(1, 1);
  cudaFree(data);
  return edge;
}

float on_a_stream_and_in_a_graph() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const ap::gpu mine{stream};

  const auto photo = ap::make_copy(mine, ap::make_host_view(step, {width, height}));
  ap::device_image<float> edges(mine, photo.size());

  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  ap::sobel_x(mine, photo, edges);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t replay = nullptr;
  cudaGraphInstantiate(&replay, graph);
  cudaGraphLaunch(replay, stream);

  const float edge = ap::copy_to_host(mine, edges)(1, 0);
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  return edge;
}

}  // namespace

int main() {
  for (const auto example : {from_thrust, from_mdspan, from_pitched_memory, on_a_stream_and_in_a_graph})
    std::cout << example() << ' ';
}
