// Finding and opening sar_image's pulses.
#pragma once

#include "examples/sar_image/recording.hpp"

namespace sar_image {

/// One CPHD file, one folder or archive of arrays, Gotcha files, or none of those.
struct input {
  std::filesystem::path cphd_file;
  std::filesystem::path arrays;
  std::vector<std::filesystem::path> gotcha_files;

  /// Every file that would be read.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

/// A folder's .mat files are taken in natural order: az2 before az10.
input find_input(const std::vector<std::filesystem::path>& arguments);

/// With no input it simulates a scene. Throws for a flag that does not suit the input. `center` places
/// Earth-centred arrays.
recording open_input(const input& source, const flags& given, const std::optional<place_flag>& center);

}  // namespace sar_image
