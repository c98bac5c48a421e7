// Where sar_image puts its pixels.
#pragma once

#include "aperture/sar/grids.hpp"
#include "examples/sar_image/flags.hpp"

namespace sar_image {

struct grid {
  ap::extent size;
  double spacing = 0;
  ap::vec3 center;
  ap::host_image<double> heights;  // empty on level ground

  /// Calls `use` with the library's grid: a plane or a terrain.
  template <class Use>
  [[nodiscard]] auto visit(const Use& use) const {
    const ap::sar::plane level = ap::sar::ground_plane(size, spacing, center);
    return heights.size().area() == 0 ? use(level) : use(ap::sar::terrain{level, heights.view()});
  }
};

/// Takes from the pulses whatever the flags leave open, and warns of pixels that the pulses do not reach.
grid choose_grid(const flags& given, std::span<const ap::sar::pulse> pulses, ap::index_t samples_per_pulse);

}  // namespace sar_image
