// The ops that look at one pixel.
#pragma once

#include "aperture/image/border.hpp"
#include "aperture/image/detail/complex_parts.hpp"
#include "aperture/image/detail/stencil/ops/linear.hpp"

namespace aperture::detail {

template <class In, class Out>
struct gray_op : op_traits<op_kind::pixel, In, Out, false> {
  static_assert(pixel_type<In> && channel_type<Out>, "grey is made from a pixel type, and has one channel");
  using channel = channel_of<In>;
  static constexpr bool whole = std::integral<channel>;
  using weight = std::conditional_t<whole, std::uint16_t, working_type<In>>;

  weight weights[3];

  explicit gray_op(bool blue_first) {
    weights[blue_first ? 2 : 0] = static_cast<weight>(whole ? 9798 : 0.299);
    weights[1] = static_cast<weight>(whole ? 19235 : 0.587);
    weights[blue_first ? 0 : 2] = static_cast<weight>(whole ? 3735 : 0.114);
  }

  APERTURE_INLINE Out operator()(const In& colour) const {
    if constexpr (channel_count<In> < 3) {
      return saturate_cast<Out>(channel_at(colour, 0));
    } else if constexpr (sizeof(channel) == 1) {
      return saturate_cast<Out>(mix_bytes(weights, colour.channel));
    } else {
      using sum = std::conditional_t<whole, int, weight>;
      const sum total = weighted_sum<sum, 3>(weights, [&](int k) APERTURE_INLINE_LAMBDA { return colour[k]; });
      if constexpr (whole) {
        return saturate_cast<Out>(static_cast<channel>((total + 16384) >> 15));
      } else {
        return saturate_cast<Out>(saturate_cast<channel>(total));
      }
    }
  }
};

template <class In, class Out>
struct convert_op : op_traits<op_kind::pixel, In, Out, true> {
  static_assert(assert_pixel_types<In, Out>());

  real_arithmetic<In, Out> finish;

  APERTURE_INLINE channel_of<Out> operator()(channel_of<In> value) const {
    return finish(static_cast<working_type<In, Out>>(value));
  }
};

/// Each channel has its own scale and offset. A real pixel can become the real part of a complex one.
template <class In, class Out>
struct normalize_op : op_traits<op_kind::pixel, In, Out, false> {
  static_assert(assert_pixel_types<In, Out>());

  real_arithmetic<In, Out> finish[channel_count<In>];

  normalize_op(const channel_values& scale, const channel_values& offset) {
    for (int c = 0; c < channel_count<In>; ++c) finish[c] = {scale.channel[c], offset.channel[c]};
  }

  APERTURE_INLINE Out operator()(const In& value) const {
    Out result{};
    APERTURE_UNROLL
    for (int c = 0; c < channel_count<In>; ++c)
      channel_at(result, c) = finish[c](static_cast<working_type<In, Out>>(channel_at(value, c)));
    return result;
  }
};

template <class In, class Out, class Function>
struct transform_op : op_traits<op_kind::pixel, parts_of<In>, parts_of<Out>, false> {
  Function function;

  APERTURE_INLINE parts_of<Out> operator()(const parts_of<In>& value) const {
    return relabelled<parts_of<Out>>(saturate_cast<Out>(call_user(function, relabelled<In>(value))));
  }
};

template <class Function>
struct unzipped {
  Function function;

  template <class Both>
  APERTURE_INLINE auto operator()(const Both& values) const {
    return call_user(function, values.first, values.second);
  }
};

}  // namespace aperture::detail
