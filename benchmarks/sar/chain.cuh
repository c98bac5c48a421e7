// From samples on the device to an image there, through an `image_former`.
#pragma once

#include "aperture/sar.cuh"
#include "benchmarks/sar/growth.hpp"
#include "benchmarks/support/gpu_timer.cuh"

namespace benchmarks {

/// The samples are clutter.
struct chain_scene {
  ap::sar::spotlight track;
  ap::index_t side;
  double spacing;
  ap::sar::projection_method method = ap::sar::projection_method::factorized;
  double relief = 0;
  bool bistatic = false;

  void operator()(benchmark::State& state) const {
    const ap::gpu gpu{timed_stream()};
    std::vector<ap::sar::pulse> pulses = make_pulses(track);
    const std::vector<ap::vec3> receivers =
        scene{.range = track.range, .pulses = track.pulses, .bistatic = bistatic}.receivers();
    auto samples = ap::make_image<ap::complex<float>>(gpu, {track.samples_per_pulse, track.pulses});
    ap::fill(gpu, samples, {});
    ap::detail::backend<ap::device_memory>::for_each(gpu, samples.size(),
                                                     add_clutter<ap::device_memory>{samples.view()});
    const ap::sar::pulse_block block{samples.view(), pulses, receivers};
    const ap::sar::compression_options options{.pulses = track.pulses, .samples_per_pulse = track.samples_per_pulse};

    const ap::sar::plane level = ap::sar::ground_plane({side, side}, spacing);
    ap::host_image<float> heights(relief > 0 ? level.size : ap::extent{});
    for (ap::index_t i = 0; i < heights.size().area(); ++i)
      heights.data()[i] = height_at(level.position(i % side, i / side));
    auto former = relief > 0 ? ap::sar::make_image_former<float>(gpu, ap::sar::terrain{level, heights.view()}, options,
                                                                 {.method = method})
                             : ap::sar::make_image_former<float>(gpu, level, options, {.method = method});
    auto image = ap::make_image<ap::complex<float>>(gpu, level.size);
    const auto form = [&] {
      former.add(block);
      return former.finish(image);
    };
    const ap::sar::formation_report report = form();
    ap::detail::require(report.fallback == ap::sar::fallback_reason::none,
                        "it was direct: ", describe(report.fallback));
    require_error_under(state, error_of(ap::copy_to_host(gpu, image), level, block, options),
                        method == ap::sar::projection_method::direct ? -75 : -50);
    state.counters["items_per_second"] =
        static_cast<double>(side * side * track.pulses) / time_on_gpu(state, form, 1, 0.3);
  }

 private:
  [[nodiscard]] float height_at(const ap::vec3& level) const {
    return static_cast<float>(relief * std::sin(level.x / 150) * std::cos(level.y / 150));
  }

  /// Against the direct method at 4,096 random pixels. It takes them with no tiles, and every range in `double`.
  [[nodiscard]] double error_of(const ap::host_image<ap::complex<float>>& image, const ap::sar::plane& level,
                                const ap::sar::pulse_block<float, ap::device_memory>& block,
                                const ap::sar::compression_options& options) const {
    std::mt19937_64 random(3);
    ap::host_image<double> xyz({64, 64}, 3);
    std::vector<reference::value> found;
    for (ap::index_t i = 0; i < xyz.size().area(); ++i) {
      const ap::index_t pixel = std::uniform_int_distribution<ap::index_t>(0, side * side - 1)(random);
      const ap::vec3 point = level.position(pixel % side, pixel / side);
      for (ap::index_t axis = 0; const double metres : {point.x, point.y, double{height_at(point)}})
        xyz(i % 64, i / 64, axis++) = metres;
      found.emplace_back(image.data()[pixel].re, image.data()[pixel].im);
    }
    auto direct = ap::sar::make_image_former<float>(
        ap::gpu{timed_stream()}, ap::sar::points{xyz.view().frame(0), xyz.view().frame(1), xyz.view().frame(2)},
        options);
    direct.add(block);
    ap::host_image<ap::complex<float>> wanted(xyz.size());
    direct.finish(wanted);
    const auto* values = reinterpret_cast<const std::complex<float>*>(wanted.data());
    return reference::error_db(found, std::vector<reference::value>(values, values + found.size()));
  }
};

inline void add_chain_rows() {
  constexpr auto direct = ap::sar::projection_method::direct;
  const auto add_row = [](const std::string& name, const chain_scene& workload) {
    add(name, processor::gpu, benchmark::kMillisecond, workload);
  };
  const auto orbit = [](double azimuth, ap::index_t pulses = 11566) {
    return ap::sar::spotlight{.pulses = pulses,
                              .samples_per_pulse = 14399,
                              .range = 6e5,
                              .first_azimuth = azimuth - 1.5,
                              .last_azimuth = azimuth + 1.5};
  };
  const ap::sar::spotlight air{.pulses = 5783, .samples_per_pulse = 6000, .first_azimuth = 28, .last_azimuth = 32};
  add_row("more/chain_orbit_default", {orbit(30), 8192, 0.25, direct});
  add_row("more/chain_orbit_factorized", {orbit(30), 8192, 0.25});
  add_row("more/chain_air_factorized", {air, 4096, 0.2});
  add_row("more/chain_hills_factorized", {.track = air, .side = 4096, .spacing = 0.2, .relief = 60});
  add_row("more/chain_bistatic_factorized", {.track = air, .side = 4096, .spacing = 0.2, .bistatic = true});
  add_row("more/chain_circle_factorized",
          {{.pulses = 42208, .samples_per_pulse = 424, .first_azimuth = 0, .last_azimuth = 360}, 2048, 0.05});
  add_row("more/chain_drone_factorized", {{.pulses = 8000,
                                           .samples_per_pulse = 1024,
                                           .carrier = 5.8e9,
                                           .bandwidth = 4e8,
                                           .range = 170,
                                           .first_azimuth = 15,
                                           .last_azimuth = 45},
                                          4096,
                                          0.05});
  for (const int centimetres : {12, 25, 50}) {
    for (const int azimuth : {0, 15, 30, 45, 60, 90})
      add_row(ap::detail::message("more/direct_", centimetres, "cm/", azimuth),
              {orbit(azimuth, 1024), 4096, 0.01 * centimetres, direct});
  }
}

}  // namespace benchmarks
