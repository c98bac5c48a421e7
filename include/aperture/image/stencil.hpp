// A user's own stencil, with the tiles, borders and tunings of the built-in ones.
#pragma once

#include "aperture/image/chain.hpp"

namespace aperture {
namespace detail {

/// What the user's function is given.
template <class Pixel, int Width, int Height, class At>
struct neighbourhood {
  using value_type = Pixel;

  const At& at;

  APERTURE_INLINE Pixel operator()(int dx, int dy) const { return at(dx + Width / 2, dy + Height / 2); }
};

template <class In, class Out, int Width, int Height, class Function>
struct user_op : fixed_traits<In, parts_of<Out>, false, Width, Height> {
  using sum = float;
  static constexpr bool guarded = true;
  static constexpr bool splits_ragged_patches = true;

  Function function;

  template <class At>
  APERTURE_INLINE parts_of<Out> operator()(const At& at) const {
    return relabelled<parts_of<Out>>(saturate_cast<Out>(call_user(function, neighbourhood<In, Width, Height, At>{at})));
  }
};

template <int Width, int Height, class Function>
struct user_stage {
  static_assert(Width > 0 && Height > 0, "a stencil is at least 1 x 1");

  template <class In>
  struct any_window {
    APERTURE_INLINE In operator()(int /*dx*/, int /*dy*/) const { return {}; }
  };

  Function function;

  using is_stage = void;
  template <class In>
  using result = typename user_result<Function, neighbourhood<In, Width, Height, any_window<In>>>::type;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    assert_pixel_types<In>();
    return std::tuple{context.linked(user_op<In, Out, Width, Height, Function>{{}, function})};
  }
};

}  // namespace detail

namespace stage {

/// Calls `function(around)` for each pixel, where `around(dx, dy)` is the pixel at that offset. dx runs from
/// -floor(Width / 2) for `Width` steps, and dy likewise; that is not checked. The next stage gets the type that it
/// returns. For the GPU its call operator is `APERTURE_HOST_DEVICE`, and is fastest where the offsets are constants or
/// come from loops with constant bounds.
template <int Width, int Height, class Function>
detail::user_stage<Width, Height, Function> stencil(const Function& function) {
  return {function};
}

}  // namespace stage
}  // namespace aperture
