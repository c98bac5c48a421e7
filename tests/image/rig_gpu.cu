#include "aperture/core.cuh"
#include "tests/image/rig_on.hpp"
#include "tests/support/stream.cuh"

namespace testing {

// Each thread that calls these has a stream of its own.
filter_rig gpu_filters() { return all_filters(ap::gpu{cudaStreamPerThread}); }

TEST_CASE("filters run from a CUDA graph, with scratch and uploaded taps too [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu where = own_stream();
  ap::device_image<float> image(where, {300, 200});
  run_as_graph([&] {
    ap::fill(where, image, 2);
    ap::convolve_separable(where, image, image, std::vector<double>(301, 1), std::vector<double>{1, 2});
    ap::gaussian_blur(where, image, image, {.size = 3});
  });
  CHECK(ap::copy_to_host(where, image)(299, 199) == 2 * 301 * 3);
}

}  // namespace testing
