// Where sar_image puts its pixels.
#pragma once

#include <iomanip>

#include "examples/sar_image/recording.hpp"

namespace sar_image {

/// What an output records of its grid, and --like takes.
struct grid {
  /// In the data's own coordinates, in an image area, or on a map with the height above the ellipsoid as z.
  ap::sar::plane level;
  /// Of that map, or 0.
  int epsg = 0;
  std::optional<ap::io::image_area> area{};
  /// Whether a map is no-data outside the file's image area.
  bool clipped = false;
  std::optional<std::filesystem::path> heights{};
  std::optional<std::filesystem::path> dem{};
  int geoid = 0;
  /// The direction of heights and layers.
  ap::vec3 normal{0, 0, 1};
  std::vector<double> layers{};

  [[nodiscard]] ap::extent size() const { return level.size; }
  [[nodiscard]] double spacing() const { return length(level.column_step); }
  /// Such as "0.5" or "0.5 x 2".
  [[nodiscard]] std::string spacing_text() const {
    const std::string across = message(std::setprecision(6), spacing());
    const std::string down = message(std::setprecision(6), length(level.row_step));
    return across == down ? across : message(across, " x ", down);
  }
  [[nodiscard]] ap::vec3 center() const { return level.position(size().width / 2, size().height / 2); }
};

/// Takes from the data whatever the flags leave open.
grid choose_grid(const flags& given, const recording& input);

/// The grid of the output that --like names.
grid earlier_grid(const flags& given, const recording& input);

/// The middle of that output, if it is on the Earth.
std::optional<place_flag> earlier_place(const flags& given);

/// Opens the heights, and warns of pixels that the pulses do not reach.
ap::sar::surface surface_of(const flags& given, const recording& input, const grid& pixels);

/// What autofocus searches: the data's usual level grid around the user's centre, cut down to 2,048 pixels a side. It
/// is in the antennas' coordinates.
ap::sar::plane survey_grid(const flags& given, const recording& input);

}  // namespace sar_image
