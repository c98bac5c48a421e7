// Compiled with `--default-stream per-thread`, and linked with cuFFT and aperture::sar, which were not.
#include "aperture/sar.cuh"
#include "tests/support/stream.cuh"

namespace testing {
namespace {

/// Only work on the captured stream reaches the graph, and work on the legacy stream spoils the capture.
std::size_t captured_nodes(const std::function<void()>& enqueue) {
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  REQUIRE(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_NOTHROW(enqueue());
  REQUIRE(cudaStreamEndCapture(nullptr, &graph) == cudaSuccess);
  REQUIRE(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess);
  cudaGraphDestroy(graph);
  return nodes;
}

TEST_CASE("all the work is on the thread's own stream [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu gpu;
  const auto pulses = ap::sar::make_pulses({.pulses = 64, .samples_per_pulse = 64});
  ap::device_image<ap::complex<float>> samples(gpu, {64, 64});
  ap::device_image<ap::complex<float>> image(gpu, {32, 32});
  ap::fill(gpu, samples, {});
  auto transform = ap::make_fft_plan<float>(gpu, samples.size());
  auto compressor = ap::sar::make_range_compressor<float>(gpu, {.pulses = 64, .samples_per_pulse = 64});
  auto projector = ap::sar::make_backprojector<float>(gpu, ap::sar::ground_plane(image.size(), 0.1));
  const auto profiles = compressor.compress({samples.view(), pulses});

  CHECK(captured_nodes([&] { transform.forward(samples); }) > 0);
  CHECK(captured_nodes([&] { compressor.compress({samples.view(), pulses}); }) > 0);
  CHECK(captured_nodes([&] { projector.project(profiles, image); }) > 0);
}

}  // namespace
}  // namespace testing
