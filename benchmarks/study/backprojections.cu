// Backprojection in the study, in each precision.
#include "aperture/core.cuh"
#include "benchmarks/study/study.cuh"

namespace benchmarks::study {

/// As `run_variant`.
template <class T, class Tuning>
projection plan_variant(const scene& workload) {
  using plan = ap::sar::backprojector<T, ap::tuned_gpu<Tuning>>;
  return [workload, geometry = workload.geometry(),
          own = std::make_shared<plan>(ap::tuned_gpu<Tuning>{timed_stream()}, workload.plane())](const void* bins,
                                                                                                 void* image) {
    const ap::device_view<const ap::complex<T>> profiles{static_cast<const ap::complex<T>*>(bins),
                                                         {workload.bins, workload.pulses}};
    return own->project({profiles, geometry},
                        ap::device_view<ap::complex<T>>{static_cast<ap::complex<T>*>(image), own->size()},
                        {.interpolation = workload.interpolation});
  };
}

namespace {

constexpr bool single = APERTURE_STUDY_TYPE == 0;
using precision = std::conditional_t<single, float, double>;
using family = variants::backprojections;

const bool enrolled = [] {
  sar_subject subject{single ? "backproject/f32" : "backproject/f64", !single};
  variants::for_each(chosen<depth{APERTURE_STUDY_DEPTH}, single, family::ladder, family::sweep<single>>{},
                     [&]<class Tuning>(Tuning one) {
                       subject.variants.push_back({variants::spell(one), plan_variant<precision, Tuning>});
                     });
  return enrol(subject);
}();

}  // namespace
}  // namespace benchmarks::study
