// The checks that every filter and resampler makes of its images and its tuning.
#pragma once

#include <string_view>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/arguments.hpp"
#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/image/detail/complex_parts.hpp"
#include "aperture/image/detail/readers.hpp"
#include "aperture/image/detail/tile_style.hpp"

namespace aperture::detail {

/// What a call asks of its two pixel types. `linear` is `same_channels`, with a complex pixel as two.
enum class pixel_rule : unsigned char { any, channel_types, same_channels, linear };

template <class In, class Out, pixel_rule Rule>
struct pixel_check {
  static constexpr bool known = Rule == pixel_rule::any || (pixel_type<In> && pixel_type<Out>);
  static constexpr bool alike = Rule != pixel_rule::same_channels || channel_count<In> == channel_count<Out>;
  static_assert(known, "a channel is uint8_t, uint16_t, int16_t, half, float or double");
  static_assert(!known || alike, "the output must have as many channels as the input");
  static constexpr bool passed = known && alike;
};

template <class In, class Out>
struct pixel_check<In, Out, pixel_rule::linear> : pixel_check<parts_of<In>, parts_of<Out>, pixel_rule::same_channels> {
};

template <class Executor, class In, class Out, pixel_rule Rule = pixel_rule::same_channels>
inline constexpr bool passes_checks =
    memory_check<Executor, In, Out>::passed &&
    // NOLINTNEXTLINE(modernize-avoid-c-style-cast): it takes the template argument for a cast
    pixel_check<typename view_of<const In>::value_type, typename view_of<Out>::value_type, Rule>::passed;

/// Whether a tuning holds only the policies that all tile code takes, and those of the kinds `More`.
template <class Executor, class... More>
inline constexpr bool has_tile_policies_and =
    Executor::tuning_type::template has_only<block_shape, pixels_per_thread_kind, columns_per_thread_kind,
                                             resident_blocks_kind, pixel_memory, rehearsal_kind, More...>;

template <class In, class Out, class Space>
auto texture_reader_of(std::string_view name, const In& input, const image_view<Out, Space>& output) {
  static_assert(requires { input.ref(); }, "this tuning needs a `texture` as the input");
  require(!may_overlap(as_view(input), output), name, ": the output overlaps the texture");
  return texture_reader<decltype(input.ref())>{input.ref()};
}

/// The image itself, or a copy in `scratch` where the output would overwrite pixels that are still to be read.
/// A `per_pixel` op may write each pixel over its own input.
template <class Pixel, executor Executor>
class APERTURE_HIDDEN safe_input {
  using space = memory_space_of<Executor>;

 public:
  template <class Out>
  safe_input(const Executor& where, const image_view<const Pixel, space>& input, const image_view<Out, space>& output,
             bool per_pixel)
      : scratch_(where, scratch_life::call), view_(input) {
    if ((per_pixel && is_same_memory(input, output)) || !may_overlap(input, output)) return;
    copy_ = scratch_.template take<Pixel>(input.size(), input.frames());
    const image_view<Pixel, space> copied{copy_.get(), input.size(), 0, {input.frames()}};
    aperture::copy(where, input, copied);
    view_ = copied;
  }

  [[nodiscard]] const image_view<const Pixel, space>& view() const { return view_; }

 private:
  scratch_pool<space> scratch_;
  typename scratch_pool<space>::template buffer<Pixel> copy_{nullptr, {}};
  image_view<const Pixel, space> view_;
};

template <class Executor>
inline constexpr bool filters_in_hardware = Executor::tuning_type::template has<hardware_filtering_kind>;

template <class Executor, class In, class Out>
constexpr void assert_resamplable() {
  static_cast<void>(passes_checks<Executor, In, Out, pixel_rule::linear>);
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
