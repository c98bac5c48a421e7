// The checks that every call makes of its images and its tuning.
#pragma once

#include <string_view>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/scratch.hpp"
#include "aperture/image/detail/readers.hpp"
#include "aperture/image/detail/tile_style.hpp"

namespace aperture::detail {

template <class Executor, class In, class Out>
constexpr void assert_memory() {
  using space = memory_space_of<Executor>;
  static_assert(std::same_as<typename view_of<const In>::memory_space, space>,
                "the input must be in the executor's memory");
  static_assert(image_of<Out, typename view_of<Out>::value_type, space>,
                "the output must be writable and in the executor's memory");
}

/// Whether a tuning holds only the policies that all tile code takes, and those of the kinds `More`.
template <class Executor, class... More>
inline constexpr bool has_tile_policies_and =
    Executor::tuning_type::template has_only<block_shape, pixels_per_thread_kind, columns_per_thread_kind,
                                             resident_blocks_kind, pixel_memory, rehearsal_kind, More...>;

inline void require_border(std::string_view name, border_mode border) {
  require(border <= border_mode::wrap, name, ": border is ", static_cast<int>(border), ", which is no border_mode");
}

template <class In, class Out, class Space>
auto texture_reader_of(std::string_view name, const In& input, const image_view<Out, Space>& output) {
  static_assert(requires { input.ref(); }, "this tuning needs a `texture` as the input");
  require(!may_overlap(as_view(input), output), name, ": the output overlaps the texture");
  return texture_reader<decltype(input.ref())>{input.ref()};
}

/// The image itself, or a copy in `scratch` where the output would overwrite pixels that are still to be read.
/// A `per_pixel` op may write each pixel over its own input.
template <class Pixel, executor Executor>
class safe_input {
  using space = memory_space_of<Executor>;

 public:
  template <class Out>
  safe_input(const Executor& where, const image_view<const Pixel, space>& input, const image_view<Out, space>& output,
             bool per_pixel)
      : scratch_(where, scratch_life::call), view_(input) {
    const bool in_place = per_pixel && sizeof(Pixel) == sizeof(Out) && input.pitch() == output.pitch() &&
                          input.frame_stride() == output.frame_stride() &&
                          static_cast<const void*>(input.data()) == output.data();
    if (in_place || !may_overlap(input, output)) return;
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

}  // namespace aperture::detail
