// An image cut into rectangular subimages, each within a box.
#pragma once

#include <vector>

#include "aperture/sar/detail/backprojection/job.hpp"
#include "aperture/sar/detail/backprojection/tile_bounds.hpp"

namespace aperture::sar::detail {

/// Finds a frame for a grid of points, from the mean steps between some of them.
struct follow_points {
  pixel_grid grid;
  scene_frame* frame;

  APERTURE_INLINE void operator()(index_t /*x*/, index_t /*y*/) const {
    constexpr int steps = 16;
    const extent stride{divide_up(grid.size().width, steps), divide_up(grid.size().height, steps)};
    vec3 across;
    vec3 down;
    for (int sample = 0; sample < steps * steps; ++sample) {
      const pixel_index pixel{sample % steps * stride.width, sample / steps * stride.height};
      const vec3 here = grid.clamped_position(pixel.column, pixel.row);
      const vec3 to_right = grid.clamped_position(pixel.column + stride.width, pixel.row) - here;
      const vec3 to_below = grid.clamped_position(pixel.column, pixel.row + stride.height) - here;
      if (is_finite(to_right)) across = across + to_right;
      if (is_finite(to_below)) down = down + to_below;
    }
    *frame = scene_frame::along(across, down);
  }
};

/// Finds the box of one cell. On a plane the corners are enough, and a cell that hangs over the edge is taken whole,
/// as a tile is. An image that is thinner than a cell would then lie all along the faces, where the error is largest.
struct measure_cell {
  pixel_grid grid;
  scene_frame frame;
  extent cell;
  coordinate_limits* boxes;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const bool flat =
        grid.kind == grid_kind::plane && grid.size().width >= cell.width && grid.size().height >= cell.height;
    const extent stride = flat ? cell : extent{1, 1};
    coordinate_limits box;
    for (index_t row = y * cell.height; row <= (y + 1) * cell.height; row += stride.height) {
      for (index_t column = x * cell.width; column <= (x + 1) * cell.width; column += stride.width)
        box.include(frame.to_local(flat ? grid.base.position(column, row) : grid.clamped_position(column, row)));
    }
    boxes[y * divide_up(grid.size().width, cell.width) + x] = box;
  }
};

/// The dwells of some pixels of a stripmap. Those that have no position or no pulses do not count.
struct dwell_limits {
  pulse_range core{INT32_MIN, INT32_MAX};  // lights them all
  pulse_range span{INT32_MAX, INT32_MIN};  // lights any
  int shortest = INT32_MAX;
  int longest = 0;

  APERTURE_INLINE void include(const dwell_limits& other) {
    core = core.within(other.core);
    span = {smaller(span.first, other.span.first), larger(span.end, other.span.end)};
    shortest = smaller(shortest, other.shortest);
    longest = larger(longest, other.longest);
  }
};

struct measure_cell_dwells {
  pixel_grid grid;
  extent cell;
  image_view<dwell_limits, host_memory> limits;  // in the executor's memory, whichever that is

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    dwell_limits all;
    for (index_t row = y * cell.height; row < (y + 1) * cell.height; ++row) {
      for (index_t column = x * cell.width; column < (x + 1) * cell.width; ++column) {
        const dwell own = grid.clamped_dwell(column, row);
        const pulse_range pulses{own.first,
                                 static_cast<int>(smaller<index_t>(index_t{own.first} + own.count, INT32_MAX))};
        if (own.count > 0 && is_finite(grid.clamped_position(column, row)))
          all.include({pulses, pulses, own.count, own.count});
      }
    }
    limits(x, y) = all;
  }
};

/// The means, over a stripmap's pixels, of the shares of some pulses that go each way.
struct dwell_shares {
  double merged = 1;
  double fringe = 0;
};

/// Subimages of one size, numbered row by row.
struct subimage_layout {
  extent size;                // of each, in pixels
  extent count;               // across and down
  std::vector<vec3> centers;  // NaN for one that has no pixel
  vec3 half_size;             // of a box that holds any of them
};

/// A grid's smallest subimages, of which all others are made.
class cell_boxes {
 public:
  /// Waits for the executor, unless the grid is a plane.
  template <executor Executor>
  APERTURE_HIDDEN cell_boxes(const Executor& where, const pixel_grid& grid, extent cell)
      : image_(grid.size()), cell_(cell), frame_(scene_frame::along(grid.base.column_step, grid.base.row_step)) {
    using space = memory_space_of<Executor>;
    if (grid.kind == grid_kind::points) {
      image<scene_frame, space> found(where, {1, 1});
      backend<space>::for_each(where, {1, 1}, follow_points{grid, found.data()});
      frame_ = copy_to_host(where, found)(0, 0);
    }
    if (grid.kind == grid_kind::plane) {
      boxes_ = host_image<coordinate_limits>(count_of(cell));
      backend<host_memory>::for_each(cpu{.threads = 1}, boxes_.size(), measure_cell{grid, frame_, cell, boxes_.data()});
    } else {
      image<coordinate_limits, space> found(where, count_of(cell));
      backend<space>::for_each(where, found.size(), measure_cell{grid, frame_, cell, found.data()}, 4 * cell.area());
      boxes_ = copy_to_host(where, found);
    }
    for (const coordinate_limits& box : std::span(boxes_.data(), static_cast<std::size_t>(boxes_.size().area()))) {
      whole_.include(box);
      largest_ = each_larger(largest_, box.half_size());
      filled_share_ += box.empty() ? 0 : 1 / static_cast<double>(boxes_.size().area());
    }
    if (grid.dwells == nullptr) return;
    image<dwell_limits, space> found(where, count_of(cell));
    backend<space>::for_each(where, found.size(), measure_cell_dwells{grid, cell, {found.data(), found.size()}},
                             4 * cell.area());
    dwells_ = copy_to_host(where, found);
    dwell_limits all;
    for (index_t i = 0; i < dwells_.size().area(); ++i) all.include(dwells_.data()[i]);
    shortest_dwell_ = std::max(all.shortest, all.longest / 4);
  }

  [[nodiscard]] extent image_size() const { return image_; }
  [[nodiscard]] extent cell_size() const { return cell_; }
  [[nodiscard]] const scene_frame& frame() const { return frame_; }
  [[nodiscard]] const coordinate_limits& whole() const { return whole_; }
  /// Of the cells, those that have a pixel with a position.
  [[nodiscard]] double filled_share() const { return filled_share_; }
  [[nodiscard]] bool has_dwells() const { return dwells_.data() != nullptr; }
  /// The merges allow for a window that varies as fast as this dwell's. Pixels with a shorter one get none.
  [[nodiscard]] int shortest_dwell() const { return shortest_dwell_; }

  [[nodiscard]] extent count_of(extent subimage) const {
    return {divide_up(image_.width, subimage.width), divide_up(image_.height, subimage.height)};
  }

  /// A quick guess at `cut(subimage).half_size`. It takes heights to grow as a random walk does.
  [[nodiscard]] vec3 rough_half_size(extent subimage) const {
    const double across = static_cast<double>(subimage.width) / static_cast<double>(cell_.width);
    const double down = static_cast<double>(subimage.height) / static_cast<double>(cell_.height);
    const vec3 most = whole_.half_size();
    return {std::min(most.x, largest_.x * across), std::min(most.y, largest_.y * down),
            std::min(most.z, largest_.z * std::sqrt(std::max(across, down)))};
  }

  /// `subimage` is a whole number of cells each way.
  [[nodiscard]] APERTURE_OUT_OF_LINE subimage_layout cut(extent subimage) const {
    subimage_layout layout{subimage, count_of(subimage), {}, {}};
    for (index_t number = 0; number < layout.count.area(); ++number) {
      const coordinate_limits box = joined(boxes_, subimage, number);
      layout.centers.push_back(box.empty() ? vec3{not_a_number<double>()} : frame_.to_world(box.middle()));
      layout.half_size = each_larger(layout.half_size, box.half_size());
    }
    return layout;
  }

  /// For each subimage of a stripmap, those of `pulses` that light all of it. Where there are none it is [0, 0).
  [[nodiscard]] std::vector<pulse_range> cores(extent subimage, pulse_range pulses) const {
    std::vector<pulse_range> all;
    for (index_t number = 0; number < count_of(subimage).area(); ++number) {
      const dwell_limits limits = joined(dwells_, subimage, number);
      const pulse_range core = limits.core.within(pulses);
      all.push_back(limits.longest > 0 && limits.shortest >= shortest_dwell_ && core.count() > 0 ? core
                                                                                                 : pulse_range{});
    }
    return all;
  }

  [[nodiscard]] APERTURE_OUT_OF_LINE dwell_shares shares(extent subimage, pulse_range pulses) const {
    if (!has_dwells()) return {};
    const double each = 1 / (static_cast<double>(pulses.count()) * filled_share_);
    dwell_shares mean{0, 0};
    for (const pulse_range& core : cores(subimage, pulses))
      mean.merged += core.count() * each / static_cast<double>(count_of(subimage).area());
    for (index_t i = 0; i < dwells_.size().area(); ++i)
      mean.fringe += dwells_.data()[i].span.within(pulses).count() * each / static_cast<double>(dwells_.size().area());
    mean.fringe = std::max(mean.fringe - mean.merged, 0.);
    return mean;
  }

 private:
  template <class Limits>
  [[nodiscard]] Limits joined(const host_image<Limits>& of_cells, extent subimage, index_t number) const {
    const extent cells{subimage.width / cell_.width, subimage.height / cell_.height};
    const pixel_index first = tiling{of_cells.size(), cells}.corner(number);
    Limits all;
    for (index_t y = first.row; y < std::min(first.row + cells.height, of_cells.height()); ++y) {
      for (index_t x = first.column; x < std::min(first.column + cells.width, of_cells.width()); ++x)
        all.include(of_cells(x, y));
    }
    return all;
  }

  extent image_;
  extent cell_;
  scene_frame frame_;
  host_image<coordinate_limits> boxes_;
  coordinate_limits whole_;
  vec3 largest_;
  double filled_share_ = 0;
  host_image<dwell_limits> dwells_;
  int shortest_dwell_ = 0;
};

}  // namespace aperture::sar::detail
