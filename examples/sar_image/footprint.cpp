#include "examples/sar_image/footprint.hpp"

#include "aperture/sar/beam.hpp"
#include "aperture/sar/coverage.hpp"

namespace sar_image {
namespace {

namespace sar = ap::sar;
using sar::detail::even_sample;

sar::plane one_pixel(const ap::vec3& at) { return {{1, 1}, at, {}, {}}; }

/// The pulse of a plain radar, monostatic and with complex samples, that sees the ground around `point` as pulse
/// `number` does. Two legs act as one along their bisector, at a lower frequency.
sar::pulse plain_pulse(const flags& given, const collection& data, ap::index_t number, const ap::vec3& point) {
  sar::pulse one = data.pulses[static_cast<std::size_t>(number)];
  if (data.real_samples) one.frequency_step *= 2;
  if (data.real_samples || given.range_offset != 0) {
    const bool from_reference = data.real_samples || one.reference_range == 0;
    const double shift =
        (from_reference ? sar::speed_of_light / (4 * std::abs(one.frequency_step)) : 0) - given.range_offset;
    if (one.reference_range != 0 || given.range_offset != 0) one.reference_range += shift;
  }
  if (!data.area) return one;

  const ap::vec3 at = data.area->position(point);
  const ap::vec3 out = one.position - at;
  const ap::vec3 back = (data.receivers.empty() ? one.position : data.receivers[static_cast<std::size_t>(number)]) - at;
  const ap::vec3 bisector = (out * (1 / length(out)) + back * (1 / length(back))) * 0.5;
  const double range = (length(out) + length(back)) / 2;
  const double shrink = length(bisector);
  const ap::vec3 direction = data.area->coordinates(at + bisector * (1 / shrink)) - point;
  return {point + direction * (range / length(direction)), range - (range - one.reference_range) / shrink,
          one.first_frequency * shrink, one.frequency_step * shrink};
}

/// Up to `most` of the pulses in a dwell.
std::vector<sar::pulse> plain_pulses(const flags& given, const collection& data, sar::dwell lit, const ap::vec3& point,
                                     ap::index_t most) {
  std::vector<sar::pulse> chosen;
  for (const ap::index_t i : even_sample(lit.count, most))
    chosen.push_back(plain_pulse(given, data, lit.first + i, point));
  return chosen;
}

/// One for each point, which lie in a row.
ap::host_image<sar::dwell> dwells_at(const flags& given, const collection& data, const ap::host_image<double>& xyz) {
  if (given.beamwidth) {
    const sar::points points{xyz.view().frame(0), xyz.view().frame(1), xyz.view().frame(2)};
    return find_dwells(ap::cpu{}, data.pulses, points, {*given.beamwidth, given.squint});
  }
  ap::host_image<sar::dwell> dwells(xyz.size());
  for (ap::index_t i = 0; i < xyz.width(); ++i)
    dwells(i, 0) =
        data.dwell_at ? data.dwell_at(xyz(i, 0, 0), xyz(i, 0, 1)) : sar::dwell{0, static_cast<int>(data.count())};
  return dwells;
}

ap::host_image<double> as_arrays(std::span<const ap::vec3> points) {
  ap::host_image<double> xyz({std::ssize(points), 1}, 3);
  for (ap::index_t i = 0; const ap::vec3& point : points) {
    xyz(i, 0, 0) = point.x;
    xyz(i, 0, 1) = point.y;
    xyz(i++, 0, 2) = point.z;
  }
  return xyz;
}

/// What the pulses that light `center` can see. If none do, it is what all of them can.
sar::ground_coverage coverage_at(const flags& given, const collection& data, const ap::vec3& center) {
  sar::dwell lit = dwells_at(given, data, as_arrays({&center, 1}))(0, 0);
  if (lit.count < 2) lit = {0, static_cast<int>(data.count())};
  return find_coverage(plain_pulses(given, data, lit, center, lit.count),
                       data.samples_per_pulse / (data.real_samples ? 2 : 1), center);
}

/// From the first pulse that has a position to the last.
ap::vec3 track_of(const collection& data) {
  const auto usable = sar::detail::usable_sample(data.pulses, 4096);
  return usable.empty() ? ap::vec3{} : usable.back().position - usable.front().position;
}

/// Where the middle of the collection looks.
ap::vec3 find_center(const flags& given, const collection& data) {
  const auto all = plain_pulses(given, data, {0, static_cast<int>(data.count())}, {}, 4096);
  const ap::vec3 seen = find_coverage(all, data.samples_per_pulse).center;
  if (!given.beamwidth) return seen;
  const ap::vec3 heading = track_of(data) * (1 / length(track_of(data)));
  const auto usable = sar::detail::usable_sample(all, 4096);
  const ap::vec3 antenna = usable[usable.size() / 2].position;
  const ap::vec3 abeam = seen - heading * dot(seen - antenna, heading);
  const ap::vec3 ahead = abeam + heading * (length(abeam - antenna) * std::tan(given.squint * ap::detail::pi / 180));
  return ap::detail::is_finite(ahead) ? ap::vec3{ahead.x, ahead.y, 0} : seen;
}

}  // namespace

footprint footprint_of(const flags& given, const collection& data, const std::optional<ap::vec3>& center) {
  if (data.area) {
    const ap::vec3 middle = center.value_or((data.area->low + data.area->high) * 0.5);
    const double spacing = data.area->spacing ? *data.area->spacing : coverage_at(given, data, middle).spacing;
    return {middle, data.area->high - data.area->low, spacing, 1e15};
  }
  const sar::ground_coverage square = coverage_at(given, data, center ? *center : find_center(given, data));
  if (!given.beamwidth) return {square.center, {square.side, square.side, 0}, square.spacing, 4096};
  const ap::vec3 track = track_of(data);
  return {square.center,
          {std::max(square.side, std::abs(track.x)), std::max(square.side, std::abs(track.y)), 0},
          square.spacing,
          16384};
}

double share_in_the_dark(const flags& given, const collection& data, ap::extent size,
                         const std::function<ap::vec3(ap::index_t column, ap::index_t row)>& position_of) {
  constexpr ap::index_t most = 33;
  std::vector<ap::vec3> points;
  for (const ap::index_t row : even_sample(size.height, most)) {
    for (const ap::index_t column : even_sample(size.width, most)) points.push_back(position_of(column, row));
  }
  const auto dwells = dwells_at(given, data, as_arrays(points));
  double dark = 0;
  for (ap::index_t i = 0; const ap::vec3& point : points) {
    const auto lit = plain_pulses(given, data, dwells(i++, 0), point, 9);
    dark += lit.empty() ? 1 : share_outside_profiles(lit, one_pixel(point));
  }
  return dark / static_cast<double>(points.size());
}

}  // namespace sar_image
