// Plans on a GPU that is full, and plans by the thousand.
#include "tests/fourier/trials.hpp"
#include "tests/sar/scenes.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/stream.cuh"

namespace testing {
namespace {

constexpr ap::index_t mebibyte = 1 << 20;

formed factorize(const history& data, ap::index_t side) {
  return gpu_float_rig().form(
      data, sar::ground_plane({side, side}, 0.04), options_for(data),
      {.method = sar::projection_method::factorized, .factorization = {.even_if_slower = true}});
}

/// Fails the first allocation of `work`, then the second, and so on until it has none left to fail. It then says
/// whether its result is right.
void fail_each_allocation(const std::function<bool()>& work) {
  const int before = live_allocations();
  int failures = 0;
  for (bool done = false; !done;) {
    fail_allocation_after(failures);
    try {
      const bool right = work();  // outside CHECK, which would catch the exception
      CHECK(right);
      CHECK(allocations_before_failure() == 0);
      done = true;
    } catch (const ap::memory_error& failure) {
      CHECK(std::string_view(failure.what()).starts_with("out of memory"));
      ++failures;
    }
    fail_allocation_after(-1);
    REQUIRE(live_allocations() == before);
  }
  CHECK(failures >= 3);  // an input, an output and the plan's own
}

TEST_CASE("whichever allocation fails, a call throws and leaks nothing, and the next works [gpu]") {
  if (!gpu_or_skip()) return;
  const history data{noise({128, 96}), sar::make_pulses({.pulses = 96, .samples_per_pulse = 128})};
  const formed want = factorize(data, 256);
  REQUIRE(want.report.pulses_factorized == 96);
  fail_each_allocation([&] { return same_bits(factorize(data, 256).image, want.image); });

  const auto focus = [&] {
    return gpu_float_rig().focus(data, sar::ground_plane({64, 64}, 0.3), options_for(data), {});
  };
  const double sharpness = focus().sharpness_after;
  fail_each_allocation([&] { return focus().sharpness_after == sharpness; });

  const field input = random_field({40, 30});
  for (const ap::index_t width : {64, 50}) {  // the fused kernels, and cuFFT
    const field gains = random_field({width, 48});
    const auto filter = [&] { return gpu_fourier_rig(false).filter(input, gains, {}, layout::dense).values; };
    const field filtered = filter();
    fail_each_allocation([&] { return largest_difference(filter(), filtered) == 0; });
  }
}

TEST_CASE("with the device nearly full, a call throws, leaks nothing, and works once there is room [gpu, alone]") {
  if (!gpu_or_skip()) return;
  if (!sanitizer().empty()) return skip("the sanitizer needs the device's memory too");
  const history data{noise({512, 600}), sar::make_pulses({.pulses = 600, .samples_per_pulse = 512})};
  const auto form = [&] { return factorize(data, 2000).image; };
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
