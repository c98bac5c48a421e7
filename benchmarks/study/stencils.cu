// Stencils in the study: Sobel on bytes, a Gaussian on RGB, 25 taps in each precision, and a wide Gaussian on bytes.
#include "aperture/image/derivatives.hpp"
#include "aperture/image/smoothing.hpp"
#include "benchmarks/image/filter_workloads.hpp"
#include "benchmarks/study/image_subject.cuh"
#include "benchmarks/study/workloads.hpp"

namespace benchmarks::study {

template <int Type>
struct stencil_call {
  template <class Executor, class In, class Out>
  void operator()(const Executor& where, const In& input, const Out& output) const {
    const ap::stencil_options options{ap::border_mode::replicate};
    if constexpr (Type == 0) {
      ap::apply(where, input, output, ap::stage::sobel_magnitude{}, options);
    } else if constexpr (Type == 1) {
      ap::apply(where, input, output, ap::stage::gaussian<5>{}, options);
    } else if constexpr (Type == 4) {
      ap::gaussian_blur(where, input, output, {.sigma = 5, .border = options.border});
    } else {
      static const auto weights = convolution_taps(5);
      ap::convolve(where, input, output, *reinterpret_cast<const float (*)[5][5]>(weights.data()), {options.border});
    }
  }
};

namespace {

constexpr int type = APERTURE_STUDY_TYPE;
using pixel = std::tuple_element_t<type, std::tuple<std::uint8_t, ap::rgb8, float, double, std::uint8_t>>;
constexpr std::array names{"sobel/u8", "gaussian5/rgb8", "convolve5/f32", "convolve5/f64", "sigma5/u8"};
using family = std::conditional_t<type == 4, variants::gaussians, variants::stencils>;

const bool enrolled = enrol_images < stencil_call<type>, pixel, family, type == 0 || type == 4,
           APERTURE_STUDY_DEPTH > (names[type], [](int size) {
             std::string name = names[type];
             std::ranges::replace(name, '/', '_');
             return stencil_work(name, size);
           });

}  // namespace
}  // namespace benchmarks::study
