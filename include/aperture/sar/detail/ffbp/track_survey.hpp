// What FFBP's planner needs to know of the track: its distance, its look angles and its range sampling.
#pragma once

#include <vector>

#include "aperture/sar/detail/backprojection/job.hpp"
#include "aperture/sar/detail/ffbp/subaperture_decimation.hpp"
#include "aperture/sar/detail/ffbp/subimages.hpp"

namespace aperture::sar::detail {

struct track_survey {
  std::vector<int> usable;     // the pulses that were not left out
  std::vector<vec3> antennas;  // of those, in the scene's frame

  /// Merged pulses all have this spacing and carrier.
  double bins_per_metre = 0;
  double cycles_per_metre = 0;
  /// The most that a pulse departs from them: as a share, and in cycles for each bin.
  double stretch = 0;
  double detuning = 0;
  double half_band = 0;  // of merged pulses, in cycles for each bin

  double nearest = DBL_MAX;  // from any antenna to the scene's box
  vec3 steepest;             // the most range that a metre along each axis adds, anywhere
  vec3 swept_angle;          // how far each subimage of the line of sight travels

  APERTURE_OUT_OF_LINE track_survey(std::span<const projection_pulse> pulses, double upsample,
                                    const cell_boxes& cells) {
    coordinate_limits scales;
    for (int number = 0; number < std::ssize(pulses); ++number) {
      const projection_pulse& pulse = pulses[static_cast<std::size_t>(number)];
      if (pulse.is_left_out()) continue;
      usable.push_back(number);
      antennas.push_back(cells.frame().to_local(pulse.position));
      scales.include({pulse.bins_per_metre, pulse.cycles_per_metre, 0});
      look_from(antennas.back(), cells.whole());
    }
    if (usable.empty()) return;
    steepest = {std::sqrt(steepest.x), std::sqrt(steepest.y), std::sqrt(steepest.z)};
    nearest = std::sqrt(nearest);
    bins_per_metre = scales.middle().x;
    cycles_per_metre = scales.middle().y;
    stretch = scales.half_size().x / std::abs(bins_per_metre);
    detuning = scales.half_size().y / std::abs(bins_per_metre);
    half_band = (1 + stretch) / (2 * upsample) + detuning;
    follow_track(cells.whole());
  }

  /// Whether all pulses share one bin spacing and carrier, so that one shift and one phase serve all of a pulse's bins.
  [[nodiscard]] bool is_even() const { return stretch + detuning < 1e-9; }

  [[nodiscard]] double wavenumber() const {
    return 2 * pi * (std::abs(cycles_per_metre) + half_band * std::abs(bins_per_metre));
  }

  /// Whether subimages of this size are far enough away for a pixel's phase to be nearly linear in its place.
  [[nodiscard]] bool is_far_from(const vec3& half_size) const { return nearest > 3 * length(half_size); }

  /// The bins either side of a subimage's centre that it needs, with `levels_below` merges still to come.
  [[nodiscard]] double half_window(const vec3& half_size, int levels_below) const {
    const double radius = length(half_size);
    const double spread = std::min(radius, dot(steepest, half_size) + radius * radius / (2 * nearest));
    // Across a subaperture a pixel's phase moves by under half a cycle for each kept pulse, and its range moves with
    // it.
    const double drift = most_kept * pi / wavenumber();
    return std::ceil((spread + levels_below * drift) * std::abs(bins_per_metre)) + 4 * (levels_below + 1);
  }

  /// How many pulses would sample a subimage at the Nyquist rate.
  [[nodiscard]] double nyquist_pulses(const vec3& half_size) const {
    return wavenumber() * dot(swept_angle, half_size) / pi * nearest / (nearest - length(half_size));
  }

 private:
  /// Accumulates the squares of `steepest` and `nearest`.
  void look_from(const vec3& antenna, const coordinate_limits& scene) {
    const vec3 offset = each_larger(antenna - scene.middle(), scene.middle() - antenna);
    const vec3 near = each_larger(offset - scene.half_size(), {});
    const vec3 far = offset + scene.half_size();
    const double gap = dot(near, near);
    const auto cosine = [&](double most, double least) {
      return most * most / (most * most + (gap - least * least) + 1e-300);
    };
    steepest = each_larger(steepest, {cosine(far.x, near.x), cosine(far.y, near.y), cosine(far.z, near.z)});
    nearest = std::min(nearest, gap);
  }

  /// Long strides step over an antenna's vibration, which costs far less than its length would suggest.
  void follow_track(const coordinate_limits& scene) {
    const subimage_family points{scene, {}, 0};
    const std::size_t stride = divide_up(antennas.size(), 64);
    for (std::size_t from = 0; from + 1 < antennas.size(); from += stride) {
      const vec3& start = antennas[from];
      const vec3& end = antennas[std::min(from + stride, antennas.size() - 1)];
      vec3 most;
      for (int view = 0; view < subimage_family::views; ++view) {
        const vec3 center = points.center(view, start);
        const vec3 step = (center - end) * (1 / length(center - end)) - (center - start) * (1 / length(center - start));
        if (length(step) > length(most)) most = each_larger(step, step * -1);
      }
      swept_angle = swept_angle + most;
    }
  }
};

}  // namespace aperture::sar::detail
