// Shifts and phase contrast on all the CPU's threads.
#include "aperture/fourier/fftw.hpp"
#include "benchmarks/fourier/workloads.hpp"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {

void add_fourier_on_cpu() {
  static constexpr auto time = [](benchmark::State& state, const auto& work) { return time_on_cpu(state, work); };
  const auto add_row = [](const std::string& name, const auto& body) {
    add(name, processor::cpu, benchmark::kMillisecond, body);
  };
  add_row("headline/fftshift_even_cpu", [](auto& state) { measure_shift(state, ap::cpu{}, time, {8192, 8192}, true); });
  add_row("headline/fftshift_odd_cpu", [](auto& state) { measure_shift(state, ap::cpu{}, time, {8191, 8191}, false); });
  add_row("headline/phase_contrast_cpu",
          [](auto& state) { measure_microscope(state, ap::cpu{}, time, {2048, 2048}, 16, plain_microscope); });
}

}  // namespace benchmarks
