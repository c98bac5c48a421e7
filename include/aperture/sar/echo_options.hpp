// How echoes were recorded in time.
#pragma once

#include <optional>
#include <vector>

#include "aperture/core/complex.hpp"

namespace aperture::sar {

/// In hertz, with the carrier.
struct frequency_band {
  double low = 0;
  double high = 0;
};

/// With a pulse p, a target of amplitude A at the two-way delay T records A p(t - T) exp(sign j 2 pi carrier T). Times
/// are in seconds from the start of the transmitted pulse, and frequencies in hertz.
struct echo_options {
  double sample_rate = 0;
  /// Real echoes have none.
  double carrier = 0;
  /// The time of each pulse's first sample; or one for each pulse, which then replace it.
  double first_delay = 0;
  std::vector<double> delays{};

  /// The pulse is exp(j pi chirp_rate (t - pulse_length / 2)^2), or a replica at the echoes' rate. With neither it is
  /// already short, and p(0) is 1.
  double chirp_rate = 0;
  double pulse_length = 0;
  std::vector<complex<double>> replica{};

  /// The frequencies that are kept.
  std::optional<frequency_band> band = std::nullopt;
  /// Takes each pulse's mean from it, as unsigned samples need. Real echoes always lose theirs.
  bool remove_mean = false;
};

}  // namespace aperture::sar
