// Backprojection on the CPU, beside the loop that anyone would write first.
#include <complex>

#include "aperture/sar.hpp"
#include "benchmarks/sar/growth.hpp"
#include "benchmarks/sar/scenes.hpp"
#include "benchmarks/support/rows.hpp"
#include "benchmarks/support/suite.hpp"

namespace benchmarks {
namespace {

constexpr scene workload{.side = 512, .pulses = 256};

/// `double` throughout, with the rows shared among the threads.
void plain_loop(int threads, ap::host_view<const ap::complex<float>> bins,
                const std::vector<ap::sar::profile_geometry>& geometry, ap::host_view<ap::complex<double>> image) {
  const ap::sar::plane grid = workload.plane();
  ap::detail::parallel_for(threads, image.height(), [&](ap::index_t row, int /*worker*/) {
    std::fill_n(image.row(row), image.width(), ap::complex<double>{});
    for (ap::index_t pulse = 0; pulse < bins.height(); ++pulse) {
      const ap::sar::profile_geometry& profile = geometry[static_cast<std::size_t>(pulse)];
      const double radians_per_metre = 4 * std::numbers::pi * profile.carrier / ap::sar::speed_of_light;
      for (ap::index_t column = 0; column < image.width(); ++column) {
        const ap::vec3 path = grid.position(column, row) - profile.position;
        const double range = std::sqrt(dot(path, path)) - profile.reference_range;
        const double place = (range - profile.start_range) / profile.bin_spacing;
        if (place < 0 || place >= static_cast<double>(bins.width() - 1)) continue;
        const auto bin = static_cast<ap::index_t>(place);
        const auto below = ap::complex_cast<double>(bins(bin, pulse));
        const auto above = ap::complex_cast<double>(bins(bin + 1, pulse));
        const auto value = below + (above - below) * (place - static_cast<double>(bin));
        const double phase = radians_per_metre * range;
        image(column, row) = image(column, row) + value * ap::complex<double>{std::cos(phase), std::sin(phase)};
      }
    }
  });
}

template <class T>
void check_and_time(benchmark::State& state, const std::function<void(ap::host_view<ap::complex<T>>)>& project) {
  ap::host_image<ap::complex<T>> image(workload.plane().size);
  ap::fill(ap::cpu{}, image, {std::numeric_limits<T>::quiet_NaN(), 0});
  project(image.view());
  require_error_under(state, error_of<T>(workload, image.view()), -75);
  state.counters["items_per_second"] = workload.backprojections() / time_on_cpu(state, [&] { project(image.view()); });
}

void add_rows(const std::string& suffix, ap::cpu where) {
  add("headline/backproject_cpu" + suffix, processor::cpu, benchmark::kMillisecond, [where](benchmark::State& state) {
    const auto geometry = workload.geometry();
    const ap::sar::range_profiles profiles{profiles_of(workload).view(), geometry};
    auto plan = ap::sar::make_backprojector<float>(where, workload.plane());
    check_and_time<float>(
        state, [&](auto image) { plan.project(profiles, image, {.interpolation = workload.interpolation}); });
  });
  add("textbook/backproject_cpu" + suffix, processor::cpu, benchmark::kMillisecond, [where](benchmark::State& state) {
    const auto geometry = workload.geometry();
    const auto bins = profiles_of(workload).view();
    check_and_time<double>(state, [&](auto image) { plain_loop(where.thread_count(), bins, geometry, image); });
  });
}

}  // namespace

void add_backprojection_on_cpu() {
  add_rows("/threads:1", {.threads = 1});
  add_rows("/threads:2", {.threads = 2});
  if (const int all = ap::cpu{}.thread_count(); all > 2) add_rows("/threads:" + std::to_string(all), {});
  growth_rows<ap::cpu>::add_all({}, "_cpu", {{256, 256}, {512, 512}, {1024, 1024}, {2048, 2048}},
                                [](benchmark::State& state, const auto& work) { return time_on_cpu(state, work); });
}

}  // namespace benchmarks
