// The part of sar_image that runs on the chosen device. Each device's is compiled in a unit of its own.
#pragma once

#include <cstdint>
#include <memory>

#include "aperture/sar/display.hpp"
#include "aperture/sar/image_former.hpp"
#include "aperture/sar/simulation.hpp"
#include "examples/sar_image/grid.hpp"

namespace sar_image {

template <ap::real T>
struct product {
  ap::host_image<ap::complex<T>> image;
  ap::host_image<std::uint8_t> picture;
  ap::sar::formation_report report;
  double seconds = 0;  // from the first pulse in to the image out
};

template <ap::real T>
struct processor {
  virtual ~processor() = default;

  [[nodiscard]] virtual ap::host_image<ap::complex<T>> simulate(std::span<const ap::sar::pulse> pulses,
                                                                ap::index_t samples_per_pulse,
                                                                std::span<const ap::sar::point_target> targets,
                                                                ap::sar::phase_sign sign) const = 0;

  [[nodiscard]] virtual product<T> form(const ap::sar::phase_history<T>& history, const grid& pixels,
                                        const ap::sar::compression_options& options,
                                        const ap::sar::streaming_options& streaming) const = 0;
};

template <ap::real T>
std::unique_ptr<processor<T>> make_cpu_processor();

/// Defined only in a build with CUDA.
template <ap::real T>
std::unique_ptr<processor<T>> make_gpu_processor();

}  // namespace sar_image
