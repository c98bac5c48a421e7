// The library's calls, written once for both executors.
#pragma once

#include "examples/sar_image/processor.hpp"

namespace sar_image {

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
  void finish(ap::host_view<ap::complex<T>> image) override { former_.finish(image); }
  [[nodiscard]] ap::index_t bytes() const override { return former_.bytes(); }

 private:
  ap::sar::image_former<T, Executor> former_;
};

}  // namespace sar_image
