// Backprojection on the GPU: the default tuning, and beside it the textbook launch for each pulse.
#include "aperture/image/statistics.cuh"
#include "aperture/sar.cuh"
#include "benchmarks/sar/chain.cuh"
#include "benchmarks/sar/growth.hpp"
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
ap::sar::backprojector<T, Executor> plan_for(const Executor& where, const scene& workload) {
  if (workload.relief != 0) return {where, ap::sar::terrain{workload.plane(), workload.heights().view()}};
  if (workload.dwell == 0) return {where, workload.plane()};
  ap::host_image<ap::sar::dwell> dwells(workload.plane().size);
  for (ap::index_t row = 0; row < workload.side; ++row)
    std::fill_n(&dwells(0, row), workload.side, workload.dwell_of(row));
  return {where, ap::sar::stripmap{workload.plane(), dwells.view()}};
}

template <class T, class Executor>
void measure(benchmark::State& state, const scene& workload) {
  const Executor where{timed_stream()};
  const auto bins = upload_profiles<T>(workload);
  const auto geometry = workload.geometry();
  ap::sar::range_profiles<T, ap::device_memory> profiles{bins.view(), geometry};
  if (workload.compensated) profiles.compensated_for = workload.interpolation;

  const auto receivers = workload.receivers();
  profiles.receivers = receivers;
  auto plan = plan_for<T>(where, workload);
  auto image = ap::make_image<ap::complex<T>>(where, plan.size());
  const auto project = [&] {
    return plan.project(profiles, image, {.interpolation = workload.interpolation, .dwell_window = {}});
  };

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
  add_row<float>("more/backproject_bistatic", {.bistatic = true});
  add_row<float>("more/backproject_strip_all", {.dwell = 4096});
  add_row<float>("more/backproject_strip_tenth", {.dwell = 410});
  add_row<float>("more/backproject_small", {.side = 256});
  add_headline<float>("orbit", {.range = 6e5, .side = 8192, .bins = 32768});
  add_chain_rows();
  growth_rows<ap::gpu>::add_all({timed_stream()}, "",
                                {{512, 723}, {1024, 1446}, {2048, 2892}, {4096, 5783}, {8192, 11566}},
                                [](benchmark::State& state, const auto& work) { return time_on_gpu(state, work); });
}

}  // namespace benchmarks
