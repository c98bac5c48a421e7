// Some whole rows of the image, as the library wants them.
#pragma once

#include "examples/sar_image/grid.hpp"

namespace sar_image {

struct strip {
  /// A plane alone, a plane with `heights` along `up`, or else three frames of `positions`.
  ap::sar::plane level;
  ap::vec3 up{0, 0, 1};
  ap::host_image<double> heights{};
  ap::host_image<double> positions{};
  /// Empty unless it is a stripmap. They count from `first_pulse`.
  ap::host_image<ap::sar::dwell> dwells{};

  /// No other pulses light it.
  ap::index_t first_pulse = 0;
  ap::index_t pulses = 0;
  double backprojections = 0;
  double pixels_with_no_height = 0;

  /// Calls `use` with the library's grid, without its dwells.
  template <class Use>
  [[nodiscard]] auto visit_pixels(const Use& use) const {
    const auto xyz = positions.view();
    if (!xyz.empty()) return use(ap::sar::points{xyz.frame(0), xyz.frame(1), xyz.frame(2)});
    return heights.view().empty() ? use(level) : use(ap::sar::terrain{level, heights.view(), up});
  }
};

strip make_strip(const flags& given, const collection& data, const grid& pixels, ap::index_t first_row,
                 ap::index_t rows);

/// What the arrays of a strip hold for each pixel. The library keeps a copy of them too.
ap::index_t strip_bytes_per_pixel(const flags& given, const collection& data, const grid& pixels);

}  // namespace sar_image
