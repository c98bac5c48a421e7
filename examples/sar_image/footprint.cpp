#include "examples/sar_image/footprint.hpp"

#include <numbers>

#include "aperture/sar/coverage.hpp"

namespace sar_image {
namespace {

namespace sar = ap::sar;
constexpr double degree = std::numbers::pi / 180;

/// The pulse of a plain radar, monostatic and with complex samples, that sees the ground around `point` as this one
/// does. Two legs act as one along their bisector, at a lower frequency.
sar::pulse plain_pulse(const flags& given, const recording& input, const sampled_pulse& sampled,
                       const ap::vec3& point) {
  sar::pulse one = sampled.pulse;
  const bool real = input.data.real_samples;
  if (real) one.frequency_step *= 2;
  if (real || given.range_offset != 0) {
    const bool from_reference = real || one.reference_range == 0;
    const double shift =
        (from_reference ? sar::speed_of_light / (4 * std::abs(one.frequency_step)) : 0) - given.range_offset;
    if (one.reference_range != 0 || given.range_offset != 0) one.reference_range += shift;
  }
  if (!input.area) return one;

  const ap::vec3 at = input.area->position(point);
  const ap::vec3 bisector = sampled.bisector_at(at);
  const double range = (length(one.position - at) + length(sampled.receiver - at)) / 2;
  const double shrink = length(bisector);
  const ap::vec3 direction = input.area->coordinates(at + bisector * (1 / shrink)) - point;
  return {point + direction * (range / length(direction)),
          range - (range - one.reference_range - one.reference_shift) / shrink, one.first_frequency * shrink,
          one.frequency_step * shrink};
}

std::vector<sar::pulse> plain_pulses(const flags& given, const recording& input, std::span<const sampled_pulse> sample,
                                     const ap::vec3& point) {
  std::vector<sar::pulse> plain;
  for (const sampled_pulse& one : sample) plain.push_back(plain_pulse(given, input, one, point));
  return plain;
}

/// What the pulses that light `center` can see.
sar::ground_coverage coverage_at(const flags& given, const recording& input, const ap::vec3& center) {
  const std::vector<sampled_pulse> lit =
      pulses_lighting(input.data, input.area ? input.area->position(center) : center);
  return find_coverage(plain_pulses(given, input, lit, center),
                       input.data.samples_per_pulse / (input.data.real_samples ? 2 : 1), center);
}

/// Beside the middle of the track, and as long as the ground that the whole beam has passed over.
footprint strip_footprint(const flags& given, const recording& input, const std::vector<sampled_pulse>& sample,
                          const ap::vec3& seen) {
  const ap::vec3 track = sample.back().pulse.position - sample.front().pulse.position;
  const ap::vec3 heading = track * (1 / length(track));
  const ap::vec3 antenna = sample.front().pulse.position + track * 0.5;
  const ap::vec3 abeam = seen - heading * dot(seen - antenna, heading);
  const double range = length(abeam - antenna);
  const double front = std::tan((given.squint + *given.beamwidth / 2) * degree);
  const double back = std::tan((given.squint - *given.beamwidth / 2) * degree);
  const ap::vec3 ahead = abeam + heading * (range * (front + back) / 2);
  const sar::ground_coverage square =
      coverage_at(given, input, given.center || !std::isfinite(length(ahead)) ? seen : ap::vec3{ahead.x, ahead.y, 0});

  const double half_swath = square.side / 2 * std::hypot(abeam.x - antenna.x, abeam.y - antenna.y) / range;
  const double full =
      length(track) - range * (front - back) - 2 * half_swath * std::max(std::abs(front), std::abs(back));
  const auto side = [&](double along, double across) {
    return full > 0.1 * length(track) ? std::max(full * std::abs(along), square.side * std::abs(across))
                                      : std::max(square.side, length(track) * std::abs(along));
  };
  return {square.center, {side(heading.x, heading.y), side(heading.y, heading.x), 0}, square.spacing, 16384};
}

}  // namespace

footprint footprint_of(const flags& given, const recording& input, const std::optional<ap::vec3>& center) {
  if (input.area) {
    const ap::vec3 middle = center.value_or((input.area->low + input.area->high) * 0.5);
    const double spacing = input.area->spacing ? *input.area->spacing : coverage_at(given, input, middle).spacing;
    return {middle, input.area->high - input.area->low, spacing, 1e15};
  }
  const std::vector<sampled_pulse> sample = sample_pulses(input.data);
  const ap::vec3 seen =
      center ? *center : find_coverage(plain_pulses(given, input, sample, {}), input.data.samples_per_pulse).center;
  if (given.beamwidth) return strip_footprint(given, input, sample, seen);
  const sar::ground_coverage square = coverage_at(given, input, seen);
  return {square.center, {square.side, square.side, 0}, square.spacing, 4096};
}

double share_in_the_dark(const flags& given, const recording& input, const sar::surface& pixels) {
  const ap::extent size = pixels.base.size;
  const ap::extent points{std::min<ap::index_t>(size.width, 33), std::min<ap::index_t>(size.height, 33)};
  const auto spread = [](ap::index_t which, ap::index_t count, ap::index_t whole) {
    return which * (whole - 1) / std::max<ap::index_t>(count - 1, 1);
  };
  const std::vector<sampled_pulse> sample = sample_pulses(input.data, 1);
  double dark = 0;
  for (ap::index_t i = 0; i < points.area(); ++i) {
    const ap::vec3 position = pixels
                                  .at(static_cast<double>(spread(i % points.width, points.width, size.width)),
                                      static_cast<double>(spread(i / points.width, points.height, size.height)))
                                  .position;
    const sar::dwell lit = input.data.dwell_at ? input.data.dwell_at(position) : sar::dwell{0, INT32_MAX};
    const auto from = [&](ap::index_t number) {
      return std::ranges::lower_bound(sample, number, {}, &sampled_pulse::number);
    };
    const std::span within(from(lit.first), from(ap::index_t{lit.first} + lit.count));
    std::vector<sampled_pulse> some;
    for (ap::index_t k = 0; k < 9 && !within.empty(); ++k)
      some.push_back(within[static_cast<std::size_t>(spread(k, 9, std::ssize(within)))]);
    if (some.empty() && lit.count > 0) some = sample_pulses(input.data, {lit.first + lit.count / 2, 1});
    const ap::vec3 point = input.area ? input.area->coordinates(position) : position;
    dark += lit.count == 0
                ? 1
                : share_outside_profiles(plain_pulses(given, input, some, point), sar::plane{{1, 1}, point, {}, {}});
  }
  return dark / static_cast<double>(points.area());
}

viewpoint::viewpoint(const sar::collection& data, const sar::surface& pixels) {
  const double column = std::floor(static_cast<double>(pixels.base.size.width) / 2);
  const double row = std::floor(static_cast<double>(pixels.base.size.height) / 2);
  center_ = pixels.at(column, row);
  column_step_ = pixels.at(column + 1, row).position - center_.position;
  row_step_ = pixels.at(column, row + 1).position - center_.position;
  pulses_ = pulses_lighting(data, center_.position);
}

ap::extent viewpoint::looks_needed() const {
  // A target midway between samples that are this much too far apart loses about 3 dB.
  constexpr double tolerated = 1.25;
  const auto looks = [&](const ap::vec3& step) {
    const double cycles = cycles_along(step);
    return cycles > tolerated ? static_cast<ap::index_t>(std::min(std::ceil(cycles), 4096.)) : 1;
  };
  return {looks(column_step_), looks(row_step_)};
}

ap::vec3 viewpoint::outward() const {
  const ap::vec3 sight = middle().bisector_at(center_.position) * -1;
  const ap::vec3 level = sight - center_.up * dot(sight, center_.up);
  return level * (1 / length(level));
}

double viewpoint::cycles_along(const ap::vec3& step) const {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const sampled_pulse& one : pulses_) {
    for (const double edge : {-0.5, 0.5}) {
      const double cycles = 2 * (one.middle_frequency() + edge * one.bandwidth()) / sar::speed_of_light *
                            dot(one.bisector_at(center_.position), step);
      low = std::min(low, cycles);
      high = std::max(high, cycles);
    }
  }
  return high - low;
}

double viewpoint::look_direction() const {
  const ap::vec3 east = cross({0, 0, 1}, center_.up);
  return std::fmod(std::atan2(dot(outward(), east), dot(outward(), cross(center_.up, east))) / degree + 360, 360);
}

double viewpoint::grazing_angle() const {
  const ap::vec3 bisector = middle().bisector_at(center_.position);
  return std::asin(dot(bisector, center_.up) / length(bisector)) / degree;
}

bool viewpoint::looks_right() const {
  const auto antennas = [](const sampled_pulse& one) { return one.pulse.position + one.receiver; };
  return dot(cross(antennas(pulses_.back()) - antennas(pulses_.front()), outward()), center_.up) < 0;
}

}  // namespace sar_image
