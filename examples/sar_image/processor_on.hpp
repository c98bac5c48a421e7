// The library's calls, written once for both executors.
#pragma once

#include "examples/sar_image/processor.hpp"

namespace sar_image {

template <class Space>
struct executor_for;

template <ap::real T, ap::executor Executor>
class processor_on final : public processor<T> {
 public:
  processor_on(const strip& part, const ap::sar::compression_options& options,
               const ap::sar::streaming_options& streaming)
      : former_(part.visit_pixels([&](const auto& pixels) {
          const auto on = [&](const auto& chosen) {
            return ap::sar::make_image_former<T>(Executor{}, chosen, options, streaming);
          };
          return part.dwells.view().empty() ? on(pixels) : on(ap::sar::stripmap{pixels, part.dwells.view()});
        })) {}

  bool add(const ap::sar::pulse_block<T, ap::host_memory>& block) override { return former_.add(block); }
  ap::sar::formation_report finish(ap::host_view<ap::complex<T>> image) override { return former_.finish(image); }
  [[nodiscard]] ap::index_t bytes() const override { return former_.bytes(); }

 private:
  ap::sar::image_former<T, Executor> former_;
};

template <ap::real T, class Space>
std::unique_ptr<processor<T>> work_in<T, Space>::make_processor(const strip& part,
                                                                const ap::sar::compression_options& options,
                                                                const ap::sar::streaming_options& streaming) {
  return std::make_unique<processor_on<T, typename executor_for<Space>::type>>(part, options, streaming);
}

template <ap::real T, class Space>
ap::sar::autofocus_result work_in<T, Space>::autofocus(const strip& part, const ap::sar::pulse_reader<T>& read,
                                                       const ap::sar::compression_options& compression,
                                                       const ap::sar::autofocus_options& options) {
  return part.visit_pixels([&](const auto& pixels) {
    return ap::sar::autofocus<T>(typename executor_for<Space>::type{}, read, compression, pixels, options);
  });
}

}  // namespace sar_image
