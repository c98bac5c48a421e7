#include "examples/sar_image/strip.hpp"

#include <array>
#include <numeric>

#include "aperture/sar/beam.hpp"

namespace sar_image {
namespace {

using ap::index_t;
namespace io = ap::io;

void for_each_pixel(ap::extent size, const auto& work) {
  ap::detail::backend<ap::host_memory>::for_each(ap::cpu{}, size, work, 50);
}

/// The ellipsoid's normal at each pixel of a map. To ask PROJ for every one would take longer than the backprojection,
/// so it is asked on a lattice. Over that lattice's 500 m, cubics through its points err by under a nanometre.
class map_normals {
 public:
  map_normals(const projection& map, const ap::sar::plane& level, double spacing)
      : step_(static_cast<index_t>(std::clamp(500 / spacing, 1., 64.))),
        normals_({(level.size.width - 1) / step_ + 4, (level.size.height - 1) / step_ + 4}) {
    for (index_t j = 0; j < normals_.height(); ++j) {
      for (index_t i = 0; i < normals_.width(); ++i)
        normals_(i, j) = io::detail::up_at(map.to_place(level.position((i - 1) * step_, (j - 1) * step_)));
    }
    for (index_t i = 0; i < step_; ++i) {
      const double t = static_cast<double>(i) / static_cast<double>(step_);
      weights_.push_back({-t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2, -(t + 1) * t * (t - 2) / 2,
                          (t + 1) * t * (t - 1) / 6});
    }
  }

  /// Differences from the nearest point keep the rounding at that point's own.
  ap::vec3 operator()(index_t column, index_t row) const {
    const auto& across = weights_[static_cast<std::size_t>(column % step_)];
    const auto& down = weights_[static_cast<std::size_t>(row % step_)];
    const auto around = normals_.crop({column / step_, row / step_, 4, 4});
    ap::vec3 change;
    for (unsigned j = 0; j < 4; ++j) {
      for (unsigned i = 0; i < 4; ++i) change = change + (around(i, j) - around(1, 1)) * (across[i] * down[j]);
    }
    return around(1, 1) + change;
  }

 private:
  index_t step_;
  ap::host_image<ap::vec3> normals_;
  std::vector<std::array<double, 4>> weights_;
};

/// Turns `part.heights` and `position_at(column, row, height)` into positions.
void set_positions(strip& part, const auto& position_at) {
  part.positions = ap::host_image<double>(part.level.size, 3);
  for_each_pixel(part.level.size, [&](index_t column, index_t row) {
    const ap::vec3 position = position_at(column, row, part.heights.view().empty() ? 0 : part.heights(column, row));
    part.positions(column, row, 0) = position.x;
    part.positions(column, row, 1) = position.y;
    part.positions(column, row, 2) = position.z;
  });
  part.heights = {};
}

void place_on_map(strip& part, const grid& pixels) {
  const map_normals normals(*pixels.map, part.level, pixels.spacing);
  if (pixels.dem) {
    std::vector<io::geodetic> rim;
    const ap::extent size = part.level.size;
    const auto add = [&](index_t column, index_t row) { rim.push_back(io::detail::place_under(normals(column, row))); };
    for (index_t i = 0; i <= 256; ++i) {
      for (const index_t row : {index_t{0}, size.height - 1}) add(i * (size.width - 1) / 256, row);
      for (const index_t column : {index_t{0}, size.width - 1}) add(column, i * (size.height - 1) / 256);
    }
    pixels.dem->load(rim);
  }
  set_positions(part, [&](index_t column, index_t row, double more) {
    const ap::vec3 up = normals(column, row);
    return io::detail::position_under(
        up, pixels.dem ? pixels.dem->height_at(io::detail::place_under(up)) : part.level.origin.z + more);
  });
  if (!pixels.dem) return;
  const auto xs = std::span(part.positions.data(), static_cast<std::size_t>(part.level.size.area()));
  part.pixels_with_no_height = static_cast<double>(std::ranges::count_if(xs, [](double x) { return std::isnan(x); }));
}

void place_in_area(strip& part, const io::image_area& area, double spacing) {
  if (area.planar) {
    part.level = {part.level.size, area.position(part.level.origin), area.x_axis * spacing, area.y_axis * spacing};
    part.up = area.up();
    return;
  }
  set_positions(part, [&](index_t column, index_t row, double height) {
    return area.position(part.level.position(column, row) + ap::vec3{0, 0, height});
  });
}

/// `flat` is the strip's plane as the grid has it.
void find_file_dwells(strip& part, const collection& data, const ap::sar::plane& flat, bool on_map) {
  part.dwells = ap::host_image<ap::sar::dwell>(flat.size);
  for_each_pixel(flat.size, [&](index_t column, index_t row) {
    const auto& xyz = part.positions;
    const ap::vec3 at = on_map ? data.area->coordinates({xyz(column, row, 0), xyz(column, row, 1), xyz(column, row, 2)})
                               : flat.position(column, row);
    part.dwells(column, row) = data.dwell_at(at.x, at.y);
  });
}

void keep_lit_pulses(strip& part) {
  const std::span all(part.dwells.data(), static_cast<std::size_t>(part.level.size.area()));
  int first = INT32_MAX;
  int end = 0;
  part.backprojections = 0;
  for (const ap::sar::dwell& one : all) {
    if (one.count == 0) continue;
    first = std::min(first, one.first);
    end = std::max(end, one.first + one.count);
    part.backprojections += one.count;
  }
  if (end == 0) first = end++;  // One pulse, which lights nothing, gives the dark strip.
  for (ap::sar::dwell& one : all) one.first -= first;
  part.first_pulse = first;
  part.pulses = end - first;
}

}  // namespace

strip make_strip(const flags& given, const collection& data, const grid& pixels, index_t first_row, index_t rows) {
  const ap::sar::plane flat{{pixels.size().width, rows},
                            pixels.level.position(0, first_row),
                            pixels.level.column_step,
                            pixels.level.row_step};
  strip part{.level = flat,
             .pulses = data.count(),
             .backprojections = static_cast<double>(flat.size.area()) * static_cast<double>(data.count())};
  if (pixels.heights) {
    part.heights = ap::host_image<double>(flat.size);
    pixels.heights->read_rows(first_row, rows, part.heights.data());
  }
  if (pixels.map) place_on_map(part, pixels);
  if (!pixels.map && data.area) place_in_area(part, *data.area, pixels.spacing);

  if (data.dwell_at) find_file_dwells(part, data, flat, pixels.map != nullptr);
  if (given.beamwidth) {
    part.dwells = part.visit_pixels([&](const auto& chosen) {
      return find_dwells(ap::cpu{}, data.pulses, chosen, {*given.beamwidth, given.squint});
    });
  }
  if (data.is_stripmap(given)) keep_lit_pulses(part);
  return part;
}

index_t strip_bytes_per_pixel(const flags& given, const collection& data, const grid& pixels) {
  const bool curved = pixels.map || (data.area && !data.area->planar);
  return (curved ? 24 : 0) + (pixels.heights ? 8 : 0) + (pixels.dem ? 4 : 0) + (data.is_stripmap(given) ? 8 : 0);
}

}  // namespace sar_image
