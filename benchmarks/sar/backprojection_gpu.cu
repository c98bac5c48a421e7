// Backprojection on the GPU: the default tuning, and beside it the textbook launch for each pulse.
#include "aperture/core.cuh"
#include "aperture/sar/backprojection.hpp"
#include "benchmarks/sar/scenes.hpp"
#include "benchmarks/support/gpu_timer.cuh"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {
namespace {

template <class T>
ap::device_image<ap::complex<T>> upload_profiles(const scene& workload) {
  const auto& single = profiles_of(workload);
  ap::host_image<ap::complex<T>> widened(single.size());
  std::transform(single.data(), single.data() + single.size().area(), widened.data(), ap::complex_cast<T, float>);
  return ap::make_copy(ap::gpu{timed_stream()}, widened);
}

template <class T, class Executor>
void measure(benchmark::State& state, const scene& workload) {
  const Executor where{timed_stream()};
  const auto bins = upload_profiles<T>(workload);
  const auto geometry = workload.geometry();
  ap::sar::range_profiles<T, ap::device_memory> profiles{bins.view(), geometry};
  if (workload.compensated) profiles.compensated_for = workload.interpolation;

  const auto heights = workload.relief == 0 ? ap::host_image<float>{} : workload.heights();
  auto plan = workload.relief == 0
                  ? ap::sar::make_backprojector<T>(where, workload.plane())
                  : ap::sar::make_backprojector<T>(where, ap::sar::terrain{workload.plane(), heights.view()});
  auto image = ap::make_image<ap::complex<T>>(where, plan.size());
  const auto project = [&] { return plan.project(profiles, image, {.interpolation = workload.interpolation}); };

  ap::fill(where, image, {std::numeric_limits<T>::quiet_NaN(), 0});
  state.SetLabel(std::string(name_of(project().model)));
  require_error_under(state, error_of<T>(workload, ap::copy_to_host(where, image).view()), sizeof(T) == 4 ? -75 : -130);
  state.counters["items_per_second"] = workload.backprojections() / time_on_gpu(state, project);
}

template <class T, class Executor = ap::gpu>
void add_row(const std::string& name, const scene& workload) {
  add(name, processor::gpu, benchmark::kMillisecond,
      [workload](benchmark::State& state) { measure<T, Executor>(state, workload); });
}

template <class T>
void add_headline(const std::string& name, const scene& workload) {
  add_row<T>("headline/backproject_" + name, workload);
  add_row<T, ap::tuned_gpu<ap::tuning<ap::tune::launch_per_pulse>>>("textbook/backproject_" + name, workload);
}

}  // namespace

void add_backprojection_on_gpu() {
  constexpr auto cubic = ap::interpolation::cubic;
  add_headline<float>("air", {});
  add_headline<float>("terrain", {.relief = 10});
  add_headline<float>("near", {.range = 400});
  add_headline<float>("cubic", {.interpolation = cubic});
  add_headline<double>("double", {});
  add_row<float>("more/backproject_cubic_compensated", {.interpolation = cubic, .compensated = true});
  add_row<float>("more/backproject_small", {.side = 256});
  add_headline<float>("orbit", {.range = 6e5, .side = 8192, .bins = 32768});
}

}  // namespace benchmarks
