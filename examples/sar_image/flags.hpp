// The command line of sar_image.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "aperture/io/earth.hpp"
#include "aperture/sar/echo_options.hpp"
#include "aperture/sar/job_options.hpp"
#include "examples/support/text.hpp"

namespace sar_image {

namespace ap = aperture;
using support::message;
using support::require;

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
  std::string dwell = "auto";
  std::string troposphere = "none";

  std::optional<ap::extent> size;
  std::optional<ap::vec3> spacing;  // These two are along the columns' axis as x, and the rows' as y.
  std::optional<ap::vec3> extent;
  std::optional<std::array<ap::vec3, 2>> axes;  // unit vectors
  std::vector<double> layers;
  std::optional<ap::vec3> center;
  std::optional<place_flag> center_place;
  std::optional<std::filesystem::path> heights;
  std::optional<std::filesystem::path> dem;
  int geoid = 0;  // an EPSG code
  std::optional<std::filesystem::path> like;

  bool complex = false;
  bool baseband = false;
  std::string scale = "point";
  /// Empty for auto.
  std::optional<ap::extent> looks;
  std::optional<std::pair<double, double>> decibels;

  /// Each is empty unless it was given.
  std::string window;
  std::string range_window;
  std::string pulse_window;
  double upsample = 4;
  std::string interpolation = "cubic";
  std::string precision = "float";
  std::optional<ap::sar::phase_sign> sign;
  std::optional<double> beamwidth;
  double squint = 0;
  double range_offset = 0;
  double chirp_rate = 0;
  std::optional<double> wave_speed;
  std::optional<ap::sar::frequency_band> band;

  /// Of echoes.
  std::optional<double> sample_rate;
  std::optional<double> first_delay;
  std::optional<double> carrier;
  std::optional<double> pulse_length;

  std::string method = "auto";
  std::optional<double> accuracy;
  bool autofocus = false;
  bool stored_autofocus = false;

  std::string device = "auto";
  std::optional<double> memory;
  bool timings = false;

  [[nodiscard]] bool writes(std::string_view extension) const;
  /// Whether the pixels lie on a map's grid, unless --like says otherwise.
  [[nodiscard]] bool wants_map() const { return dem || writes(".tif"); }
  /// Those that chose the grid, such as "--size and --center". It is empty if none did.
  [[nodiscard]] std::string grid_flags() const;
  [[nodiscard]] ap::sar::job_options job() const;
};

/// Nothing if the user asked only for help, which has then been printed. Throws for a bad flag, and names it.
std::optional<flags> parse_flags(int argc, char** argv);

/// In lower case, with ".tif" for ".tiff" and ".nitf" for ".ntf".
std::string format_of(const std::filesystem::path& output);

}  // namespace sar_image
