// The command line of sar_image.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "aperture/sar/compression_options.hpp"

namespace sar_image {

namespace ap = aperture;

struct flags {
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs;
  std::optional<ap::extent> size;
  std::optional<double> spacing;
  std::optional<ap::vec3> center;
  std::optional<std::filesystem::path> heights;
  std::string window = "taylor";
  double upsample = 4;
  std::string interpolation = "cubic";
  std::string precision = "float";
  ap::sar::phase_sign sign = ap::sar::phase_sign::negative;
  std::string device = "auto";

  [[nodiscard]] ap::sar::compression_options compression(ap::extent samples) const;
};

/// Nothing if the user asked only for help, which has then been printed. Throws for a bad flag, and names it.
std::optional<flags> parse_flags(int argc, char** argv);

}  // namespace sar_image
