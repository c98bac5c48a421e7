// What the host learns of a part of the surface from a few of its points.
#pragma once

#include <algorithm>

#include "aperture/sar/collection.hpp"
#include "aperture/sar/detail/backprojection/job.hpp"
#include "aperture/sar/detail/backprojection/tile_bounds.hpp"
#include "aperture/sar/surface.hpp"

namespace aperture::sar::detail {

/// A surface as it is formed: with `looks` pixels for each of its own, and one layer at a time.
struct fine_surface {
  const surface& coarse;
  extent looks;
  bool needs_heights = false;                                                                  // beside the positions
  double offset = coarse.layers.empty() ? 0 : std::ranges::min(coarse.layers) + half_depth();  // along `up`

  [[nodiscard]] index_t layers() const { return std::max<index_t>(std::ssize(coarse.layers), 1); }
  [[nodiscard]] double half_depth() const {
    return coarse.layers.empty() ? 0 : (std::ranges::max(coarse.layers) - std::ranges::min(coarse.layers)) / 2;
  }
  void move_to(index_t layer) { offset = coarse.layers.empty() ? 0 : coarse.layers[static_cast<std::size_t>(layer)]; }

  [[nodiscard]] extent size() const {
    return {coarse.base.size.width * looks.width, coarse.base.size.height * looks.height};
  }
  [[nodiscard]] rectangle under(const rectangle& part) const {
    return {part.x * looks.width, part.y * looks.height, part.width * looks.width, part.height * looks.height};
  }
  [[nodiscard]] grid_kind kind() const {
    return coarse.point_at ? grid_kind::points : coarse.read_heights ? grid_kind::terrain : grid_kind::plane;
  }
  /// That a tile needs: x, y and z for points, and then its heights.
  [[nodiscard]] int arrays() const {
    const bool heights = kind() == grid_kind::terrain || (needs_heights && coarse.read_heights);
    return (kind() == grid_kind::points ? 3 : 0) + (heights ? 1 : 0);
  }

  [[nodiscard]] surface_point at(index_t column, index_t row) const {
    const auto own = [](index_t pixel, index_t each) {
      return (static_cast<double>(pixel) + 0.5) / static_cast<double>(each) - 0.5;
    };
    surface_point point = coarse.at(own(column, looks.width), own(row, looks.height));
    point.position = point.position + point.up * offset;
    return point;
  }
  [[nodiscard]] surface_point middle() const { return at(size().width / 2, size().height / 2); }

  /// From the middle pixel to the next, across and down.
  [[nodiscard]] std::pair<surface_point, surface_point> steps() const {
    const auto step = [first = middle()](const surface_point& next) {
      return surface_point{next.position - first.position, {}, next.post - first.post};
    };
    return {step(at(size().width / 2 + 1, size().height / 2)), step(at(size().width / 2, size().height / 2 + 1))};
  }

  /// Of a surface that is not curved.
  [[nodiscard]] plane plane_of(const rectangle& part) const {
    return {{part.width, part.height},
            at(part.x, part.y).position,
            coarse.base.column_step * (1 / static_cast<double>(looks.width)),
            coarse.base.row_step * (1 / static_cast<double>(looks.height))};
  }
};

struct part_survey {
  /// A sphere that holds its pixels, before heights.
  vec3 center;
  double radius = 0;
  /// The posts that it may need.
  rectangle posts{};
  bool is_outside = false;
  /// It is seldom lit by any other pulses.
  pulse_range pulses{};
  double backprojections = 0;

  /// `part` is in fine pixels.
  APERTURE_OUT_OF_LINE part_survey(const fine_surface& grid, const rectangle& part, const collection& data) {
    constexpr index_t steps = 8;
    constexpr double slack = 1.02;  // for a surface that curves between the points
    center = grid.at(part.x + part.width / 2, part.y + part.height / 2).position;
    coordinate_limits post_limits;
    coordinate_limits within;
    pulse_range lit{INT32_MAX, 0};
    time_span during{DBL_MAX, -DBL_MAX};
    for (index_t i = 0; i < (steps + 1) * (steps + 1); ++i) {
      const surface_point point = grid.at(part.x + i % (steps + 1) * (part.width - 1) / steps,
                                          part.y + i / (steps + 1) * (part.height - 1) / steps);
      require(is_finite(point.position), "the surface has a point that is not finite: ", point.position);
      radius = std::max(radius, slack * length(point.position - center));
      post_limits.include(point.post);
      within.include(point.within);
      const dwell own = data.dwell_at ? data.dwell_at(point.position) : dwell{0, static_cast<int>(data.pulses)};
      if (own.count > 0) lit = {std::min(lit.first, own.first), std::max(lit.end, own.first + own.count)};
      const time_span span = data.lit_during ? data.lit_during(point.position) : during;
      during = {std::min(during.first, span.first), std::max(during.last, span.last)};
      if (std::max(std::abs(point.within.x), std::abs(point.within.y)) <= 1) backprojections += std::max(own.count, 0);
    }
    backprojections *= static_cast<double>(part.width) * static_cast<double>(part.height) / ((steps + 1) * (steps + 1));
    is_outside = within.empty() || std::abs(within.middle().x) > 1 + slack * within.half_size().x ||
                 std::abs(within.middle().y) > 1 + slack * within.half_size().y;
    // Short dwells may begin and end between the points.
    if (const dwell all = dwell_during(during, data.times.data(), static_cast<int>(data.times.size())); all.count > 0)
      lit = {all.first, all.first + all.count};
    const int margin = 2 + lit.count() / 50;
    if (lit.count() > 0 && !is_outside)
      pulses = {lit.first - std::min(margin, lit.first),
                lit.end + std::min(margin, static_cast<int>(data.pulses) - lit.end)};
    if (!post_limits.empty())
      posts = posts_around(post_limits.middle(), post_limits.half_size() * slack + vec3{2, 2, 0}, grid.coarse.posts);
  }

 private:
  static rectangle posts_around(const vec3& middle, const vec3& reach, extent all) {
    const auto among = [](double post, index_t count) {
      return static_cast<index_t>(std::clamp(post, 0., static_cast<double>(count)));
    };
    const index_t x = among(middle.x - reach.x, all.width);
    const index_t y = among(middle.y - reach.y, all.height);
    return {x, y, among(middle.x + reach.x + 1, all.width) - x, among(middle.y + reach.y + 1, all.height) - y};
  }
};

}  // namespace aperture::sar::detail
