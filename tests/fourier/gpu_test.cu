// What only the GPU has: tunings, graphs and pipelines.
#include "aperture/optics.cuh"
#include "tests/fourier/placed.hpp"
#include "tests/fourier/shift_checks.hpp"
#include "tests/fourier/trials.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/stream.cuh"
#include "tests/support/variants.cuh"

namespace testing {
namespace {

namespace tune = ap::tune;
using number = ap::complex<float>;

TEST_CASE("shifts roll each chosen axis, in place and out of place [gpu]") {
  if (gpu_or_skip()) check_shifts_of_each_type(own_stream(), 150);
}

TEST_CASE("every tuning of a shift gives the same elements [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu where = own_stream();
  check_shifts<double>(where.with(ap::tuning<tune::block<32, 3>, tune::pixels_per_thread<3>>{}), 60);
  variants::for_each(variants::shifts::ladder{}, [&]<class Tuning>(Tuning rung) {
    if constexpr (!variants::reads_texture<Tuning>) check_shifts<double, false>(where.with(rung), 60);
  });

  placed<number, ap::gpu> input(where, random_field({301, 70}));
  placed<number, ap::gpu> output(where, {301, 70}, 1, layout::gaps);
  ap::texture<number> texture(where, {301, 70});
  ap::copy(where, input.view(), texture);
  ap::ifftshift(where.with(ap::tuning<tune::texture_pixels>{}), texture, output.view());
  ap::ifftshift(where, input.view());
  CHECK(largest_difference(output.fetch(), input.fetch()) == 0);
}

TEST_CASE("a frequency filter runs through cuFFT when told to [gpu]") {
  if (!gpu_or_skip()) return;
  const auto where = own_stream().with(ap::tuning<tune::library_fft>{});
  check_filters({{64, 80}, {32, 48}}, 1e-6, false,
                [&](const auto&... arguments) { return filter_on<float>(where, arguments...); });
}

struct as_imaginary {
  __device__ number operator()(std::uint8_t level) const { return {0, static_cast<float>(level)}; }
};
struct doubling {
  __device__ double operator()(ap::frequency /*at*/) const { return 2; }
};
struct imaginary_part {
  __device__ std::uint8_t operator()(const number& value) const { return ap::saturate_cast<std::uint8_t>(value.im); }
};

TEST_CASE("a frequency filter takes a user's device functions [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu where = own_stream();
  for (const ap::index_t side : {31, 32}) {
    ap::device_image<std::uint8_t> levels(where, {side, side});
    ap::fill(where, levels, 20);
    ap::fill(where, levels.crop({3, 4, 1, 1}), 90);
    auto filter = ap::make_frequency_filter<float>(where, levels.size());
    filter.set_transfer(doubling{});
    filter.apply(levels, levels, as_imaginary{}, imaginary_part{});
    const auto got = ap::copy_to_host(where, levels);
    CHECK(got(3, 4) == 180);
    CHECK(std::count(got.data(), got.data() + side * side, 40) == side * side - 1);
  }
}

TEST_CASE("a microscope, a plan and a shift run from a CUDA graph [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu where = own_stream();
  for (const ap::index_t margin : {7, 8}) {  // through cuFFT, and fused
    auto microscope = ap::optics::make_microscope<float>(
        where, {48, 32}, {.pixel_size = 0.2, .wavelength = 0.5, .numerical_aperture = 0.9, .margin = margin});
    auto plan = ap::make_real_fft_plan<float>(where, {48, 32});
    placed<float, ap::gpu> phase(where, random_field({48, 32}));
    placed<float, ap::gpu> picture(where, {48, 32}, 1, layout::gaps);
    placed<number, ap::gpu> direct(where, plan.spectrum_size(), 1);
    placed<number, ap::gpu> replayed(where, plan.spectrum_size(), 1);
    const auto enqueue = [&](ap::device_view<number> spectrum) {
      microscope.observe(phase.view(), picture.view());
      plan.forward(picture.view(), spectrum);
      ap::fftshift(where, spectrum);
    };
    run_as_graph([&] { enqueue(replayed.view()); });
    enqueue(direct.view());
    CHECK(largest_difference(replayed.fetch(), direct.fetch()) == 0);
  }
}

TEST_CASE("a plan may be destroyed while its work is queued [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu where = own_stream();
  const ap::extent size{48, 32};
  ap::device_image<number> wider(where, {size.width + 1, size.height});
  const auto values = wider.crop({0, 0, size.width, size.height});  // The gaps make the plan take scratch.
  for (int round = 0; round < 20; ++round) {
    ap::fill(where, values, {1, 0});
    {
      auto plan = ap::make_fft_plan<float>(where, size);
      keep_busy(where.stream, 10'000'000);
      plan.forward(values);
    }
    CHECK(cudaStreamQuery(where.stream) == cudaSuccess);
    CHECK(ap::copy_to_host(where, values)(0, 0).re == doctest::Approx(48 * 32));
  }
}

TEST_CASE("a pipeline gives each frame its own result [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu where = own_stream();
  const ap::extent size{512, 256};
  constexpr int frames = 20;
  ap::pinned_image<float> inputs(size, frames);
  ap::pinned_image<float> outputs(size, frames);
  ap::fill(ap::cpu{}, outputs, -1);
  for (int frame = 0; frame < frames; ++frame)
    ap::fill(ap::cpu{}, inputs.view().frame(frame), static_cast<float>(frame));

  ap::frame_pipeline<float, float> pipeline(where, size, size);
  const auto shift = [&](auto in, auto out) { ap::fftshift(where, in, out); };
  for (int frame = 0; frame < frames; ++frame)
    CHECK(pipeline.submit(inputs.view().frame(frame), outputs.view().frame(frame), shift) == frame);
  for (int frame = 0; frame < frames; ++frame) {
    pipeline.wait(frame);
    const float* pixels = outputs.view().row(0, frame);
    CHECK(std::count(pixels, pixels + size.area(), frame) == size.area());
  }
  check_throws("frame 20 has not been submitted", [&] { pipeline.wait(frames); });
  check_throws("has 20 frames, but must have 1", [&] { pipeline.submit(inputs, outputs, shift); });
}

TEST_CASE("1,000 plans leave the device's memory level, and one that does not fit does no harm [gpu, alone]") {
  if (!gpu_or_skip()) return;
  const auto free_after = [](int plans) {
    for (int i = 0; i < plans; ++i)
      CHECK(ap::make_frequency_filter<float>(own_stream(), {i % 2 == 0 ? 256 : 250, 256}).bytes() > 1e6);
    return free_bytes();
  };
  check_throws<ap::memory_error>(
      "out of memory", [] { ap::make_frequency_filter<float>(own_stream(), {8192, 8192}, {.frames = 60000}); });
  const ap::index_t before = free_after(4);
  const int allocations = live_allocations();
  const ap::index_t lost = before - free_after(1000);
  CHECK(live_allocations() == allocations);
  if (sanitizer() != "initcheck") CHECK(lost < 10'000'000);  // It keeps memory of its own for each freed allocation.
}

}  // namespace
}  // namespace testing
