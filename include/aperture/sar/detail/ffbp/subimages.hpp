// An image cut into rectangular subimages, each within a box.
#pragma once

#include <vector>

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

/// Subimages of one size, numbered row by row.
struct subimage_layout {
  extent size;   // of each, in pixels
  extent count;  // across and down
  std::vector<vec3> centers;
  vec3 half_size;  // of a box that holds any of them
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
    }
  }

  [[nodiscard]] extent image_size() const { return image_; }
  [[nodiscard]] extent cell_size() const { return cell_; }
  [[nodiscard]] const scene_frame& frame() const { return frame_; }
  [[nodiscard]] const coordinate_limits& whole() const { return whole_; }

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
    const extent cells{subimage.width / cell_.width, subimage.height / cell_.height};
    subimage_layout layout{subimage, count_of(subimage), {}, {}};
    for (index_t number = 0; number < layout.count.area(); ++number) {
      const index_t left = number % layout.count.width * cells.width;
      const index_t top = number / layout.count.width * cells.height;
      coordinate_limits box;
      for (index_t y = top; y < std::min(top + cells.height, boxes_.height()); ++y) {
        for (index_t x = left; x < std::min(left + cells.width, boxes_.width()); ++x) box.include(boxes_(x, y));
      }
      layout.centers.push_back(frame_.to_world((box.empty() ? whole_ : box).middle()));
      layout.half_size = each_larger(layout.half_size, box.half_size());
    }
    return layout;
  }

 private:
  extent image_;
  extent cell_;
  scene_frame frame_;
  host_image<coordinate_limits> boxes_;
  coordinate_limits whole_;
  vec3 largest_;
};

}  // namespace aperture::sar::detail
