// The microscope and the propagator for images in host memory, on either processor.
#pragma once

#include <span>
#include <variant>

#include "aperture/optics/microscope.hpp"
#include "aperture/optics/propagation.hpp"
#include "examples/support/device.hpp"

namespace instruments {

namespace ap = aperture;

using microscope_setup = std::variant<ap::optics::microscope_options, ap::optics::classic_options>;

template <class T>
struct bench {
  /// In place: the phase becomes the intensity.
  void (*observe)(ap::host_view<T> frames, microscope_setup setup);
  void (*refocus)(ap::host_view<const ap::complex<T>> field, ap::host_view<ap::complex<T>> planes,
                  const ap::optics::propagation_options& options, std::span<const double> distances);
};

/// Each is defined for `float` and `double`.
template <class T>
bench<T> cpu_bench();
template <class T>
bench<T> gpu_bench();

template <class T>
bench<T> bench_on([[maybe_unused]] const support::device& device) {
#if APERTURE_HAS_CUDA
  if (device.is_gpu) return gpu_bench<T>();
#endif
  return cpu_bench<T>();
}

}  // namespace instruments
