#include "aperture/image/statistics.cuh"
#include "tests/image/statistics_checks.hpp"
#include "tests/support/stream.cuh"

TEST_CASE("statistics and histograms follow crops, and leave out NaN [gpu]") {
  if (testing::gpu_or_skip()) testing::check_statistics(testing::own_stream());
}

TEST_CASE("variances and the places of extremes are right for each frame [gpu]") {
  if (testing::gpu_or_skip()) testing::check_summaries(testing::own_stream());
}

TEST_CASE("a graph records statistics that stay on the device [gpu]") {
  if (!testing::gpu_or_skip()) return;
  const ap::gpu gpu = testing::own_stream();
  const float values[] = {1, 7, -2, 2};
  const auto image = ap::make_copy(gpu, ap::make_host_view(values, {2, 2}));
  ap::device_image<ap::channel_statistics> results(gpu, {1, 1});
  testing::run_as_graph([&] { ap::statistics(gpu, image, results); });
  const ap::channel_statistics found = ap::copy_to_host(gpu, results)(0, 0);
  CHECK((found.variance == 10.5 && found.minimum_at == ap::pixel_place{0, 1, 0}));
}
