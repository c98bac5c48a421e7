// Gives one tile of a surface the form that backprojection reads. The host asks the surface only for a coarse lattice,
// and the executor interpolates it and samples the heights.
#pragma once

#include <algorithm>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/sar/detail/job/kernel.hpp"
#include "aperture/sar/detail/job/survey.hpp"

namespace aperture::sar::detail {

struct tile_lattice_points {
  lattice_axis across;
  lattice_axis down;
  extent size;
  vec3 origin;
  std::vector<lattice_point> points;

  /// `part` is in fine pixels.
  APERTURE_OUT_OF_LINE tile_lattice_points(const fine_surface& grid, const rectangle& part, const collection& data) {
    const auto axis = [](const surface_point& step, index_t first) {
      constexpr double most_metres = 500;
      const auto pixels = static_cast<int>(std::clamp(most_metres / (length(step.position) + 1e-9), 1., 256.));
      return lattice_axis{pixels, static_cast<int>(first % pixels)};
    };
    const auto [to_right, to_below] = grid.steps();
    across = axis(to_right, part.x);
    down = axis(to_below, part.y);
    size = {across.first_point(part.width - 1) + 4, down.first_point(part.height - 1) + 4};
    for (index_t i = 0; i < size.area(); ++i) {
      const surface_point point = grid.at(part.x - across.offset + (i % size.width - 1) * across.step,
                                          part.y - down.offset + (i / size.width - 1) * down.step);
      const time_span lit = data.lit_during ? data.lit_during(point.position) : time_span{};
      if (i == 0) origin = point.position;
      points.push_back({point.position - origin,
                        point.up,
                        {point.post.x, point.post.y, lit.first},
                        {point.within.x, point.within.y, lit.last}});
    }
  }
};

struct placed_tile {
  pixel_grid grid;
  /// A sphere that holds its pixels, and all the pulses that light them.
  vec3 center;
  double radius;
  pulse_range pulses;
  const double* heights = nullptr;  // if they are kept
};

/// It depends on no precision, so one copy serves both.
template <executor Executor>
class APERTURE_HIDDEN tile_placer {
  using space = memory_space_of<Executor>;

 public:
  /// No tile has more than `most_pixels` fine ones.
  tile_placer(const Executor& where, const fine_surface& grid, const collection& data, index_t most_pixels)
      : where_(where),
        grid_(grid),
        data_(data),
        coordinates_(where, {most_pixels, grid.arrays()}),
        dwells_(where, {most_pixels, data.dwell_at ? 1 : 0}),
        counts_(where, {1, 1}),
        scratch_(where) {
    backend<space>::clear(where, counts_.data(), counts_.bytes());
    if (data.lit_during) times_ = make_copy(where, host_view<const double>{data.times.data(), {data.pulses, 1}});
  }

  /// The arrays last until the next call.
  placed_tile place(const rectangle& part, const part_survey& survey) {
    placed_tile tile{{grid_.kind(), true, {{part.width, part.height}, {}, {}, {}}, grid_.coarse.up},
                     survey.center,
                     survey.radius,
                     survey.pulses};
    if (grid_.kind() != grid_kind::points) tile.grid.base = grid_.plane_of(part);
    const auto array = [&](index_t which) { return coordinates_.data() + which * tile.grid.size().area(); };
    for (index_t axis = 0; axis < std::min(grid_.arrays(), 3); ++axis) tile.grid.arrays[axis] = array(axis);
    if (grid_.arrays() % 3 == 1) tile.heights = array(grid_.arrays() - 1);
    tile.grid.dwells = dwells_.data();
    if (grid_.kind() != grid_kind::plane || data_.lit_during) interpolate(part, survey, tile);
    if (data_.dwell_at && !data_.lit_during) tile.pulses = ask_each_dwell(tile.grid);
    return tile;
  }

  /// Of every tile so far. Waits for the executor.
  [[nodiscard]] height_counts counts() const { return copy_to_host(where_, counts_)(0, 0); }
  [[nodiscard]] index_t bytes() const {
    return coordinates_.bytes() + dwells_.bytes() + times_.bytes() + scratch_.peak_bytes();
  }

 private:
  void interpolate(const rectangle& part, const part_survey& survey, placed_tile& tile) {
    const extent posts{survey.posts.width, survey.posts.height};
    const auto heights = scratch_.template take<double>(grid_.coarse.read_heights ? posts : extent{});
    if (heights) {
      host_image<double> read(posts);
      grid_.coarse.read_heights(survey.posts, read.view());
      aperture::copy(where_, read, image_view<double, space>{heights.get(), posts});
      coordinate_limits limits;
      for (index_t i = 0; i < posts.area(); ++i) limits.include({0, 0, read.data()[i]});
      const vec3 up = grid_.at(part.x + part.width / 2, part.y + part.height / 2).up;
      tile.center = tile.center + up * limits.middle().z;
      tile.radius += length(up) * limits.half_size().z + 1e-2 * survey.radius;
      where_.wait();
    }

    const tile_lattice_points lattice(grid_, part, data_);
    const auto points = scratch_.upload(where_, std::span(lattice.points));
    const auto memory = scratch_.template take<lattice_point>(extent{lattice.size.width, part.height});
    const image_view<lattice_point, space> rows{memory.get(), {lattice.size.width, part.height}};
    backend<space>::for_each(where_, rows.size(), interpolate_down<space>{points.get(), lattice.down, rows}, 20);
    const place_pixel<space> place{.rows = rows,
                                   .axis = lattice.across,
                                   .origin = lattice.origin,
                                   .kind = grid_.kind(),
                                   .has_heights = static_cast<bool>(grid_.coarse.read_heights),
                                   .patch = {heights.get(), survey.posts},
                                   .counts = counts_.data(),
                                   .coordinates = {coordinates_.data(), tile.grid.size(), 0, {coordinates_.height()}},
                                   .times = times_.data(),
                                   .pulse_count = static_cast<int>(data_.pulses),
                                   .dwells = dwells_.data()};
    backend<space>::for_each(where_, tile.grid.size(), place, 40);
  }

  /// For dwells that are not smooth. Returns the pulses that they span.
  pulse_range ask_each_dwell(pixel_grid grid) {
    const extent size = grid.size();
    const auto coordinates =
        copy_to_host(where_, image_view<double, space>{coordinates_.data(), size, 0, {coordinates_.height()}});
    for (index_t axis = 0; axis < std::min(grid_.arrays(), 3); ++axis)
      grid.arrays[axis] = coordinates.view().row(0, axis);
    host_image<dwell> dwells(size);
    const auto ask = [&](index_t column, index_t row) {
      const vec3 position = grid.position(column, row);
      dwells(column, row) = is_finite(position) ? data_.dwell_at(position) : dwell{};
    };
    backend<host_memory>::for_each(cpu{}, size, ask, 200);
    aperture::copy(where_, dwells, image_view<dwell, space>{dwells_.data(), size});
    pulse_range lit{INT32_MAX, 0};
    for (const dwell& one : std::span(dwells.data(), static_cast<std::size_t>(size.area()))) {
      if (one.count > 0) lit = {std::min(lit.first, one.first), std::max(lit.end, one.first + one.count)};
    }
    where_.wait();
    return lit.within({0, static_cast<int>(data_.pulses)});
  }

  Executor where_;
  const fine_surface& grid_;
  const collection& data_;
  image<double, space> coordinates_;
  image<dwell, space> dwells_;
  image<double, space> times_;
  image<height_counts, space> counts_;
  scratch_pool<space> scratch_;
};

}  // namespace aperture::sar::detail
