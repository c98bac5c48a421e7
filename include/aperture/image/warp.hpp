// Warps by a matrix, and remaps by images of coordinates.
#pragma once

#include "aperture/image/detail/warp/launch.hpp"
#include "aperture/image/warp_matrix.hpp"

namespace aperture {

struct remap_options {
  /// Any but `area`. None of them antialiases, so shrink an image with `resize` first.
  interpolation filter = interpolation::linear;
  border_mode border = border_mode::constant;
  /// For `border_mode::constant`. It is converted to the input's pixel type as `saturate_cast` does.
  channel_values border_value{};
};

struct warp_options {
  /// As for `remap`.
  interpolation filter = interpolation::linear;
  border_mode border = border_mode::constant;
  channel_values border_value{};
  /// The matrix maps the output to the input, as with OpenCV's WARP_INVERSE_MAP.
  bool inverse = false;
};

namespace detail {

template <class Executor, class In, class Out>
constexpr void assert_warpable() {
  assert_resamplable<Executor, In, Out>();
  static_assert(has_tile_policies_and<Executor, hardware_filtering_kind>,
                "the tuning holds a policy that does not apply to warps");
}

inline warp_matrix output_to_input(const warp_matrix& matrix, const warp_options& options) {
  require(is_finite(matrix), "warp: the matrix holds a number that is not finite");
  return options.inverse ? matrix : inverse(matrix);
}

}  // namespace detail

/// Moves each point p of every frame to `matrix(p)`. The output may have any size, and channels of another type. Its
/// values are a `sampler`'s, at coordinates worked out in `double`. An output that overlaps the input is right too, and
/// costs a copy.
///
/// Throws `argument_error` if the matrix is not finite or has no inverse, the frame counts differ, the input is empty
/// and the output is not, or an option is out of range.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void warp(const Executor& where, const In& input, Out&& output, const warp_matrix& matrix,
                          const warp_options& options = {}) {
  detail::assert_warpable<Executor, In, Out>();
  const detail::matrix_map map{detail::output_to_input(matrix, options)};
  if constexpr (detail::passes_checks<Executor, In, Out, detail::pixel_rule::linear>)
    detail::run_any_warp("warp", where, input, as_view(output), map, options);
}

/// output(x, y) is the input at (map_x(x, y), map_y(x, y)), as a `sampler` gives it. The maps are `float` or `double`,
/// and have the output's size. They have one frame for all, or one for each.
///
/// Throws `argument_error` if the shapes disagree, the input is empty and the output is not, or an option is out of
/// range.
template <executor Executor, image_like In, image_like Out, image_like MapX, image_like MapY>
APERTURE_HIDDEN void remap(const Executor& where, const In& input, Out&& output, const MapX& map_x, const MapY& map_y,
                           const remap_options& options = {}) {
  using space = memory_space_of<Executor>;
  using coordinate = typename view_of<const MapX>::value_type;
  detail::assert_warpable<Executor, In, Out>();
  static_assert(real<coordinate> && image_of<const MapX, const coordinate, space> &&
                    image_of<const MapY, const coordinate, space>,
                "remap: the maps must both be float or both be double, and in the executor's memory");
  const auto target = as_view(output);
  const image_view<const coordinate, space> xs = as_view(map_x);
  detail::require_shape("remap: map_x", xs, target.size(), xs.frames() == 1 ? 1 : target.frames());
  detail::require_shape("remap: map_y", as_view(map_y), xs.size(), xs.frames());
  const detail::safe_input<coordinate, Executor> x(where, xs, target, false);
  const detail::safe_input<coordinate, Executor> y(where, as_view(map_y), target, false);
  const detail::table_map<coordinate, space> map{x.view(), y.view(), 1};
  if constexpr (detail::passes_checks<Executor, In, Out, detail::pixel_rule::linear>)
    detail::run_any_warp("remap", where, input, target, map, options);
}

/// The same with one map of (x, y) pairs: `pixel<float, 2>`, `complex<float>` (as `float2` is viewed) or their `double`
/// forms.
template <executor Executor, image_like In, image_like Out, image_like Map>
APERTURE_HIDDEN void remap(const Executor& where, const In& input, Out&& output, const Map& map,
                           const remap_options& options = {}) {
  using space = memory_space_of<Executor>;
  using pair = typename view_of<const Map>::value_type;
  using coordinate = std::conditional_t<sizeof(pair) == 8, float, double>;
  detail::assert_warpable<Executor, In, Out>();
  static_assert(
      image_of<const Map, const pixel<coordinate, 2>, space> || image_of<const Map, const complex<coordinate>, space>,
      "remap: a single map holds pairs of float or double, in the executor's memory");
  const auto target = as_view(output);
  const image_view<const pair, space> pairs = as_view(map);
  detail::require_shape("remap: the map", pairs, target.size(), pairs.frames() == 1 ? 1 : target.frames());
  const detail::safe_input<pair, Executor> safe(where, pairs, target, false);
  const auto part = [&, all = safe.view()](int which) -> image_view<const coordinate, space> {
    if (all.empty()) return {};
    return {reinterpret_cast<const coordinate*>(all.data()) + which,
            {2 * all.width() - 1, all.height()},
            all.pitch(),
            {all.frames(), all.frame_stride()}};
  };
  const detail::table_map<coordinate, space> both{part(0), part(1), 2};
  if constexpr (detail::passes_checks<Executor, In, Out, detail::pixel_rule::linear>)
    detail::run_any_warp("remap", where, input, target, both, options);
}

}  // namespace aperture
