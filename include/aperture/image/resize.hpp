// Resizing by any ratio.
#pragma once

#include "aperture/image/detail/resampling_chain/launch.hpp"
#include "aperture/image/detail/resize/launch.hpp"
#include "aperture/image/detail/warp/launch.hpp"

namespace aperture {

struct resize_options {
  interpolation filter = interpolation::linear;
  /// Widens the filter by the ratio where the image shrinks, so that every pixel counts. The weights are Pillow's: taps
  /// beyond the edge are dropped, the cubic has A = -0.5, and `nearest` becomes its BOX. `area` needs no widening.
  bool antialias = false;
  /// For two or four channels, of which the last is straight alpha. Each colour counts as much as its alpha, so
  /// transparent pixels leave no fringe. The result has straight alpha too, and no colour where that is 0.
  bool premultiply = false;
};

/// The most rows, and the most channels in a row, that `resize` takes or makes.
inline constexpr index_t longest_resize_side = index_t{1} << 30;

namespace detail {

inline void require_resizable(interpolation filter, extent input, extent output, int channels) {
  require(filter <= interpolation::area, "resize: filter is ", static_cast<int>(filter), ", which is no interpolation");
  for (const auto& [name, size] : {std::pair{"input", input}, {"output", output}}) {
    require(size.width * channels <= longest_resize_side && size.height <= longest_resize_side, "resize: the ", name,
            " is ", size, ", but may have at most ", longest_resize_side, " rows, and as many channels in a row");
  }
}

template <executor Executor, class In, class Out, class Space>
APERTURE_HIDDEN void resize_by_alpha(const Executor& where, const image_view<const In, Space>& input,
                                     const image_view<Out, Space>& output, const resize_options& options) {
  const safe_input<In, Executor> safe(where, input, output, false);
  const placement boxes = whole_frames(input.size(), output.size(), options.filter, options.antialias);
  launch_weighted<true>(resampling_source<In, image_view<const In, Space>, pixel_ops<>>{safe.view(), {}},
                        resampling_sink<Out, image_view<Out, Space>, pixel_ops<>>{output, {}},
                        [&](const auto& source, const auto& sink, const auto& /*borders*/) {
                          launch_crops(where, source, sink, output.frames(), boxes, {});
                        });
}

/// The texture unit's resize is a warp.
template <executor Executor, class In, class Out, class Space>
APERTURE_HIDDEN void resize_in_hardware(const Executor& where, const In& input, const image_view<Out, Space>& output,
                                        const resize_axis& across, const resize_axis& down) {
  static_assert(tap_memory_of<Executor> == tap_memory::automatic,
                "with tune::hardware_filtering there are no taps to keep");
  require(across.filter == interpolation::linear && !across.antialias,
          "resize: the texture unit filters only linearly, with no antialiasing");
  const matrix_map map{{{across.scale, 0, (across.scale - 1) / 2}, {0, down.scale, (down.scale - 1) / 2}}};
  with_bordered_image("resize", where, input, output, border_mode::replicate, 0, [&](auto, const auto& image) {
    launch_warp<interpolation::linear, warp_source::filtered>(where, image, map, output);
  });
}

template <bool MayHaveAlpha, executor Executor, class In, class Out>
APERTURE_HIDDEN void run_resize(const Executor& where, const In& input, Out&& output, const resize_options& options) {
  using space = memory_space_of<Executor>;
  using in = typename view_of<const In>::value_type;
  constexpr int channels = channel_count<in>;
  assert_resamplable<Executor, In, Out>();
  static_assert(has_tile_policies_and<Executor, tap_memory, hardware_filtering_kind>,
                "the tuning holds a policy that does not apply to resize");
  const image_view<const in, space> source = as_view(input);
  const auto target = as_view(output);
  require_resizable(options.filter, source.size(), target.size(), channels);
  require(MayHaveAlpha || !options.premultiply,
          "resize: premultiply needs pixels of two or four channels, the last of them alpha");
  if (!check_resampling("resize", source, target)) return;
  if constexpr (MayHaveAlpha) {
    if (options.premultiply) return resize_by_alpha(where, source, target, options);
  }

  const auto axis = [&](index_t from, index_t to) {
    return resize_axis{static_cast<int>(from), static_cast<int>(to), options.filter, options.antialias};
  };
  const resize_axis across = axis(source.width(), target.width());
  const resize_axis down = axis(source.height(), target.height());
  [[maybe_unused]] const auto launch = [&]<class Input>(const Input& rows) {
    using out = channel_of<typename view_of<Out>::value_type>;
    launch_resize(where, resize_job<Input, out, space>{rows, as_channels(target), across, down, channels});
  };
  if constexpr (filters_in_hardware<Executor>) {
    resize_in_hardware(where, input, target, across, down);
  } else if constexpr (pixel_memory_of<Executor> == pixel_memory::texture) {
    auto reader = texture_reader_of("resize", input, target);
    launch(texture_channels<in, decltype(reader)>{reader});
  } else {
    const safe_input<in, Executor> safe(where, source, target, false);
    launch(as_channels(safe.view()));
  }
}

}  // namespace detail

/// Resizes every frame to the output's size. Output pixel x samples the input at (x + 0.5) S / D - 0.5, where S and D
/// are their widths, and likewise down; the edge is replicated. The output's channels may be of another type.
///
/// From an integer type to itself, `linear` equals OpenCV's INTER_LINEAR_EXACT. Everything else is computed in `float`
/// (`double` if either image is) and rounded once. An output that overlaps the input is right too, and costs a copy.
///
/// Throws `argument_error` if the frame counts differ, the input is empty and the output is not, a side is beyond
/// `longest_resize_side`, the filter is out of range, or there is no alpha to premultiply by.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void resize(const Executor& where, const In& input, Out&& output, const resize_options& options = {}) {
  if constexpr (detail::passes_checks<Executor, In, Out, detail::pixel_rule::linear>) {
    detail::run_resize<detail::has_alpha<typename view_of<const In>::value_type>>(where, detail::as_parts(input),
                                                                                  detail::as_parts(output), options);
  }
}

}  // namespace aperture
