// Resampling in which each colour counts as much as its pixel's alpha, which is the last channel.
#pragma once

#include "aperture/image/border.hpp"
#include "aperture/image/detail/resampling_chain/ends.hpp"

namespace aperture::detail {

template <class Pixel>
inline constexpr bool has_alpha = channel_count<Pixel> == 2 || channel_count<Pixel> == 4;

/// Multiplies the colours by the last channel.
template <class In, class Out>
struct premultiply_op : op_traits<op_kind::pixel, In, Out, false> {
  APERTURE_INLINE Out operator()(const In& value) const {
    constexpr int alpha = channel_count<In> - 1;
    auto result = saturate_cast<Out>(value);
    APERTURE_UNROLL
    for (int c = 0; c < alpha; ++c)
      result[c] = choose(result[alpha] == 0, channel_of<Out>{0}, rounded_product(result[c], result[alpha]));
    return result;
  }
};

/// The way back. Where nothing is opaque the colour is 0.
template <class In, class Out>
struct unpremultiply_op : op_traits<op_kind::pixel, In, Out, false> {
  APERTURE_INLINE Out operator()(In value) const {
    constexpr int alpha = channel_count<In> - 1;
    APERTURE_UNROLL
    for (int c = 0; c < alpha; ++c) value[c] = value[alpha] <= 0 ? 0 : exact_quotient(value[c], value[alpha]);
    return saturate_cast<Out>(value);
  }
};

template <class Wide, class Sink>
struct unpremultiplying_sink : Sink {
  using value_type = Wide;

  APERTURE_INLINE void operator()(index_t x, index_t y, index_t frame, const Wide& value) const {
    Sink::operator()(x, y, frame, unpremultiply_op<Wide, typename Sink::value_type>{}(value));
  }
};

/// A border's values as a pixel that a source would give, or that a sink takes. `Wide` is void unless they premultiply.
template <class In, class Out, class Wide>
struct border_pixels {
  static auto input(const channel_values& values) { return weighed(pixel_of<In>(values)); }
  static auto output(const channel_values& values) { return weighed(pixel_of<Out>(values)); }

 private:
  template <class Pixel>
  static auto weighed(const Pixel& value) {
    if constexpr (std::is_void_v<Wide>) {
      return value;
    } else {
      return premultiply_op<Pixel, Wide>{}(value);
    }
  }
};

/// Calls `launch(source, sink, border_pixels)`. By alpha, what lies between the two is in floating point.
template <bool ByAlpha, class Source, class Sink, class Launch>
APERTURE_HIDDEN void launch_weighted(const Source& source, const Sink& sink, const Launch& launch) {
  using in = typename Source::value_type;
  using out = typename Sink::value_type;
  static_assert(!ByAlpha || has_alpha<in>, "only pixels of two or four channels have alpha");
  if constexpr (ByAlpha && has_alpha<in>) {
    using wide = with_channel<in, working_type<in, out>>;
    using ops = pixel_ops<premultiply_op<in, wide>>;
    launch(resampling_source<wide, Source, ops>{source, ops{premultiply_op<in, wide>{}}},
           unpremultiplying_sink<wide, Sink>{sink}, border_pixels<in, out, wide>{});
  } else {
    launch(source, sink, border_pixels<in, out, void>{});
  }
}

}  // namespace aperture::detail
