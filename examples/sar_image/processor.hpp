// The part of sar_image that runs on the chosen device. Each device's is compiled in a unit of its own.
#pragma once

#include <memory>

#include "aperture/sar/autofocus.hpp"
#include "aperture/sar/image_former.hpp"
#include "examples/sar_image/strip.hpp"

namespace sar_image {

/// An `image_former`, with its executor's type erased.
template <ap::real T>
struct processor {
  virtual ~processor() = default;
  virtual bool add(const ap::sar::pulse_block<T, ap::host_memory>& block) = 0;
  virtual ap::sar::formation_report finish(ap::host_view<ap::complex<T>> image) = 0;
  [[nodiscard]] virtual ap::index_t bytes() const = 0;
};

template <ap::real T, class Space>
struct work_in {
  static std::unique_ptr<processor<T>> make_processor(const strip& part, const ap::sar::compression_options& options,
                                                      const ap::sar::streaming_options& streaming);
  static ap::sar::autofocus_result autofocus(const strip& part, const ap::sar::pulse_reader<T>& read,
                                             const ap::sar::compression_options& compression,
                                             const ap::sar::autofocus_options& options);
};

template <ap::real T>
using cpu_work = work_in<T, ap::host_memory>;

/// Defined only in a build with CUDA.
template <ap::real T>
using gpu_work = work_in<T, ap::device_memory>;

}  // namespace sar_image
