// What FFBP's planner needs to know of the track: its distance, its look angles and its range sampling.
#pragma once

#include <vector>

#include "aperture/sar/detail/backprojection/plan.hpp"
#include "aperture/sar/detail/ffbp/range_shift.hpp"
#include "aperture/sar/detail/ffbp/subaperture_decimation.hpp"
#include "aperture/sar/detail/ffbp/subimages.hpp"

namespace aperture::sar::detail {

struct track_survey {
  std::vector<aperture_point> antennas;  // of the pulses that were not left out
  subimage_family family{};              // but for the subimages' size

  /// Merged pulses all have this spacing and carrier.
  double bins_per_metre = 0;
  double cycles_per_metre = 0;
  /// The most that a pulse departs from them: as a share, and in cycles for each bin.
  double stretch = 0;
  double detuning = 0;
  profile_band band;  // of merged pulses

  double nearest = DBL_MAX;      // from any moving antenna to the scene's box
  double nearest_any = DBL_MAX;  // and from any at all
  vec3 steepest;                 // the most range that a metre along each axis adds, anywhere
  vec3 swept_angle;              // how far each component of the line of sight travels

  /// `window_cycles` is the highest harmonic of a stripmap's window.
  APERTURE_OUT_OF_LINE track_survey(const planned_pulses& given, const profile_band& own_band, int window_cycles,
                                    const cell_boxes& cells)
      : band(own_band) {
    coordinate_limits scales;
    coordinate_limits travel[2];
    antennas.reserve(given.pulses.size());
    for (std::size_t number = 0; number < given.pulses.size(); ++number) {
      const projection_pulse& pulse = given.pulses[number];
      if (pulse.is_left_out()) continue;
      const vec3 transmitter = cells.frame().to_local(pulse.position);
      antennas.push_back(
          {{transmitter, given.receivers.empty() ? transmitter : cells.frame().to_local(given.receivers[number])},
           static_cast<int>(number)});
      for (int leg = 0; leg < 2; ++leg) travel[leg].include(antennas.back().legs[leg]);
      scales.include({pulse.bins_per_metre, pulse.cycles_per_metre, 0});
    }
    if (antennas.empty()) return;
    bins_per_metre = scales.middle().x;
    cycles_per_metre = scales.middle().y;
    stretch = scales.half_size().x / std::abs(bins_per_metre);
    detuning = scales.half_size().y / std::abs(bins_per_metre);
    band.half_width = (1 + stretch) * band.half_width + detuning;

    const int legs = given.receivers.empty() ? 1 : 2;
    const auto moves = [&](int leg) { return length(travel[leg].half_size()) * wavenumber() > 1e-5; };
    if (legs == 2 && !moves(0)) {
      for (aperture_point& point : antennas) std::swap(point.legs[0], point.legs[1]);
    }
    family = {cells.whole(), {},
              wavenumber(),  legs == 2 && moves(0) && moves(1) ? 2 : 1,
              1. / legs,     cells.has_dwells() ? 2 * pi * window_cycles / std::max(cells.shortest_dwell() - 1, 1) : 0};
    for (int leg = 0; leg < legs; ++leg) look_along(leg);
    for (int leg = 0; leg < family.moving_legs; ++leg) follow_track(leg);
  }

  /// How far a pulse's own band may lie from the merged one, in cycles for each bin.
  [[nodiscard]] double band_offset() const { return detuning + band.half_width * stretch; }

  /// Whether all pulses share one bin spacing and carrier, so that one shift and one phase serve all of a pulse's bins.
  [[nodiscard]] bool is_even() const { return stretch + detuning < 1e-9; }

  [[nodiscard]] double wavenumber() const {
    return 2 * pi * (std::abs(cycles_per_metre) + band.half_width * std::abs(bins_per_metre));
  }

  /// Whether subimages of this size are far enough away for a pixel's phase to be nearly linear in its place.
  [[nodiscard]] bool is_far_from(const vec3& half_size) const { return nearest > 3 * length(half_size); }

  /// The bins either side of a subimage's centre that it needs, with `levels_below` merges still to come.
  [[nodiscard]] double half_window(const vec3& half_size, int levels_below) const {
    const double radius = length(half_size);
    const double spread = std::min(radius, dot(steepest, half_size) + radius * radius / (2 * nearest_any + 1e-300));
    // Across a subaperture a pixel's phase moves by under half a cycle for each kept pulse, and its range moves with
    // it.
    const double drift = most_kept * pi / wavenumber();
    return std::ceil((spread + levels_below * drift) * std::abs(bins_per_metre)) + 4 * (levels_below + 1);
  }

  /// How many pulses would sample a subimage at the Nyquist rate.
  [[nodiscard]] double nyquist_pulses(const vec3& half_size) const {
    const double of_window = family.window_radians * (antennas.back().number - antennas.front().number);
    return (wavenumber() * dot(swept_angle, half_size) * nearest / (nearest - length(half_size)) + of_window) / pi;
  }

 private:
  void look_along(int leg) {
    const coordinate_limits& scene = family.scene;
    vec3 cosines_squared;
    double least_squared = DBL_MAX;
    for (const aperture_point& point : antennas) {
      const vec3 offset = each_larger(point.legs[leg] - scene.middle(), scene.middle() - point.legs[leg]);
      const vec3 near = each_larger(offset - scene.half_size(), {});
      const vec3 far = offset + scene.half_size();
      const double gap = dot(near, near);
      const auto cosine = [&](double most, double least) {
        return most * most / (most * most + (gap - least * least) + 1e-300);
      };
      cosines_squared =
          each_larger(cosines_squared, {cosine(far.x, near.x), cosine(far.y, near.y), cosine(far.z, near.z)});
      least_squared = std::min(least_squared, gap);
    }
    steepest =
        steepest + vec3{std::sqrt(cosines_squared.x), std::sqrt(cosines_squared.y), std::sqrt(cosines_squared.z)} *
                       family.leg_share;
    nearest_any = std::min(nearest_any, std::sqrt(least_squared));
    if (leg < family.moving_legs) nearest = nearest_any;
  }

  /// Long strides step over an antenna's vibration, which costs far less than its length would suggest.
  void follow_track(int leg) {
    const std::size_t stride = divide_up(antennas.size(), 64);
    for (std::size_t from = 0; from + 1 < antennas.size(); from += stride) {
      const vec3& start = antennas[from].legs[leg];
      const vec3& end = antennas[std::min(from + stride, antennas.size() - 1)].legs[leg];
      vec3 most;
      for (int view = 0; view < subimage_family::views; ++view) {
        const vec3 center = family.center(view, start);
        const vec3 step = (center - end) * (1 / length(center - end)) - (center - start) * (1 / length(center - start));
        if (length(step) > length(most)) most = each_larger(step, step * -1);
      }
      swept_angle = swept_angle + most * family.leg_share;
    }
  }
};

}  // namespace aperture::sar::detail
