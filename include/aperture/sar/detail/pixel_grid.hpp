// One form for the three kinds of grid. Kernels read positions only before and after their loop over pulses, so the
// kind can be a run-time value that costs no instantiation.
#pragma once

#include <array>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/math.hpp"
#include "aperture/sar/grids.hpp"
#include "aperture/sar/pulses.hpp"

namespace aperture::sar::detail {

enum class grid_kind : unsigned char { plane, terrain, points };

struct pixel_grid {
  grid_kind kind = grid_kind::plane;
  bool double_arrays = false;
  plane base;
  vec3 up;
  const void* arrays[3] = {};     // heights, or x, y and z; with no gap between rows
  const dwell* dwells = nullptr;  // likewise, or null if every pulse lights every pixel

  [[nodiscard]] APERTURE_INLINE extent size() const { return base.size; }
  [[nodiscard]] bool has_arrays() const { return kind != grid_kind::plane || dwells != nullptr; }

  [[nodiscard]] APERTURE_INLINE vec3 position(index_t column, index_t row) const {
    const index_t pixel = row * base.size.width + column;
    if (kind == grid_kind::points) return {read(0, pixel), read(1, pixel), read(2, pixel)};
    const vec3 level = base.position(column, row);
    return kind == grid_kind::plane ? level : level + up * read(0, pixel);
  }

  /// A tile that hangs over the image's edge repeats the pixels at that edge.
  [[nodiscard]] APERTURE_INLINE vec3 clamped_position(index_t column, index_t row) const {
    return position(smaller(column, base.size.width - 1), smaller(row, base.size.height - 1));
  }

  /// The same for a terrain's height alone.
  [[nodiscard]] APERTURE_INLINE double clamped_height(index_t column, index_t row) const {
    return read(0, clamped_index(column, row));
  }

  /// And for a stripmap's dwell, whose pulses `float` must count exactly, in halves.
  [[nodiscard]] APERTURE_INLINE dwell clamped_dwell(index_t column, index_t row) const {
    const dwell given = dwells[clamped_index(column, row)];
    return {given.first, smaller(larger(given.count, 0), 1 << 22)};
  }

 private:
  [[nodiscard]] APERTURE_INLINE index_t clamped_index(index_t column, index_t row) const {
    return smaller(row, base.size.height - 1) * base.size.width + smaller(column, base.size.width - 1);
  }

  [[nodiscard]] APERTURE_INLINE double read(int array, index_t pixel) const {
    return double_arrays ? static_cast<const double*>(arrays[array])[pixel]
                         : static_cast<const float*>(arrays[array])[pixel];
  }
};

/// A checked grid, with its own copy of the user's arrays: what a plan learnt by inspecting it must stay true.
template <class Space>
class owned_grid {
 public:
  template <executor Executor>
  APERTURE_HIDDEN owned_grid(const Executor& /*where*/, const plane& flat) {
    require(flat.size.width >= 0 && flat.size.height >= 0, "grid: the size ", flat.size, " is negative");
    image_bytes(flat.size, 1, sizeof(complex<float>));
    require(is_finite(flat.origin), "grid: the origin ", flat.origin, " is not finite");
    require(is_finite(flat.column_step), "grid: the column step ", flat.column_step, " is not finite");
    require(is_finite(flat.row_step), "grid: the row step ", flat.row_step, " is not finite");
    grid_.base = flat;
  }

  template <executor Executor, class Heights>
  APERTURE_HIDDEN owned_grid(const Executor& where, const terrain<Heights>& relief) : owned_grid(where, relief.base) {
    require(is_finite(relief.up), "grid: the direction up, ", relief.up, ", is not finite");
    grid_.kind = grid_kind::terrain;
    grid_.up = relief.up;
    keep(where, 0, "grid: the array of heights", as_view(relief.heights));
  }

  template <executor Executor, class Coordinates>
  APERTURE_HIDDEN owned_grid(const Executor& where, const points<Coordinates>& anywhere) {
    grid_.kind = grid_kind::points;
    grid_.base.size = as_view(anywhere.x).size();
    keep(where, 0, "grid: the array x", as_view(anywhere.x));
    keep(where, 1, "grid: the array y", as_view(anywhere.y));
    keep(where, 2, "grid: the array z", as_view(anywhere.z));
  }

  template <executor Executor, class Grid, class Dwells>
  APERTURE_HIDDEN owned_grid(const Executor& where, const stripmap<Grid, Dwells>& strip)
      : owned_grid(where, strip.pixels) {
    require_shape("grid: the array of dwells", as_view(strip.dwells), grid_.size());
    dwells_ = make_copy(where, strip.dwells);
    grid_.dwells = dwells_.data();
  }

  /// The arrays stay the caller's, and must not change.
  static owned_grid borrowing(const pixel_grid& grid) {
    owned_grid borrowed(cpu{}, grid.base);
    borrowed.grid_ = grid;
    return borrowed;
  }

  /// Some whole rows. The result borrows this grid's arrays.
  [[nodiscard]] owned_grid rows(index_t first, index_t count) const {
    owned_grid some = borrowing(grid_);
    some.grid_.base.size.height = count;
    some.grid_.base.origin = grid_.base.position(0, first);
    const index_t skipped = first * grid_.size().width;
    for (const void*& array : some.grid_.arrays) {
      if (array != nullptr) array = static_cast<const std::byte*>(array) + skipped * (grid_.double_arrays ? 8 : 4);
    }
    if (grid_.dwells != nullptr) some.grid_.dwells += skipped;
    return some;
  }

  [[nodiscard]] const pixel_grid& get() const { return grid_; }
  [[nodiscard]] index_t bytes() const {
    return storage_[0].bytes() + storage_[1].bytes() + storage_[2].bytes() + dwells_.bytes();
  }

 private:
  template <executor Executor, class View>
  APERTURE_HIDDEN void keep(const Executor& where, std::size_t array, const char* name, const View& values) {
    using value = typename View::value_type;
    static_assert(real<value>, "a grid's heights or coordinates are float or double");
    require_shape(name, values, grid_.size());
    storage_[array] = {where, {values.width() * index_t{sizeof(value)}, values.height()}};
    auto* kept = reinterpret_cast<value*>(storage_[array].data());
    aperture::copy(where, values, image_view<value, Space>{kept, values.size()});
    grid_.arrays[array] = kept;
    grid_.double_arrays = std::same_as<value, double>;
  }

  pixel_grid grid_;
  std::array<image<std::byte, Space>, 3> storage_;
  image<dwell, Space> dwells_;
};

}  // namespace aperture::sar::detail
