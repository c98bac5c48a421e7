// Ops: the per-element mathematics of a chain's stages, bound to their pixel types. There are four kinds.
//
//   pixel      `op(value)`
//   fixed      a stencil whose `width` and `height` are constants. With `parts` = 0 it is `op(at)`, where `at(dx, dy)`
//              counts from the window's corner. Otherwise it is separable: `across(part, at(dx))` sums a row in each of
//              that many ways, and `down(at(part, dy))` combines the rows' sums.
//   any_size   a reduction of a window, with `size`, `anchor`, `taps` and `finish(sum)`
//   banded     a separable filter of bytes, as matrices for the tensor cores
//
// Tile code counts in *units*: single channels where an op treats each apart, and otherwise whole pixels. To an op, a
// complex pixel is two channels.
#pragma once

#include "aperture/core/pixel.hpp"
#include "aperture/image/detail/box.hpp"

namespace aperture::detail {

enum class op_kind : unsigned char { pixel, fixed, any_size, banded };

/// Whether only the run knows its size.
APERTURE_HOST_DEVICE constexpr bool has_any_size(op_kind kind) { return kind >= op_kind::any_size; }

template <op_kind Kind, class In, class Out, bool ByChannel>
struct op_traits {
  static_assert(!ByChannel || channel_count<In> == channel_count<Out>,
                "the output must have as many channels as the input");

  using input = In;
  using output = Out;
  using input_unit = std::conditional_t<ByChannel, channel_of<In>, In>;
  using output_unit = std::conditional_t<ByChannel, channel_of<Out>, Out>;
  static constexpr op_kind kind = Kind;
  static constexpr int step = ByChannel ? channel_count<In> : 1;  // units in a pixel

  /// Whether a GPU may work on two bytes at once. See packed_pair.hpp.
  static constexpr bool pairs = false;
  /// The library's own stencils also run on stale bytes beside a tile, which saves a test. A user's must not.
  static constexpr bool guarded = false;
  static constexpr bool splits_ragged_patches = false;
  /// Whether a warp's patches lie one below another. Patches that are long and flat would share banks side by side.
  static constexpr bool lanes_go_down = false;

  [[nodiscard]] APERTURE_INLINE halo reach() const { return {}; }
};

template <class In, class Out, bool ByChannel, int Width, int Height>
struct fixed_traits : op_traits<op_kind::fixed, In, Out, ByChannel> {
  static constexpr int width = Width;
  static constexpr int height = Height;
  static constexpr int parts = 0;

  [[nodiscard]] APERTURE_INLINE halo reach() const { return {Width / 2, Height / 2}; }
};

/// Puts a tile in shared memory as it is.
template <class Pixel>
struct staging_op : op_traits<op_kind::pixel, Pixel, Pixel, true> {
  APERTURE_INLINE channel_of<Pixel> operator()(channel_of<Pixel> value) const { return value; }
};

/// A pixel op as a stencil of 1 x 1, for a place in a chain where its input is a tile.
template <class Op>
struct pixel_stencil : fixed_traits<typename Op::input, typename Op::output, (Op::step > 1), 1, 1> {
  using sum = float;
  static constexpr bool guarded = true;

  Op op;

  template <class At>
  APERTURE_INLINE auto operator()(const At& at) const {
    return op(at(0, 0));
  }
};

/// An op in a chain, with the pixel that it sees beyond a constant border.
template <class Op>
struct link {
  using op_type = Op;

  Op op;
  typename Op::input outside;
};

/// A tuple that kernels can use.
template <class First, class... Rest>
struct link_list {
  First first;
  link_list<Rest...> rest;

  explicit link_list(const First& head, const Rest&... tail) : first(head), rest(tail...) {}
};

template <class Last>
struct link_list<Last> {
  Last first;

  explicit link_list(const Last& head) : first(head) {}
};

}  // namespace aperture::detail
