// Interpolation in the study: a linear doubling.
#include "aperture/image/resize.hpp"
#include "benchmarks/study/image_subject.cuh"
#include "benchmarks/study/workloads.hpp"

namespace benchmarks::study {

struct resize_call {
  template <class Executor, class In, class Out>
  void operator()(const Executor& where, const In& input, const Out& output) const {
    if constexpr (ap::detail::tap_memory_of<Executor> == ap::detail::tap_memory::constant) {
      using channel = ap::channel_of<typename Out::value_type>;
      using rule = ap::detail::pair_rule<ap::detail::linear_arithmetic<channel, channel>>;
      if ((output.width() + output.height()) * rule::record_bytes() > std::ssize(ap::detail::constant_records{}.bytes))
        throw not_applicable("the table of taps is too large for constant memory, and would go to global memory");
    }
    ap::resize(where, input, output);
  }
};

namespace {

constexpr int type = APERTURE_STUDY_TYPE;
using pixel = std::tuple_element_t<type, std::tuple<std::uint8_t, ap::rgb8, float, double>>;
constexpr std::array names{"resize/u8", "resize/rgb8", "resize/f32", "resize/f64"};

const bool enrolled = enrol_images<resize_call, pixel, variants::resizes, type == 0, APERTURE_STUDY_DEPTH>(
    names[type], [](int size) { return resize_work(reference::format_of<pixel>(), size); });

}  // namespace
}  // namespace benchmarks::study
