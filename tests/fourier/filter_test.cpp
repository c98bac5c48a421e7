#include "aperture/fourier/fftw.hpp"
#include "tests/fourier/trials.hpp"
#include "tests/reference/filters.hpp"

namespace testing {
namespace {

void check_sums(const fourier_rig& rig) {
  const bool on_gpu = &rig != &cpu_fourier_rig(rig.is_double());
  const auto filter = [&](const auto&... arguments) { return rig.filter(arguments...); };
  const double limit = rig.limit(1e-6, 5e-15);
  check_filters({{7, 9}, {1, 1}, {1, 5}, {31, 16}, {16, 176}, {60, 45}}, limit, false, filter);
  check_filters(fused_canvases, limit, on_gpu, filter);
}
FOURIER_ON_EACH_EXECUTOR("a frequency filter equals the direct sums", check_sums)

/// Direct sums are too slow for these, so the CPU's transforms in `double` stand in.
TEST_CASE("long lines are filtered as FFTW filters them [gpu]") {
  ON_GPU(for (const ap::extent canvas : {ap::extent{4096, 32},
                                         {32, 4096},
                                         {8192, 16},
                                         {16, 8192},
                                         {3360, 48},
                                         {48, 3888},
                                         {2048, 1440},
                                         {16384, 16}}) {
    const field input = random_field({canvas.width - 5, canvas.height - 3});
    const field gains = random_field(canvas, 1, 2);
    const field want = cpu_fourier_rig(true).filter(input, gains, {}, layout::dense).values;
    CAPTURE(canvas);
    CHECK(relative_error(gpu_fourier_rig(false).filter(input, gains, {}, layout::gaps).values, want) < 1e-6);
    CHECK(relative_error(gpu_fourier_rig(true).filter(input, gains, {}, layout::gaps).values, want) < 5e-15);
  })
}

reference::picture real_parts(const field& values) {
  reference::picture result{values.size};
  std::ranges::transform(values.values, result.values.begin(), [](auto z) { return z.real(); });
  return result;
}

void check_convolution(const fourier_rig& rig) {
  for (int trial = 0; trial < 10; ++trial) {
    const field input = random_field(trial < 5 ? ap::extent{45, 34} : ap::extent{9, 4});
    const field taps = random_field({20 + trial % 2, 31 - trial % 2}, 1, 2);
    const auto border = static_cast<ap::border_mode>(trial % 5);
    const auto want = reference::correlate(real_parts(input), real_parts(taps), {border, 0.5});
    CHECK(largest_difference(real_parts(rig.convolve(input, taps, {border, 0.5})), want) < rig.limit(3e-5, 1e-13));
  }
  check_throws("the tap at (0, 0) is not finite",
               [&] { static_cast<void>(rig.convolve(field{{4, 4}}, {{1, 1}, 1, {INFINITY}}, {})); });
}
FOURIER_ON_EACH_EXECUTOR("a convolution filter equals the direct convolution, with each border", check_convolution)

TEST_CASE("a frequency filter takes functions, and integer pixels") {
  std::vector<std::uint8_t> levels{10, 20, 30, 200, 50};
  const auto row = ap::make_host_view(levels.data(), {5, 1});
  auto filter = ap::make_frequency_filter<float>(ap::cpu{}, row.size());
  check_throws("set_transfer has not been called", [&] { filter.apply(row, row); });

  // A delay of one pixel, and twice the gain.
  filter.set_transfer([](ap::frequency at) {
    const auto gain = std::polar(2., -2 * std::numbers::pi * at.x);
    return ap::complex<double>{gain.real(), gain.imag()};
  });
  filter.apply(row, row);
  CHECK(levels == std::vector<std::uint8_t>{100, 20, 40, 60, 255});
  filter.apply(
      row, row, [](std::uint8_t level) { return ap::complex<float>{0, static_cast<float>(level)}; },
      [](ap::complex<float> value) { return ap::saturate_cast<std::uint8_t>(value.im / 10); });
  CHECK(levels == std::vector<std::uint8_t>{51, 20, 4, 8, 12});

  check_throws("the input is 4 x 1, but the plan is for 5 x 1", [&] { filter.apply(row.crop({0, 0, 4, 1}), row); });
  check_throws("keeps_spectrum", [&] { filter.analyze(row); });
  check_throws("must follow analyze", [&] { filter.synthesize(row); });
  check_throws("the canvas of 4 x 4 is smaller",
               [] { ap::make_frequency_filter<float>(ap::cpu{}, {5, 1}, {.canvas = ap::extent{4, 4}}); });
}

}  // namespace
}  // namespace testing
