// Where sar_image puts its pixels.
#pragma once

#include "aperture/io/npy.hpp"
#include "examples/sar_image/collection.hpp"
#include "examples/sar_image/maps/maps.hpp"

namespace sar_image {

struct grid {
  /// In the data's own coordinates, in a CPHD file's image area, or on a map with the height above the ellipsoid as z.
  ap::sar::plane level;
  double spacing = 0;
  /// Null where there is none.
  std::unique_ptr<projection> map{};
  std::unique_ptr<elevation_model> dem{};
  std::unique_ptr<ap::io::npy_file> heights{};

  [[nodiscard]] ap::extent size() const { return level.size; }
  [[nodiscard]] ap::vec3 center() const { return level.position(size().width / 2, size().height / 2); }
};

/// Takes from the data whatever the flags leave open, and warns of pixels that the pulses do not reach.
grid choose_grid(const flags& given, const collection& data);

inline constexpr ap::index_t survey_side = 2048;

/// The data's usual grid around the user's centre, cut down to `survey_side` pixels.
grid survey_grid(const flags& given, const collection& data);

}  // namespace sar_image
