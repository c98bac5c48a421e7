// The Fourier rows that both processors run, and their checks.
#pragma once

#include "aperture/core.hpp"
#include "aperture/fourier/shift.hpp"
#include "aperture/optics/microscope.hpp"
#include "benchmarks/support/suite.hpp"

namespace benchmarks {

namespace ap = aperture;

/// Axial light, on a periodic frame.
inline constexpr ap::optics::microscope_options plain_microscope{.pixel_size = 0.25,
                                                                 .wavelength = 0.55,
                                                                 .numerical_aperture = 0.8,
                                                                 .light = ap::optics::illumination::axial,
                                                                 .margin = 0};

/// Each pixel holds its own column and row.
ap::host_image<ap::complex<float>> numbered_pixels(ap::extent size);

/// Throws unless these are numbered pixels, shifted once.
void require_shifted(ap::host_view<const ap::complex<float>> image);

/// Radians from -2 to 2. No two frames are alike.
ap::host_image<float> random_phases(ap::extent size, ap::index_t frames);

/// The error of an intensity's last frame in dB, against the CPU in `double`. The tests check that against direct sums.
double error_of(ap::host_view<const float> intensity, ap::host_view<const float> phase,
                const ap::optics::microscope_options& options);
double error_of(ap::host_view<const float> intensity, ap::host_view<const float> phase,
                const ap::optics::classic_options& options);

/// `time(state, work)` is the processor's timer.
template <class Executor, class Timer>
void measure_shift(benchmark::State& state, const Executor& where, const Timer& time, ap::extent size, bool in_place) {
  auto input = ap::make_copy(where, numbered_pixels(size));
  auto output = ap::make_image<ap::complex<float>>(where, in_place ? ap::extent{} : size);
  const auto result = in_place ? input.view() : output.view();
  const auto shift = [&] { ap::fftshift(where, input, result); };
  shift();
  require_shifted(ap::copy_to_host(where, result).view());
  state.counters["bytes_per_second"] = 2 * static_cast<double>(input.bytes()) / time(state, shift);
}

template <class Executor, class Timer, class Options>
void measure_microscope(benchmark::State& state, const Executor& where, const Timer& time, ap::extent size,
                        ap::index_t frames, Options options) {
  options.frames = frames;
  auto microscope = ap::optics::make_microscope<float>(where, size, options);
  const auto phases = random_phases(size, frames);
  const auto input = ap::make_copy(where, phases);
  auto output = ap::make_image<float>(where, size, frames);
  const auto observe = [&] { microscope.observe(input, output); };
  observe();
  require_error_under(state, error_of(ap::copy_to_host(where, output).view(), phases.view(), options), -115);
  state.SetLabel(ap::detail::message("canvas ", microscope.canvas()));
  state.counters["frames_per_second"] = static_cast<double>(frames) / time(state, observe);
}

}  // namespace benchmarks
