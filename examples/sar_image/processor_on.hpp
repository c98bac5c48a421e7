// The library's calls, written once for both executors.
#pragma once

#include <chrono>

#include "examples/sar_image/processor.hpp"

namespace sar_image {

template <ap::real T, ap::executor Executor>
class processor_on final : public processor<T> {
 public:
  [[nodiscard]] ap::host_image<ap::complex<T>> simulate(std::span<const ap::sar::pulse> pulses,
                                                        ap::index_t samples_per_pulse,
                                                        std::span<const ap::sar::point_target> targets,
                                                        ap::sar::phase_sign sign) const override {
    auto samples = ap::make_image<ap::complex<T>>(where_, {samples_per_pulse, std::ssize(pulses)});
    ap::sar::simulate(where_, pulses, targets, samples, sign);
    return ap::copy_to_host(where_, samples);
  }

  [[nodiscard]] product<T> form(const ap::sar::phase_history<T>& history, const grid& pixels,
                                const ap::sar::compression_options& options,
                                const ap::sar::streaming_options& streaming) const override {
    product<T> made;
    auto image = ap::make_image<ap::complex<T>>(where_, pixels.size);
    pixels.visit([&](const auto& chosen) {
      auto former = ap::sar::make_image_former<T>(where_, chosen, options, streaming);
      const auto start = std::chrono::steady_clock::now();
      former.add(history.block());
      made.report = former.finish(image);
      made.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    });

    auto picture = ap::make_image<std::uint8_t>(where_, pixels.size);
    ap::sar::to_decibels(where_, image, picture);
    made.picture = ap::copy_to_host(where_, picture);
    made.image = ap::copy_to_host(where_, image);
    return made;
  }

 private:
  Executor where_;
};

}  // namespace sar_image
