// Where an image's pixels are, in the same coordinates as the antenna.
#pragma once

#include "aperture/core/vec3.hpp"
#include "aperture/core/view.hpp"

namespace aperture::sar {

/// Pixel (column, row) is at `origin + column column_step + row row_step`.
struct plane {
  extent size;
  vec3 origin;
  vec3 column_step;
  vec3 row_step;

  [[nodiscard]] APERTURE_INLINE vec3 position(index_t column, index_t row) const {
    return origin + column_step * static_cast<double>(column) + row_step * static_cast<double>(row);
  }
};

/// A level plane with columns along x, rows along y, and pixel (floor(width / 2), floor(height / 2)) at `center`.
inline plane ground_plane(extent size, double spacing, vec3 center = {}) {
  const plane from_zero{size, {}, {spacing, 0, 0}, {0, spacing, 0}};
  return {size, center - from_zero.position(size.width / 2, size.height / 2), from_zero.column_step,
          from_zero.row_step};
}

/// A plane with each pixel moved by its height along `up`. A height that is not finite gives a NaN pixel.
/// `Heights` is a view of `float` or `double` in host or device memory; a plan keeps its own copy.
template <class Heights>
struct terrain {
  plane base;
  Heights heights;
  vec3 up{0, 0, 1};
};

template <class Heights, class... Up>
terrain(plane, Heights, Up...) -> terrain<Heights>;

/// Pixels anywhere, as three views of `float` or `double`; a plan keeps its own copy. It is fastest where
/// neighbours in the image are neighbours in space. A position that is not finite gives a NaN pixel.
template <class Coordinates>
struct points {
  Coordinates x;
  Coordinates y;
  Coordinates z;
};

template <class Coordinates>
points(Coordinates, Coordinates, Coordinates) -> points<Coordinates>;

/// The pulses that light a pixel, by their numbers in the collection. At most 2^22 of them count.
struct dwell {
  int first = 0;
  int count = 0;
};

/// One of the grids above, for a collection in which each pixel is lit by only some of the pulses. Its sum and its
/// pulse window span those alone. `Dwells` is a view of `dwell` in host or device memory; a plan keeps its own copy.
template <class Grid, class Dwells>
struct stripmap {
  Grid pixels;
  Dwells dwells;
};

template <class Grid, class Dwells>
stripmap(Grid, Dwells) -> stripmap<Grid, Dwells>;

}  // namespace aperture::sar
