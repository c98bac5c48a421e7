// A tuning, read as backprojection's choices.
#pragma once

#include "aperture/sar/pulses.hpp"
#include "aperture/sar/tuning.hpp"

namespace aperture::sar::detail {

template <class Tuning>
struct projection_policies {
  static_assert(Tuning::template has_only<block_shape, pixels_per_thread_kind, resident_blocks_kind, profile_memory,
                                          pulse_memory, range_model, launch_per_pulse_kind>,
                "this tuning holds a policy that backprojection does not have");

  static constexpr bool per_pulse = Tuning::template has<launch_per_pulse_kind>;
  static constexpr bool in_constant =
      per_pulse || Tuning::template value_or<pulse_memory>(pulse_memory::global) == pulse_memory::constant;
  static constexpr auto profiles = Tuning::template value_or<profile_memory>(profile_memory::shared);
  static constexpr int pulses_per_launch = per_pulse ? 1 : (in_constant ? 512 : 32768);

  static constexpr bool allows(range_model model) {
    return !per_pulse && Tuning::template value_or<range_model>(model) == model;
  }
  static constexpr bool untiled = per_pulse || (Tuning::template has<range_model> && allows(range_model::direct));

  // NOLINTNEXTLINE(misc-redundant-expression): it overlooks the template arguments
  static_assert(!per_pulse || !(Tuning::template has<range_model> || Tuning::template has<pulse_memory>),
                "tune::launch_per_pulse already decides the model and the pulses' memory");
  static_assert(!untiled || !(Tuning::template has<pixels_per_thread_kind> ||
                              (Tuning::template has<profile_memory> && profiles == profile_memory::shared)),
                "without tiles there is one pixel to a thread, and nothing is staged in shared memory");
};

}  // namespace aperture::sar::detail
