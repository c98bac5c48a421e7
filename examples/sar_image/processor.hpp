// The part of sar_image that runs on the chosen device. Each device's is compiled in a unit of its own.
#pragma once

#include <memory>

#include "aperture/sar/image_former.hpp"
#include "examples/sar_image/strip.hpp"

namespace sar_image {

/// An `image_former`, with its executor's type erased.
template <ap::real T>
struct processor {
  virtual ~processor() = default;
  virtual bool add(const ap::sar::pulse_block<T, ap::host_memory>& block) = 0;
  virtual void finish(ap::host_view<ap::complex<T>> image) = 0;
  [[nodiscard]] virtual ap::index_t bytes() const = 0;
};

template <ap::real T>
using processor_maker = std::unique_ptr<processor<T>>(const strip&, const ap::sar::compression_options&,
                                                      const ap::sar::streaming_options&);

template <ap::real T>
std::unique_ptr<processor<T>> make_cpu_processor(const strip& part, const ap::sar::compression_options& options,
                                                 const ap::sar::streaming_options& streaming);

/// Defined only in a build with CUDA.
template <ap::real T>
std::unique_ptr<processor<T>> make_gpu_processor(const strip& part, const ap::sar::compression_options& options,
                                                 const ap::sar::streaming_options& streaming);

}  // namespace sar_image
