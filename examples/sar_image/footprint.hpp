// What part of the ground a collection sees, and how finely. For a CPHD file, positions are in its image area.
#pragma once

#include "examples/sar_image/collection.hpp"

namespace sar_image {

struct footprint {
  ap::vec3 center;
  ap::vec3 extent;
  double spacing;
  /// In pixels. A full circle resolves millimetres, and all its ground would take hours.
  double longest_side;
};

footprint footprint_of(const flags& given, const collection& data, const std::optional<ap::vec3>& center);

/// An estimate of the share of the pixels that no pulse lights, or that lie beyond the profile of one that does.
double share_in_the_dark(const flags& given, const collection& data, ap::extent size,
                         const std::function<ap::vec3(ap::index_t column, ap::index_t row)>& position_of);

}  // namespace sar_image
