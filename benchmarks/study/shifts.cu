// fftshift in the study. A complex number is two channels here, as the references have it.
#include "aperture/fourier/shift.hpp"
#include "benchmarks/study/image_subject.cuh"
#include "benchmarks/study/workloads.hpp"

namespace benchmarks::study {

struct shift_call {
  template <class Executor, class In, class Out>
  void operator()(const Executor& where, const In& input, const Out& output) const {
    ap::fftshift(where, input, output);
  }
};

namespace {

constexpr int type = APERTURE_STUDY_TYPE;
using element = std::tuple_element_t<type, std::tuple<ap::pixel<float, 2>, ap::pixel<double, 2>, std::uint8_t>>;
constexpr std::array names{"fftshift/c64", "fftshift/c128", "fftshift/u8"};

workload work(int size) { return shift_work(reference::format_of<element>(), size); }
const bool enrolled =
    enrol_images<shift_call, element, variants::shifts, type == 0, APERTURE_STUDY_DEPTH>(names[type], work);

}  // namespace
}  // namespace benchmarks::study
