#include "tests/image/resamplers_on.hpp"

testing::resampler_rig testing::cpu_resamplers(bool wide_vectors) {
  return all_resamplers(ap::cpu{.wide_vectors = wide_vectors});
}

TEST_CASE("remap takes a map for each frame, a map of complex numbers, and a map that is its output") {
  const ap::cpu where;
  const float pixels[] = {0, 10, 20, 100, 110, 120};
  const auto input = ap::make_host_view(pixels, {3, 1}, 0, {2});
  std::vector<float> results(4);
  const auto output = ap::make_host_view(results.data(), {2, 1}, 0, {2});

  const ap::complex<float> pairs[] = {{0.5, 0}, {2, 0}, {1, 0}, {0.25, 0}};
  ap::remap(where, input, output, ap::make_host_view(pairs, {2, 1}, 0, {2}));
  CHECK(results == std::vector<float>{5, 20, 110, 102.5});

  // The first frame's results would replace the second's coordinates.
  std::vector<float> memory{1.5, 0, 2, 0.5, 0, 0};
  const float zeros[4]{};
  ap::remap(where, input, ap::make_host_view(memory.data() + 2, {2, 1}, 0, {2}),
            ap::make_host_view(memory.data(), {2, 1}, 0, {2}), ap::make_host_view(zeros, {2, 1}, 0, {2}));
  CHECK(memory == std::vector<float>{1.5, 0, 15, 0, 120, 105});
  testing::check_throws("map_y has 1 frames, but must have 2",
                        [&] { ap::remap(where, input, output, output, output.frame(0)); });
}
