#include "benchmarks/sar/scenes.hpp"

#include <complex>
#include <random>

#include "aperture/fourier/window.hpp"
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
  std::vector<ap::sar::dwell> dwells;
  while (pixels.size() < 4096) {
    const ap::index_t column = coordinate(random);
    const ap::index_t row = coordinate(random);
    pixels.push_back(workload.plane().position(column, row) + ap::vec3{0, 0, workload.height(column, row)});
    dwells.push_back(workload.dwell_of(row));
    found.emplace_back(image(column, row).re, image(column, row).im);
  }
  const auto geometry = workload.geometry();
  ap::sar::range_profiles<float, ap::host_memory> profiles{profiles_of(workload).view(), geometry};
  if (workload.compensated) profiles.compensated_for = workload.interpolation;
  const auto receivers = workload.receivers();
  profiles.receivers = receivers;
  const ap::window_weights window({}, workload.dwell);
  const auto weight = [&](std::size_t pulse, std::size_t pixel) {
    const ap::index_t place = static_cast<ap::index_t>(pulse) - dwells[pixel].first;
    return place >= 0 && place < workload.dwell ? window(place) : 0;
  };
  return reference::error_db(found,
                             reference::interpolated_sum(profiles, pixels, workload.interpolation,
                                                         workload.dwell > 0 ? weight : reference::pixel_weight{}));
}

template double error_of(const scene&, ap::host_view<const ap::complex<float>>);
template double error_of(const scene&, ap::host_view<const ap::complex<double>>);

}  // namespace benchmarks
