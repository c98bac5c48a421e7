// The foot of each ladder on images: the textbook's loop on one core.
#include "benchmarks/study/textbook.hpp"
#include "benchmarks/study/workloads.hpp"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {
namespace {

template <class Textbook>
void add_loop(const std::string& subject, const workload& work) {
  add_cpu_row(subject + "/cpu_loop/usual", work, [](const frame& input, const frame& output) {
    using pixels = decltype(Textbook::output);
    const Textbook pixel{{static_cast<pixels>(input.pixels), static_cast<pixels>(output.pixels),
                          static_cast<int>(output.size.width), static_cast<int>(output.size.height)}};
    for (int y = 0; y < pixel.height; ++y) {
      for (int x = 0; x < pixel.width; ++x) pixel(x, y);
    }
  });
}

}  // namespace

void add_study_on_cpu() {
  using reference::storage;
  add_loop<study::textbook_sobel>("sobel/u8", study::stencil_work("sobel_u8", 1));
  add_loop<study::textbook_resize>("resize/u8", study::resize_work({storage::u8}, 1));
  add_loop<study::textbook_shift>("fftshift/c64", study::shift_work({storage::f32, 2}, 1));
}

}  // namespace benchmarks
