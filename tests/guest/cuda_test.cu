// The library inside a program that has CUDA habits of its own.
#include <optional>

#include "aperture/fourier.cuh"
#include "aperture/image/statistics.cuh"
#include "tests/sar/scenes.hpp"
#include "tests/support/other_gpus.hpp"
#include "tests/support/stream.cuh"

namespace testing {
namespace {

using spectrum_image = ap::device_image<ap::complex<float>>;
using small_plan = ap::real_fft_plan<float, ap::gpu>;

void leave_an_error() {
  void* memory = nullptr;
  REQUIRE(cudaMalloc(&memory, std::size_t{1} << 46) == cudaErrorMemoryAllocation);
}

complex_image small_image(sar::projection_method method) {
  const history data{noise({128, 96}), sar::make_pulses({.pulses = 96, .samples_per_pulse = 128})};
  return gpu_float_rig()
      .form(data, sar::ground_plane({256, 256}, 0.04), options_for(data),
            {.method = method, .factorization = {.even_if_slower = true}})
      .image;
}

TEST_CASE("an earlier error of the caller's is not the library's [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu gpu = own_stream();
  const complex_image want = small_image(sar::projection_method::factorized);
  ap::device_image<float> image(gpu, {64, 64});

  leave_an_error();
  ap::fill(gpu, image, 1.5F);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);  // It is still there for the caller.
  leave_an_error();
  CHECK(ap::statistics(gpu, image)[0].maximum == 1.5);
  leave_an_error();
  CHECK(same_bits(small_image(sar::projection_method::factorized), want));
  leave_an_error();
  CHECK(!ap::why_no_gpu());
  cudaGetLastError();
}

TEST_CASE("small plans cost little memory, and a large one gives its scratch back [gpu, alone]") {
  if (!gpu_or_skip()) return;
  const ap::gpu gpu = own_stream();
  const auto use = [&](small_plan& plan) {
    spectrum_image spectrum(gpu, plan.spectrum_size());
    ap::device_image<float> image(gpu, plan.size());
    ap::fill(gpu, spectrum, {});
    plan.inverse(spectrum, image);
  };
  std::vector<small_plan> plans;
  use(plans.emplace_back(gpu, ap::extent{16, 16}));
  const ap::index_t with_one = free_bytes();
  while (plans.size() < 1200) use(plans.emplace_back(gpu, ap::extent{16, 16}));
  CHECK(with_one - free_bytes() < 1200 * 100'000);

  const ap::index_t before = free_bytes();
  use(plans.emplace_back(gpu, ap::extent{16384, 16384}));
  CHECK(before - free_bytes() >= 1 << 30);
  plans.pop_back();
  CHECK(before - free_bytes() < 64 << 20);
}

TEST_CASE("a device with no memory pools gives the same image [gpu]") {
  if (!gpu_or_skip()) return;
  for (const auto method : {sar::projection_method::direct, sar::projection_method::factorized}) {
    const complex_image want = small_image(method);
    pretend().no_memory_pools = true;
    CHECK_NOTHROW(CHECK(same_bits(small_image(method), want)));
    pretend().no_memory_pools = false;
  }
}

TEST_CASE("a plan or a texture waits for its own device before it goes [gpu]") {
  if (!gpu_or_skip()) return;
  const auto check_waits = [](auto owner) {
    pretend().second_device_is_current = true;
    pretend().waited_for.clear();
    owner.reset();
    CHECK(!pretend().waited_for.empty());
    CHECK(std::ranges::count(pretend().waited_for, 1) == 0);
    CHECK(std::exchange(pretend().second_device_is_current, false));
  };
  check_waits(std::make_optional<small_plan>(own_stream(), ap::extent{16, 16}));
  check_waits(std::make_optional<ap::texture<float>>(own_stream(), ap::extent{16, 16}));
}

TEST_CASE("a plan that is assigned to finishes its queued work first [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu gpu = own_stream();
  const ap::extent size{1009, 31};  // Prime lengths need tables that cuFFT's plan owns.
  spectrum_image image(gpu, size);
  ap::fill(gpu, image, {1, 0});
  auto plan = ap::make_fft_plan<float>(gpu, size);
  auto next = ap::make_fft_plan<float>(gpu, {8, 8});
  keep_busy(gpu.stream, 200'000'000);
  plan.forward(image);
  plan = std::move(next);
  CHECK(cudaStreamQuery(gpu.stream) == cudaSuccess);
  CHECK(ap::copy_to_host(gpu, image)(0, 0).re == doctest::Approx(1009 * 31));
}

}  // namespace
}  // namespace testing
