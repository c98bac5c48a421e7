#include "benchmarks/sar/scenes.hpp"

#include <complex>
#include <random>

#include "tests/reference/sar.hpp"

namespace benchmarks {

const ap::host_image<ap::complex<float>>& profiles_of(const scene& workload) {
  static ap::host_image<ap::complex<float>> profiles;
  if (profiles.size() == ap::extent{workload.bins, workload.pulses}) return profiles;
  profiles = ap::host_image<ap::complex<float>>({workload.bins, workload.pulses});
  ap::detail::parallel_for(ap::cpu{}.thread_count(), workload.pulses, [&](ap::index_t pulse, int /*worker*/) {
    std::mt19937 random(static_cast<unsigned>(pulse));
    std::normal_distribution<float> normal;
    ap::complex<float> recent[4]{};
    for (ap::index_t bin = 0; bin < workload.bins; ++bin) {
      recent[bin % 4] = {normal(random), normal(random)};
      profiles(bin, pulse) = recent[0] + recent[1] + recent[2] + recent[3];
    }
  });
  return profiles;
}

template <class T>
double error_of(const scene& workload, ap::host_view<const ap::complex<T>> image) {
  std::mt19937_64 random(static_cast<std::uint64_t>(workload.side));
  std::uniform_int_distribution<ap::index_t> coordinate(0, workload.side - 1);
  std::vector<ap::vec3> pixels;
  std::vector<reference::value> found;
  while (pixels.size() < 4096) {
    const ap::index_t column = coordinate(random);
    const ap::index_t row = coordinate(random);
    pixels.push_back(workload.plane().position(column, row) + ap::vec3{0, 0, workload.height(column, row)});
    found.emplace_back(image(column, row).re, image(column, row).im);
  }
  const auto geometry = workload.geometry();
  ap::sar::range_profiles<float, ap::host_memory> profiles{profiles_of(workload).view(), geometry};
  if (workload.compensated) profiles.compensated_for = workload.interpolation;
  return reference::error_db(found, reference::interpolated_sum(profiles, pixels, workload.interpolation));
}

template double error_of(const scene&, ap::host_view<const ap::complex<float>>);
template double error_of(const scene&, ap::host_view<const ap::complex<double>>);

}  // namespace benchmarks
