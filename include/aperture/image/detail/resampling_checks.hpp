// What `resize`, `warp` and `remap` ask of their images.
#pragma once

#include "aperture/image/detail/arguments.hpp"

namespace aperture::detail {

template <class Executor>
inline constexpr bool filters_in_hardware = Executor::tuning_type::template has<hardware_filtering_kind>;

template <class Executor, class In, class Out>
constexpr void assert_resamplable() {
  static_cast<void>(passes_checks<Executor, In, Out>);
  static_assert(!filters_in_hardware<Executor> || !Executor::tuning_type::template has<pixel_memory> ||
                    pixel_memory_of<Executor> == pixel_memory::texture,
                "tune::hardware_filtering reads a texture");
}

/// Returns whether there is anything to do.
template <class In, class Out, class Space>
bool check_resampling(std::string_view name, const image_view<In, Space>& input, const image_view<Out, Space>& output) {
  require(output.frames() == input.frames(), name, ": the output has ", output.frames(), " frames, but must have ",
          input.frames());
  require(output.empty() || !input.empty(), name, ": the input is ", input.size(), ", which has no pixels to make ",
          output.size(), " from");
  return !output.empty();
}

}  // namespace aperture::detail
