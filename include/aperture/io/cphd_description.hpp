// What a CPHD file says of itself. Needs no other library.
#pragma once

#include <string>
#include <vector>

#include "aperture/sar/pulses.hpp"

namespace aperture::io {

struct cphd_channel {
  std::string name;
  index_t vectors = 0;
  index_t samples = 0;
  /// Such as "VH", or empty.
  std::string polarization;
};

/// Text is as the file has it, with control characters replaced, and empty where it has none.
struct cphd_description {
  std::string version;
  std::string collector;
  std::string collection;
  std::string mode;
  std::string start_time;
  /// "CI2", "CI4" or "CF8".
  std::string format;
  sar::phase_sign sign = sar::phase_sign::negative;
  std::vector<cphd_channel> channels;
  /// The mean `TDTropoSRP` of the chosen channel, in seconds.
  double troposphere = 0;
  /// If the image area is not as the file states it, why.
  std::string area_note{};
  std::string classification{};
  /// The transmitter's name. It is empty unless the file calls itself bistatic.
  std::string illuminator{};
};

}  // namespace aperture::io
