// Profiles' geometry, checked and in the form that the kernels read.
#pragma once

#include <vector>

#include "aperture/sar/detail/job.hpp"

namespace aperture::sar::detail {

struct usable_geometry {
  std::vector<projection_pulse> pulses;
  std::vector<vec3> receivers;
  index_t left_out = 0;

  /// `given_receivers` is empty, or has one for each profile.
  APERTURE_OUT_OF_LINE usable_geometry(std::span<const profile_geometry> profiles,
                                       std::span<const vec3> given_receivers, phase_sign sign)
      : receivers(given_receivers.begin(), given_receivers.end()) {
    pulses.reserve(profiles.size());
    for (const profile_geometry& profile : profiles) {
      const std::size_t number = pulses.size();
      if (!is_usable(profile) || (!receivers.empty() && !is_finite(receivers[number]))) {
        pulses.push_back(pulse_left_out);
        if (!receivers.empty()) receivers[number] = {};
        ++left_out;
        continue;
      }
      require(profile.bin_spacing != 0, "backprojection: the bin spacing of pulse ", number, " is 0");
      require(profile.carrier != 0 || profile.phase_correction == 0, "backprojection: pulse ", number,
              " has a phase correction, but its carrier is 0");
      pulses.push_back(projection_pulse::from(profile, sign));
    }
  }
};

}  // namespace aperture::sar::detail
