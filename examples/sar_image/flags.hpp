// The command line of sar_image.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "aperture/io/earth.hpp"
#include "aperture/sar/method.hpp"
#include "aperture/sar/pulses.hpp"

namespace sar_image {

namespace ap = aperture;

/// With no height it is on the file's reference surface.
struct place_flag {
  double latitude = 0;
  double longitude = 0;
  std::optional<double> height;
};

/// Pulses [first, end).
struct pulses_flag {
  ap::index_t first = 0;
  std::optional<ap::index_t> end;
};

struct flags {
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs;
  bool info = false;
  std::optional<std::string> channel;
  pulses_flag pulses;

  std::optional<ap::extent> size;
  std::optional<double> spacing;
  std::optional<ap::vec3> extent;  // in x and y
  std::optional<ap::vec3> center;
  std::optional<place_flag> center_place;
  std::optional<std::filesystem::path> heights;
  std::optional<std::filesystem::path> dem;
  bool complex = false;

  std::string window = "taylor";
  double upsample = 4;
  std::string interpolation = "cubic";
  std::string precision = "float";
  std::optional<ap::sar::phase_sign> sign;
  std::optional<double> beamwidth;
  double squint = 0;
  double range_offset = 0;
  double chirp_rate = 0;

  std::string method = "direct";
  std::optional<double> accuracy;
  bool autofocus = false;
  bool stored_autofocus = false;

  std::string device = "auto";
  std::optional<double> memory;
  bool timings = false;

  [[nodiscard]] ap::index_t pixel_bytes() const { return precision == "float" ? 8 : 16; }
  [[nodiscard]] ap::sar::projection_method projection() const {
    return method == "direct" ? ap::sar::projection_method::direct : ap::sar::projection_method::factorized;
  }
  [[nodiscard]] double accuracy_db() const { return accuracy.value_or(ap::sar::factorization_options{}.accuracy_db); }
  /// Whether the pixels lie on a map's grid.
  [[nodiscard]] bool wants_map() const;
};

/// Nothing if the user asked only for help, which has then been printed. Throws for a bad flag, and names it.
std::optional<flags> parse_flags(int argc, char** argv);

bool is_tiff(const std::filesystem::path& path);

}  // namespace sar_image
