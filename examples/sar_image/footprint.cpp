#include "examples/sar_image/footprint.hpp"

#include <numbers>

#include "aperture/sar/coverage.hpp"

namespace sar_image {
namespace {

namespace sar = ap::sar;
constexpr double degree = std::numbers::pi / 180;

/// A profile's length over that of the part which can hold a target.
double spare_length(const recording& input, const sampled_pulse& one) {
  if (input.swath) return sar::speed_of_light / (2 * std::abs(one.pulse.frequency_step)) / *input.swath;
  return input.data.real_samples ? 2 : 1;
}

/// The pulse of a plain radar, monostatic and with complex samples, that sees the ground around `point` as this one
/// does. Two legs act as one along their bisector, at a lower frequency.
sar::pulse plain_pulse(const flags& given, const recording& input, const sampled_pulse& sampled,
                       const ap::vec3& point) {
  sar::pulse one = sampled.pulse;
  const bool real = input.data.real_samples;
  one.frequency_step *= spare_length(input, sampled);
  if (real || given.range_offset != 0) {
    const bool from_reference = real || one.reference_range == 0;
    const double shift =
        (from_reference ? sar::speed_of_light / (4 * std::abs(one.frequency_step)) : 0) - given.range_offset;
    if (one.reference_range != 0 || given.range_offset != 0) one.reference_range += shift;
  }
  if (!input.area && length(sampled.receiver - one.position) == 0) return one;

  const ap::vec3 at = input.area ? input.area->position(point) : point;
  const ap::vec3 bisector = sampled.bisector_at(at);
  const double range = (length(one.position - at) + length(sampled.receiver - at)) / 2;
  const double shrink = length(bisector);
  if (!(shrink > 0.01)) return one;  // The point is between the antennas.
  const ap::vec3 ahead = at + bisector * (1 / shrink);
  const ap::vec3 direction = (input.area ? input.area->coordinates(ahead) : ahead) - point;
  // Profiles with no reference begin at the antenna.
  if (one.reference_range == 0)
    return {point + direction * (range / shrink / length(direction)), 0, one.first_frequency * shrink,
            one.frequency_step * shrink};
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
  const double samples = static_cast<double>(input.data.samples_per_pulse) / spare_length(input, lit[0]);
  return find_coverage(plain_pulses(given, input, lit, center),
                       std::max<ap::index_t>(static_cast<ap::index_t>(samples), 1), center);
}

/// The width of level ground, around `center` and toward the antenna, from which a pulse's echo is whole.
double ground_swath(const recording& input, const sar::pulse& one, const ap::vec3& center) {
  const double height = one.position.z - center.z;
  const auto ground = [&](double range) {
    return std::sqrt(std::max(std::pow(std::max(range, 0.), 2) - height * height, 0.));
  };
  const double middle = ground(length(one.position - center));
  return 1.96 * std::min(ground(one.reference_range + *input.swath / 2) - middle,
                         middle - ground(one.reference_range - *input.swath / 2));
}

/// The box around the antennas of a rig that is as large as its distance, and has a wide band or several pairs. That
/// smears its grating lobes, so it images all that it spans, each point with the pulses that reach it.
std::optional<ap::vec3> span_of_near_rig(const recording& input, const std::vector<sampled_pulse>& sample,
                                         const ap::vec3& center) {
  const sampled_pulse& middle = sample[sample.size() / 2];
  const bool has_pairs = std::ranges::any_of(
      sample, [](const sampled_pulse& one) { return length(one.receiver - one.pulse.position) > 0; });
  const bool is_wide = middle.bandwidth() > 0.5 * middle.middle_frequency() &&
                       (input.swath || input.data.wave_speed != sar::speed_of_light);
  if (input.area || !(has_pairs || is_wide)) return std::nullopt;
  ap::vec3 span;
  for (const auto axis : {&ap::vec3::x, &ap::vec3::y}) {
    const auto [low, high] =
        std::ranges::minmax(sample, {}, [&](const sampled_pulse& one) { return one.pulse.position.*axis; });
    span.*axis = high.pulse.position.*axis - low.pulse.position.*axis;
  }
  const double distance = std::max(length(middle.pulse.position - center), length(middle.receiver - center));
  return length(span) > 0.5 * distance ? std::optional(span) : std::nullopt;
}

/// Where the pulses look. Beside a near rig's track, that is the middle of the echo from its middle.
ap::vec3 find_center(const flags& given, const recording& input, const std::vector<sampled_pulse>& sample) {
  if (input.area) return {};
  const std::vector<sar::pulse> plain = plain_pulses(given, input, sample, {});
  const ap::vec3 seen = find_coverage(plain, input.data.samples_per_pulse).center;
  const sar::pulse& middle = plain[plain.size() / 2];
  const ap::vec3 below{middle.position.x, middle.position.y, 0};
  const auto span = span_of_near_rig(input, sample, seen);
  if (!input.swath || !span || std::min(span->x, span->y) > 0.1 * length(*span)) return seen;
  const double ground = std::sqrt(std::pow(middle.reference_range, 2) - std::pow(middle.position.z, 2));
  const ap::vec3 moved = below + (seen - below) * (ground / length(seen - below));
  return std::isfinite(length(moved)) ? moved : seen;
}

/// Beside the middle of the track, and as long as the ground that the whole beam has passed over.
footprint strip_footprint(const flags& given, const recording& input, const std::vector<sar::pulse>& sample,
                          const ap::vec3& seen) {
  const ap::vec3 track = sample.back().position - sample.front().position;
  const ap::vec3 heading = track * (1 / length(track));
  const ap::vec3 antenna = sample.front().position + track * 0.5;
  const ap::vec3 abeam = seen - heading * dot(seen - antenna, heading);
  const double range = length(abeam - antenna);
  const double front = std::tan((given.squint + *given.beamwidth / 2) * degree);
  const double back = std::tan((given.squint - *given.beamwidth / 2) * degree);
  const ap::vec3 ahead = abeam + heading * (range * (front + back) / 2);
  const sar::ground_coverage square = coverage_at(
      given, input, given.center || input.area || !std::isfinite(length(ahead)) ? seen : ap::vec3{ahead.x, ahead.y, 0});

  const double width =
      std::max(square.side, input.swath ? ground_swath(input, sample[sample.size() / 2], square.center) : 0);
  const double half_swath = width / 2 * std::hypot(abeam.x - antenna.x, abeam.y - antenna.y) / range;
  const double full =
      length(track) - range * (front - back) - 2 * half_swath * std::max(std::abs(front), std::abs(back));
  const auto side = [&](double along, double across) {
    return full > 0.1 * length(track)
               ? std::max(full * std::abs(along), width * std::abs(across))
               : std::max({square.side, width * std::abs(across), length(track) * std::abs(along)});
  };
  return {square.center, {side(heading.x, heading.y), side(heading.y, heading.x), 0}, square.spacing, 16384};
}

}  // namespace

footprint footprint_of(const flags& given, const recording& input, const std::optional<ap::vec3>& center) {
  if (input.is_cphd()) {
    const ap::vec3 middle = center.value_or((input.area->low + input.area->high) * 0.5);
    const double spacing = input.area->spacing ? *input.area->spacing : coverage_at(given, input, middle).spacing;
    return {middle, input.area->high - input.area->low, spacing, 1e15};
  }
  const std::vector<sampled_pulse> sample = sample_pulses(input.data);
  const ap::vec3 seen = center ? *center : find_center(given, input, sample);
  if (given.beamwidth) return strip_footprint(given, input, plain_pulses(given, input, sample, seen), seen);
  const sar::ground_coverage square = coverage_at(given, input, seen);
  ap::vec3 extent{square.side, square.side, 0};
  bool is_sparse_track = false;
  if (const auto span = span_of_near_rig(input, sample, square.center)) {
    const sar::pulse middle = plain_pulse(given, input, sample[sample.size() / 2], square.center);
    is_sparse_track = std::min(span->x, span->y) < 0.1 * length(*span) && length(*span) > 2 * square.side;
    const ap::vec3 sight = square.center - middle.position;
    const ap::vec3 depth =
        sight * (input.swath ? std::max(ground_swath(input, middle, square.center), 0.) / (length(sight) + 1e-12) : 0);
    extent = {std::max({square.side, span->x, std::abs(depth.x)}), std::max({square.side, span->y, std::abs(depth.y)}),
              0};
  }
  return {square.center, extent, square.spacing, 4096, is_sparse_track};
}

double share_in_the_dark(const flags& given, const recording& input, const sar::surface& pixels) {
  const ap::extent size = pixels.base.size;
  const ap::extent points{std::min<ap::index_t>(size.width, 33), std::min<ap::index_t>(size.height, 33)};
  const auto spread = [](ap::index_t which, ap::index_t count, ap::index_t whole) {
    return which * (whole - 1) / std::max<ap::index_t>(count - 1, 1);
  };
  const std::vector<sampled_pulse> sample = sample_pulses(input.data, 1);
  const ap::vec3 middle = pixels.base.position(size.width / 2, size.height / 2) + pixels.up * middle_of(pixels.layers);
  const bool is_near = span_of_near_rig(input, sample, middle).has_value();
  double dark = 0;
  for (ap::index_t i = 0; i < points.area(); ++i) {
    const sar::surface_point pixel =
        pixels.at(static_cast<double>(spread(i % points.width, points.width, size.width)),
                  static_cast<double>(spread(i / points.width, points.height, size.height)));
    const double layer = pixels.layers.empty()
                             ? 0
                             : pixels.layers[static_cast<std::size_t>(spread(i % 7, 7, std::ssize(pixels.layers)))];
    const ap::vec3 position = pixel.position + pixel.up * layer;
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
    const std::vector<sar::pulse> plain = plain_pulses(given, input, some, point);
    const auto misses = [&](const sar::pulse& one) {
      return share_outside_profiles({&one, 1}, sar::plane{{1, 1}, point, {}, {}}) > 0;
    };
    if (lit.count == 0 || (is_near ? std::ranges::all_of(plain, misses) : std::ranges::any_of(plain, misses))) ++dark;
  }
  return dark / static_cast<double>(points.area());
}

viewpoint::viewpoint(const sar::collection& data, const sar::surface& pixels) {
  const double column = std::floor(static_cast<double>(pixels.base.size.width) / 2);
  const double row = std::floor(static_cast<double>(pixels.base.size.height) / 2);
  center_ = pixels.at(column, row);
  column_step_ = pixels.at(column + 1, row).position - center_.position;
  row_step_ = pixels.at(column, row + 1).position - center_.position;
  center_.position = center_.position + center_.up * middle_of(pixels.layers);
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

ap::vec3 viewpoint::spacing_needed() const {
  const auto along = [&](const ap::vec3& step) {
    const double metres = length(step) / cycles_along(step) / 1.5;
    const double per_unit = std::pow(10, 1 - std::floor(std::log10(metres)));
    return std::isfinite(metres) ? std::round(metres * per_unit) / per_unit : HUGE_VAL;
  };
  return {along(column_step_), along(row_step_), 0};
}

bool viewpoint::is_in_the_scan() const {
  double nearest = HUGE_VAL;
  double farthest = 0;
  double highest = 0;
  for (const sampled_pulse& one : pulses_) {
    const ap::vec3 sight = one.pulse.position - center_.position;
    nearest = std::min(nearest, length(sight));
    farthest = std::max(farthest, length(sight));
    highest = std::max(highest, std::abs(dot(sight, center_.up)));
  }
  return nearest < 0.1 * farthest && highest < 1e-3 * farthest;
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
