// The geometry of the pulses that wait for their block to fill.
#pragma once

#include <vector>

#include "aperture/sar/pulses.hpp"

namespace aperture::sar::detail {

struct waiting_pulses {
  std::vector<pulse> pulses;
  std::vector<vec3> receivers;
  std::vector<sample_band> bands;
  bool bistatic = false;
  bool banded = false;

  template <real T, class Space>
  void append(const pulse_block<T, Space>& block) {
    bistatic = bistatic || !block.receivers.empty();
    banded = banded || !block.bands.empty();
    for (std::size_t i = 0; i < block.pulses.size(); ++i) {
      pulses.push_back(block.pulses[i]);
      receivers.push_back(block.receivers.empty() ? block.pulses[i].position : block.receivers[i]);
      bands.push_back(block.bands.empty() ? sample_band{0, block.samples.width()} : block.bands[i]);
    }
  }

  [[nodiscard]] index_t count() const { return std::ssize(pulses); }

  template <real T, class Space>
  [[nodiscard]] pulse_block<T, Space> with(image_view<const complex<T>, Space> samples) const {
    return {samples.rows(0, count()),
            pulses,
            {receivers.data(), bistatic ? receivers.size() : 0},
            {bands.data(), banded ? bands.size() : 0}};
  }
};

}  // namespace aperture::sar::detail
