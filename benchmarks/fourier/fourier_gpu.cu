// Shifts and phase contrast on the GPU, beside a copy, cuFFT's transforms alone, and the transfers alone.
#include "aperture/optics.cuh"
#include "benchmarks/fourier/workloads.hpp"
#include "benchmarks/support/gpu_timer.cuh"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {
namespace {

using number = ap::complex<float>;

constexpr ap::extent camera{1280, 960};

double replayed(benchmark::State& state, const std::function<void()>& call) {
  return time_as_graph(state, 4, [&](int /*number*/) { call(); });
}

void add_row(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  add(name, processor::gpu, benchmark::kMicrosecond, body);
}

void add_shifts(const ap::gpu& where) {
  add_row("headline/fftshift_even", [=](auto& state) { measure_shift(state, where, replayed, {8192, 8192}, true); });
  add_row("headline/fftshift_odd", [=](auto& state) { measure_shift(state, where, replayed, {8191, 8191}, false); });
  add_row("more/fftshift_even_out_of_place",
          [=](auto& state) { measure_shift(state, where, replayed, {8192, 8192}, false); });
  add_row("more/fftshift_odd_in_place",
          [=](auto& state) { measure_shift(state, where, replayed, {8191, 8191}, true); });
  add_row("ceiling/fftshift", [=](auto& state) {
    ap::device_image<number> frames(where, {8192, 8192}, 2);
    ap::copy(where, numbered_pixels(frames.size()), frames.view().frame(0));
    // In a graph a copy this large is slower, so it is launched directly.
    time_on_gpu(state, [&] { ap::copy(where, frames.view().frame(0), frames.view().frame(1)); });
  });
}

template <class Executor>
void add_microscope(const std::string& name, const Executor& where, ap::extent size, ap::index_t frames) {
  add_row(name, [=](auto& state) { measure_microscope(state, where, replayed, size, frames, plain_microscope); });
}

void add_stack(const ap::gpu& where, const std::string& group, const std::string& name, ap::extent size,
               ap::index_t frames) {
  add_microscope(group + "/" + name, where, size, frames);
  add_microscope("cufft/" + name, where.with(ap::tuning<ap::tune::library_fft>{}), size, frames);
  add_row("cufft_alone/" + name, [=](auto& state) {
    auto plan = ap::make_fft_plan<float>(where, size, {.frames = frames, .scale_inverse = false});
    ap::device_image<number> values(where, size, frames);
    ap::fill(where, values, {0, 0});
    replayed(state, [&] {
      plan.forward(values);
      plan.inverse(values);
    });
  });
}

/// The wall time of a frame, from pinned host memory to pinned host memory, in a stream of many. `check` sees the last.
template <class Work, class Check>
void measure_stream(benchmark::State& state, const ap::gpu& where, const Work& work, const Check& check) {
  constexpr int buffers = 8;
  constexpr int frames = 64;
  ap::pinned_image<float> phases(camera, buffers);
  ap::pinned_image<float> pictures(camera, buffers);
  ap::copy(ap::cpu{}, random_phases(camera, buffers), phases);
  ap::frame_pipeline<float, float> pipeline(where, camera, camera);
  const auto stream = [&] {
    for (int frame = 0; frame < frames; ++frame)
      pipeline.submit(phases.view().frame(frame % buffers), pictures.view().frame(frame % buffers), work);
    pipeline.wait();
  };
  stream();
  check(pictures.view(), phases.view());
  state.counters["frames_per_second"] = 1 / time_on_cpu(state, stream, frames);
}

template <class Options>
void add_viewer(const ap::gpu& where, const std::string& name, const Options& options) {
  add_row("more/viewer_" + name + "_on_device",
          [=](auto& state) { measure_microscope(state, where, replayed, camera, 1, options); });
  add_row("more/viewer_" + name, [=](benchmark::State& state) {
    auto microscope = ap::optics::make_microscope<float>(where, camera, options);
    measure_stream(
        state, where, [&](auto in, auto out) { microscope.observe(in, out); },
        [&](auto pictures, auto phases) { require_error_under(state, error_of(pictures, phases, options), -115); });
  });
}

}  // namespace

void add_fourier_on_gpu() {
  const ap::gpu where{timed_stream()};
  add_shifts(where);
  add_stack(where, "headline", "phase_contrast", {2048, 2048}, 16);
  add_stack(where, "more", "phase_contrast_512", {512, 512}, 256);
  add_stack(where, "more", "phase_contrast_1920", {1920, 1440}, 24);
  add_stack(where, "more", "phase_contrast_4096", {4096, 4096}, 4);

  ap::optics::microscope_options optics{.pixel_size = 0.25, .wavelength = 0.55, .numerical_aperture = 0.8};
  add_viewer(where, "classic", ap::optics::classic_options{});
  add_viewer(where, "ring", optics);
  optics.light = ap::optics::illumination::axial;
  add_viewer(where, "axial", optics);
  add_row("ceiling/viewer_transfers", [=](auto& state) {
    const auto nothing = [](auto /*first*/, auto /*second*/) {};
    measure_stream(state, where, nothing, nothing);
  });
}

}  // namespace benchmarks
