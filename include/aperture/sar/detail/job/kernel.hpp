// What the executor does around backprojection, for each pixel: place it on the surface, and turn its sum into what is
// written.
#pragma once

#include "aperture/sar/collection.hpp"
#include "aperture/sar/detail/backprojection/tile_shape.hpp"
#include "aperture/sar/detail/pixel_grid.hpp"
#include "aperture/sar/job_options.hpp"

namespace aperture::sar::detail {

/// Everything that varies smoothly over a surface, as numbers that are interpolated alike.
struct lattice_point {
  vec3 position;  // from the tile's origin
  vec3 up;
  vec3 post_and_first;   // the post's column and row, and when the dwell begins
  vec3 within_and_last;  // and when it ends

  /// The cubic through four points that are `stride` apart, at a fraction `t` from the second to the third.
  static APERTURE_INLINE lattice_point between(const lattice_point* points, index_t stride, double t) {
    const double before = -t * (t - 1) * (t - 2) * (1. / 6);
    const double after = -(t + 1) * t * (t - 2) * 0.5;
    const double beyond = (t + 1) * t * (t - 1) * (1. / 6);
    // Differences from the second point keep a constant exact.
    const auto cubic = [&](vec3 lattice_point::* member) APERTURE_INLINE_LAMBDA {
      const vec3 own = points[stride].*member;
      return own + ((points[0].*member - own) * before + (points[2 * stride].*member - own) * after +
                    (points[3 * stride].*member - own) * beyond);
    };
    return {cubic(&lattice_point::position), cubic(&lattice_point::up), cubic(&lattice_point::post_and_first),
            cubic(&lattice_point::within_and_last)};
  }
};

/// Along one axis, a tile's pixel 0 is `offset` pixels after its lattice's point 1. The lattice belongs to the whole
/// image, so a pixel's place does not depend on its tile.
struct lattice_axis {
  int step;
  int offset;

  [[nodiscard]] APERTURE_INLINE int first_point(index_t pixel) const {
    return (static_cast<int>(pixel) + offset) / step;
  }
  [[nodiscard]] APERTURE_INLINE double fraction(index_t pixel) const {
    return static_cast<double>((static_cast<int>(pixel) + offset) % step) / step;
  }
};

/// The first of two passes: a row of points for each row of pixels.
template <class Space>
struct interpolate_down {
  const lattice_point* lattice;
  lattice_axis axis;
  image_view<lattice_point, Space> rows;

  APERTURE_INLINE void operator()(index_t point, index_t row) const {
    rows(point, row) = lattice_point::between(lattice + axis.first_point(row) * rows.width() + point, rows.width(),
                                              axis.fraction(row));
  }
};

/// The posts under a tile.
struct height_patch {
  const double* heights = nullptr;
  rectangle part{};

  /// Bilinear. The outermost posts reach half a step beyond themselves, and a pixel on a post needs no other.
  [[nodiscard]] APERTURE_INLINE double at(double column, double row) const {
    const auto snapped = [](double post, index_t first) APERTURE_INLINE_LAMBDA {
      return ::rint(post * 0x1p24) * 0x1p-24 - static_cast<double>(first);
    };
    const auto last_x = static_cast<double>(part.width - 1);
    const auto last_y = static_cast<double>(part.height - 1);
    double x = snapped(column, part.x);
    double y = snapped(row, part.y);
    const bool is_covered = heights != nullptr && x >= -0.5 && y >= -0.5 && x <= last_x + 0.5 && y <= last_y + 0.5;
    if (!is_covered) return not_a_number<double>();
    x = smaller(larger(x, 0.), last_x);
    y = smaller(larger(y, 0.), last_y);
    const auto along = [&](double whole_row) APERTURE_INLINE_LAMBDA {
      const double* posts = heights + static_cast<index_t>(whole_row) * part.width;
      const double left = posts[static_cast<index_t>(x)];
      return left + (posts[static_cast<index_t>(::ceil(x))] - left) * (x - ::floor(x));
    };
    const double top = along(::floor(y));
    return top + (along(::ceil(y)) - top) * (y - ::floor(y));
  }
};

struct height_counts {
  unsigned long long missing;
  std::uint8_t any_found;
};

/// The second pass: a pixel's position or height, and its dwell.
template <class Space>
struct place_pixel {
  image_view<const lattice_point, Space> rows;
  lattice_axis axis;
  vec3 origin;
  grid_kind kind;
  bool has_heights;
  height_patch patch;
  height_counts* counts;
  image_view<double, Space> coordinates;  // x, y and z, if it is not a terrain; and then perhaps the height
  const double* times;                    // or null
  int pulse_count;
  dwell* dwells;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const lattice_point point = lattice_point::between(rows.row(y) + axis.first_point(x), 1, axis.fraction(x));
    const bool inside = absolute(point.within_and_last.x) <= 1 && absolute(point.within_and_last.y) <= 1;
    double height = inside ? 0 : not_a_number<double>();
    if (inside && has_heights) {
      height = patch.at(point.post_and_first.x, point.post_and_first.y);
      if (!is_finite(height)) count_one(&counts->missing);
      if (is_finite(height) && !is_marked(&counts->any_found)) set_mark(&counts->any_found);
    }
    if (coordinates.frames() % 3 == 1) coordinates(x, y, coordinates.frames() - 1) = height;
    if (kind == grid_kind::points) {
      const vec3 position = origin + (point.position + point.up * height);
      coordinates(x, y, 0) = position.x;
      coordinates(x, y, 1) = position.y;
      coordinates(x, y, 2) = position.z;
    }
    if (times != nullptr)
      dwells[y * coordinates.width() + x] =
          is_finite(height) ? dwell_during({point.post_and_first.z, point.within_and_last.z}, times, pulse_count)
                            : dwell{};
  }
};

/// The root mean power of the pixels of a block that are not NaN.
template <real T, class Pixel, class Space, class Power>
APERTURE_INLINE T root_mean_power(const image_view<Pixel, Space>& image, pixel_index block, extent size,
                                  const Power& power_of) {
  double sum = 0;
  int count = 0;
  for (index_t y = block.row * size.height; y < smaller((block.row + 1) * size.height, image.height()); ++y) {
    for (index_t x = block.column * size.width; x < smaller((block.column + 1) * size.width, image.width()); ++x) {
      const double power = power_of(image(x, y));
      if (power >= 0) sum += power, ++count;
    }
  }
  return count == 0 ? not_a_number<T>() : static_cast<T>(::sqrt(sum / count));
}

/// Normalises the sums under one pixel of the output, and finds its amplitude and its level.
template <real T, class Space>
struct finish_pixel {
  image_view<complex<T>, Space> sums;
  T factor;
  bool unreached_is_nan;
  extent looks;
  image_view<T, Space> amplitudes;  // These two may be empty.
  image_view<std::int16_t, Space> levels;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const T amplitude = root_mean_power<T>(sums, {x, y}, looks, [&](complex<T>& sum) APERTURE_INLINE_LAMBDA {
      const bool unreached = unreached_is_nan && sum.re == 0 && sum.im == 0;
      sum = unreached ? complex<T>{not_a_number<T>(), not_a_number<T>()} : sum * factor;
      return norm(complex_cast<double>(sum));
    });
    if (!amplitudes.empty()) amplitudes(x, y) = amplitude;
    if (levels.empty()) return;
    const T level = 20 * image_tile<T>::levels_per_db * std::log10(amplitude);
    levels(x, y) = is_finite(level) ? static_cast<std::int16_t>(::rint(smaller(larger(level, T{-32767}), T{32767})))
                                    : std::int16_t{INT16_MIN};
  }
};

template <real T, class Space>
struct halve_amplitudes {
  image_view<const T, Space> from;
  image_view<T, Space> to;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    to(x, y) = root_mean_power<T>(from, {x, y}, {2, 2},
                                  [](double amplitude) APERTURE_INLINE_LAMBDA { return amplitude * amplitude; });
  }
};

}  // namespace aperture::sar::detail
