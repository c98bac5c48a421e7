// One sample of an image: find its footprint on each axis, fetch those pixels, and blend them.
#pragma once

#include "aperture/core/detail/weights.hpp"
#include "aperture/image/detail/readers.hpp"

namespace aperture::detail {

/// Far beyond any image, and within what `floor_of` takes. NaN counts as far before the image.
template <real Coordinate>
APERTURE_INLINE Coordinate bounded(Coordinate x) {
  const Coordinate far = 0x1p50;
  using bits = signed_bits<Coordinate>;
  const bool near = (bits_as<bits>(x) & ~bits_as<bits>(Coordinate{-0.})) <= bits_as<bits>(far);
  return choose(near, x, choose(is_nan(x) | (bits_as<bits>(x) < 0), -far, far));
}

/// Splits a coordinate in its own precision or in `T`, whichever is the higher.
template <real T, real Coordinate>
APERTURE_INLINE auto split(Coordinate x) {
  return floor_of<std::common_type_t<T, Coordinate>>(x);
}

/// The first pixel of a point's footprint on one axis.
template <interpolation Filter, real Coordinate>
APERTURE_INLINE index_t first_tap(const floored<Coordinate>& point) {
  if constexpr (Filter == interpolation::nearest) {
    return point.whole + (point.fraction >= Coordinate{0.5} ? 1 : 0);
  } else {
    return point.whole - footprint<Filter>::before;
  }
}

template <interpolation Filter, real T>
struct axis_sample {
  index_t first;
  T weight[footprint<Filter>::taps];

  template <real Coordinate>
  APERTURE_INLINE static axis_sample at(const floored<Coordinate>& point) {
    axis_sample sample;
    sample.first = first_tap<Filter>(point);
    weights_between<Filter>(proper_fraction<T>(point.fraction), sample.weight);
    return sample;
  }

  /// The weighted sum of `tap(k)`.
  template <bool Finite, class Tap>
  [[nodiscard]] APERTURE_INLINE T blend(const Tap& tap) const {
    if constexpr (Filter == interpolation::nearest) {
      return tap(0);
    } else if constexpr (Filter == interpolation::linear) {
      return between<Finite>(tap(0), tap(1), weight[1]);
    } else {
      T sum = 0;
      APERTURE_UNROLL
      for (int k = 0; k < footprint<Filter>::taps; ++k) sum = add_weighted<Finite>(sum, weight[k], tap(k));
      return sum;
    }
  }
};

/// Blends the footprint whose corner is at `corner`: down the columns, and then across.
template <class Pixel, interpolation Filter, real T, class Offset>
APERTURE_INLINE with_channel<Pixel, T> blend(const std::byte* corner, Offset pitch, const axis_sample<Filter, T>& x,
                                             const axis_sample<Filter, T>& y) {
  using channel = channel_of<Pixel>;
  constexpr int channels = channel_count<Pixel>;
  constexpr bool finite = std::integral<channel>;
  with_channel<Pixel, T> result;
  APERTURE_UNROLL
  for (int c = 0; c < channels; ++c) {
    channel_at(result, c) = x.template blend<finite>([&](int i) APERTURE_INLINE_LAMBDA {
      return y.template blend<finite>([&](int k) APERTURE_INLINE_LAMBDA {
        return to_real<T>(reinterpret_cast<const channel*>(corner + k * pitch)[i * channels + c]);
      });
    });
  }
  return result;
}

/// The same for a footprint that has been gathered, row by row.
template <class Pixel, interpolation Filter, real T>
APERTURE_INLINE with_channel<Pixel, T> blend_patch(const Pixel* patch, const axis_sample<Filter, T>& x,
                                                   const axis_sample<Filter, T>& y) {
  return blend<Pixel>(reinterpret_cast<const std::byte*>(patch),
                      footprint<Filter>::taps * static_cast<int>(sizeof(Pixel)), x, y);
}

/// An image with its border, so that it has a value everywhere.
template <class Pixel, class Reader>
struct bordered_image {
  using pixel_type = Pixel;
  using reader_type = Reader;

  Reader reader;
  extent size;
  border_mode border;
  Pixel outside;

  template <interpolation Filter, real T, real Coordinate>
  [[nodiscard]] APERTURE_INLINE with_channel<Pixel, T> sample(Coordinate column, Coordinate row, index_t frame) const {
    constexpr int taps = footprint<Filter>::taps;
    const auto x = axis_sample<Filter, T>::at(split<T>(bounded(column)));
    const auto y = axis_sample<Filter, T>::at(split<T>(bounded(row)));
    if (holds<taps>(x.first, y.first)) return blend_inside(x, y, frame);
    if (is_constant<taps>(x.first, y.first)) return saturate_cast<with_channel<Pixel, T>>(outside);
    Pixel patch[taps * taps];
    gather<taps>(x.first, y.first, frame, patch);
    return blend_patch(patch, x, y);
  }

  template <interpolation Filter, real T>
  [[nodiscard]] APERTURE_INLINE with_channel<Pixel, T> blend_inside(const axis_sample<Filter, T>& x,
                                                                    const axis_sample<Filter, T>& y,
                                                                    index_t frame) const {
    if constexpr (Reader::addressable) {
      return blend<Pixel>(reinterpret_cast<const std::byte*>(&reader.image(x.first, y.first, frame)),
                          reader.image.pitch(), x, y);
    } else {
      constexpr int taps = footprint<Filter>::taps;
      Pixel patch[taps * taps];
      APERTURE_UNROLL
      for (int i = 0; i < taps * taps; ++i)
        patch[i] = reader.template read<Pixel>(x.first + i % taps, 0, y.first + i / taps, frame);
      return blend_patch(patch, x, y);
    }
  }

  /// Whether the footprint with this corner is all inside the image, and whether it is all beyond a constant border.
  template <int Taps>
  [[nodiscard]] APERTURE_INLINE bool holds(index_t left, index_t top) const {
    return left >= 0 && top >= 0 && left <= size.width - Taps && top <= size.height - Taps;
  }
  template <int Taps>
  [[nodiscard]] APERTURE_INLINE bool is_constant(index_t left, index_t top) const {
    return border == border_mode::constant &&
           (left <= -Taps || top <= -Taps || left >= size.width || top >= size.height);
  }

  template <int Taps>
  APERTURE_CALLED_ON_CPU void gather(index_t left, index_t top, index_t frame, Pixel* patch) const {
    APERTURE_UNROLL_BY(1)
    for (int i = 0; i < Taps * Taps; ++i) {
      const index_t column = border_index(left + i % Taps, size.width, border);
      const index_t row = border_index(top + i / Taps, size.height, border);
      patch[i] = column < 0 || row < 0 ? outside : reader.template read<Pixel>(column, 0, row, frame);
    }
  }
};

}  // namespace aperture::detail
