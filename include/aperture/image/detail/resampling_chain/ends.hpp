// The two ends of a resampling kernel: the pixel ops that run as it reads, and those that run as it writes.
#pragma once

#include "aperture/image/detail/complex_parts.hpp"
#include "aperture/image/detail/stencil/ops/op.hpp"

namespace aperture::detail {

/// Pixel ops, from first to last.
template <class... Ops>
struct pixel_ops {
  template <class Pixel>
  APERTURE_INLINE Pixel operator()(const Pixel& value) const {
    return value;
  }
};

template <class First, class... Rest>
struct pixel_ops<First, Rest...> {
  First first;
  pixel_ops<Rest...> rest;

  explicit pixel_ops(const First& head, const Rest&... tail) : first(head), rest{tail...} {}

  APERTURE_INLINE auto operator()(const typename First::input& value) const {
    if constexpr (First::step == 1) {
      return rest(first(value));
    } else {
      typename First::output result;
      APERTURE_UNROLL
      for (int c = 0; c < First::step; ++c) result[c] = first(value[c]);
      return rest(result);
    }
  }
};

/// Gives `Pixel`s, from a view or from NV12. It is also a reader for a `bordered_image`.
template <class Pixel, class Image, class Ops>
struct resampling_source {
  using value_type = Pixel;
  static constexpr bool addressable = false;

  Image image;
  Ops ops;

  [[nodiscard]] index_t frames() const { return image.frames(); }

  APERTURE_INLINE Pixel operator()(index_t x, index_t y, index_t frame) const {
    return ops(relabelled<parts_of<typename Image::value_type>>(image(x, y, frame)));
  }

  template <class Unit>
  [[nodiscard]] APERTURE_INLINE Unit read(index_t x, int /*channel*/, index_t y, index_t frame) const {
    return (*this)(x, y, frame);
  }
};

/// Takes `Pixel`s. An image of single channels gets a frame for each channel of the result.
template <class Pixel, class Image, class Ops>
struct resampling_sink {
  using value_type = Pixel;

  Image image;
  Ops ops;

  APERTURE_INLINE void operator()(index_t x, index_t y, index_t frame, const Pixel& value) const {
    using stored = typename Image::value_type;
    const auto result = ops(value);
    if constexpr (sizeof result == sizeof(stored)) {
      image(x, y, frame) = relabelled<stored>(result);
    } else {
      constexpr int channels = channel_count<std::remove_const_t<decltype(result)>>;
      APERTURE_UNROLL
      for (int c = 0; c < channels; ++c) image(x, y, frame * channels + c) = result[c];
    }
  }
};

}  // namespace aperture::detail
