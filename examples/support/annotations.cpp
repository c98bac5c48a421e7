#include "examples/support/annotations.hpp"

#include <algorithm>

namespace support {
namespace {

/// Each key is four numbers, after a header of four. The raster's type says where a pixel's coordinates lie in it.
bool counts_from_centre(const std::vector<std::uint16_t>& keys) {
  constexpr int raster_type = 1025;
  constexpr int pixel_is_point = 2;
  for (std::size_t key = 4; key + 3 < keys.size(); key += 4) {
    if (keys[key] == raster_type) return keys[key + 3] == pixel_is_point;
  }
  return false;
}

}  // namespace

band_layout band_layout::usual(int channels) {
  if (channels > 4) return {1, std::vector(static_cast<std::size_t>(channels - 1), band_role::data)};
  return {channels >= 3 ? 3 : 1, std::vector(channels % 2 == 0 ? 1U : 0U, band_role::alpha)};
}

std::optional<int> band_layout::channel_of(band_role role) const {
  const auto found = std::ranges::find(extras, role);
  if (found == extras.end()) return std::nullopt;
  return colours + static_cast<int>(found - extras.begin());
}

georeference georeference::resampled(axis_mapping x, axis_mapping y) const {
  if (counts_from_centre(keys)) {
    x.start += (x.step - 1) / 2;
    y.start += (y.step - 1) / 2;
  }
  georeference moved = *this;
  for (std::size_t row = 0; row + 3 < matrix.size(); row += 4) {
    moved.matrix[row] *= x.step;
    moved.matrix[row + 1] *= y.step;
    moved.matrix[row + 3] += matrix[row] * x.start + matrix[row + 1] * y.start;
  }
  const bool has_scale = pixel_scale.size() >= 2;
  if (has_scale) {
    moved.pixel_scale[0] *= x.step;
    moved.pixel_scale[1] *= y.step;
  }
  // A point is a column, a row and a level, and then its place on the map. With a scale, some readers want it at 0, 0.
  for (std::size_t first = 0; first + 5 < tie_points.size(); first += 6) {
    double* point = &moved.tie_points[first];
    point[0] = (point[0] - x.start) / x.step;
    point[1] = (point[1] - y.start) / y.step;
    if (!has_scale || tie_points.size() > 6) continue;
    point[3] -= point[0] * moved.pixel_scale[0];
    point[4] += point[1] * moved.pixel_scale[1];
    point[0] = point[1] = 0;
  }
  return moved;
}

}  // namespace support
