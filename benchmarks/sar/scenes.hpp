// The workloads of the backprojection benchmarks, and the check of their results.
#pragma once

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "aperture/core.hpp"
#include "aperture/sar/grids.hpp"
#include "aperture/sar/pulses.hpp"

namespace benchmarks {

namespace ap = aperture;

/// An X-band spotlight collection at 45 degrees grazing, from 28 to 32 degrees of azimuth.
struct scene {
  static constexpr double carrier = 9.6e9;
  static constexpr double bin_spacing = 0.0625;
  static constexpr double pixel_spacing = 0.1875;

  double range = 1e4;
  ap::index_t side = 2048;
  ap::index_t bins = 8192;
  ap::index_t pulses = 4096;
  double relief = 0;  // the height of the hills, in metres
  ap::interpolation interpolation = ap::interpolation::linear;
  bool compensated = false;  // whether the bins are already a spline's coefficients
  bool bistatic = false;     // with a receiver that stands as far away, 40 degrees round the scene
  int dwell = 0;             // the pulses that light each pixel, sliding along the rows; 0 for a spotlight

  [[nodiscard]] double backprojections() const {
    return static_cast<double>(side * side * (dwell > 0 ? dwell : pulses));
  }

  [[nodiscard]] ap::sar::dwell dwell_of(ap::index_t row) const {
    return {static_cast<int>(row * (pulses - dwell) / (side - 1)), dwell};
  }

  [[nodiscard]] std::vector<ap::vec3> receivers() const {
    const double leg = range * std::sqrt(0.5);
    const double azimuth = 70 * std::numbers::pi / 180;
    std::vector<ap::vec3> all(bistatic ? static_cast<std::size_t>(pulses) : 0,
                              {leg * std::cos(azimuth), leg * std::sin(azimuth), leg});
    return all;
  }

  [[nodiscard]] ap::sar::plane plane() const {
    const double corner = -0.5 * static_cast<double>(side - 1) * pixel_spacing;
    return {{side, side}, {corner, corner, 0}, {pixel_spacing, 0, 0}, {0, pixel_spacing, 0}};
  }

  [[nodiscard]] float height(ap::index_t column, ap::index_t row) const {
    const ap::vec3 level = plane().position(column, row);
    return static_cast<float>(relief * std::sin(level.x / 50) * std::cos(level.y / 50));
  }

  [[nodiscard]] ap::host_image<float> heights() const {
    ap::host_image<float> all({side, side});
    for (ap::index_t row = 0; row < side; ++row) {
      for (ap::index_t column = 0; column < side; ++column) all(column, row) = height(column, row);
    }
    return all;
  }

  [[nodiscard]] std::vector<ap::sar::profile_geometry> geometry() const {
    std::vector<ap::sar::profile_geometry> all;
    const double leg = range * std::sqrt(0.5);
    for (ap::index_t pulse = 0; pulse < pulses; ++pulse) {
      const double azimuth =
          (28 + 4 * static_cast<double>(pulse) / static_cast<double>(pulses - 1)) * std::numbers::pi / 180;
      all.push_back({.position = {leg * std::cos(azimuth), leg * std::sin(azimuth), leg},
                     .reference_range = range,
                     .start_range = -0.5 * static_cast<double>(bins - 1) * bin_spacing,
                     .bin_spacing = bin_spacing,
                     .carrier = carrier});
    }
    return all;
  }
};

/// Noise summed over four neighbouring bins, as a profile that was upsampled by four is. The last one made is kept.
const ap::host_image<ap::complex<float>>& profiles_of(const scene& workload);

/// The error of `image` in dB, against a plain `double` evaluation of the same sum at 4,096 random pixels.
template <class T>
double error_of(const scene& workload, ap::host_view<const ap::complex<T>> image);

}  // namespace benchmarks
