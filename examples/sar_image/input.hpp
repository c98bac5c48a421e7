// Finding and reading sar_image's pulses.
#pragma once

#include <filesystem>
#include <vector>

#include "aperture/sar/pulses.hpp"

namespace sar_image {

/// One folder of arrays, or Gotcha files, or neither.
struct input {
  std::filesystem::path array_folder;
  std::vector<std::filesystem::path> gotcha_files;

  [[nodiscard]] bool empty() const { return array_folder.empty() && gotcha_files.empty(); }
  /// Every file that would be read.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

/// A folder's .mat files are taken in natural order: az2 before az10.
input find_input(const std::vector<std::filesystem::path>& arguments);

template <aperture::real T>
aperture::sar::phase_history<T> read_input(const input& source);

}  // namespace sar_image
