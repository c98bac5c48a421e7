// Plans on a GPU that is full, and plans by the thousand.
#include "tests/sar/scenes.hpp"
#include "tests/support/stream.cuh"

namespace testing {
namespace {

constexpr ap::index_t mebibyte = 1 << 20;

ap::index_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
  return static_cast<ap::index_t>(free);
}

TEST_CASE("with the device nearly full, a call throws, leaks nothing, and works once there is room [gpu, alone]") {
  if (!gpu_or_skip()) return;
  const history data{noise({512, 600}), sar::make_pulses({.pulses = 600, .samples_per_pulse = 512})};
  const auto form = [&] {
    return gpu_float_rig()
        .form(data, sar::ground_plane({2000, 2000}, 0.04), options_for(data),
              {.method = sar::projection_method::factorized, .factorization = {.even_if_slower = true}})
        .image;
  };
  const complex_image want = form();
  const ap::index_t before = free_bytes();

  // Each amount fails at a later allocation than the one before.
  int failures = 0;
  for (ap::index_t spare = 8 * mebibyte; spare <= 280 * mebibyte; spare += 8 * mebibyte) {
    const ap::device_image<std::byte> ballast(own_stream(), {before - spare, 1});
    try {
      const complex_image got = form();
      CHECK(same_bits(got, want));
    } catch (const ap::memory_error& failure) {
      CHECK(std::string_view(failure.what()).starts_with("out of"));
      ++failures;
    }
  }
  CHECK(failures >= 8);
  CHECK(free_bytes() >= before);
  CHECK(same_bits(form(), want));
}

TEST_CASE("a thousand plans leave the device's memory as it was [gpu, alone]") {
  if (!gpu_or_skip()) return;
  make_and_destroy_plans(gpu_float_rig(), 1);
  const ap::index_t before = free_bytes();
  make_and_destroy_plans(gpu_float_rig(), 1000);
  CHECK(free_bytes() >= before);
}

}  // namespace
}  // namespace testing
