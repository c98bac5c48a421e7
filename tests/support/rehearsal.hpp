// An executor that plays the GPU's tile code on the CPU.
#pragma once

#include "aperture/core/cpu.hpp"
#include "tests/support/testing.hpp"

namespace testing {

template <class... Policies>
struct rehearsal : ap::cpu {
  using tuning_type = ap::tuning<ap::detail::rehearse_gpu, Policies...>;
};

}  // namespace testing
