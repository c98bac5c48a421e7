// A linear operation treats a complex pixel as two channels.
#pragma once

#include "aperture/core/detail/simd/intrinsics.hpp"
#include "aperture/core/view.hpp"

namespace aperture::detail {

template <class Pixel>
using parts_of = std::conditional_t<complex_number<Pixel>, pixel<precision_of<Pixel>, 2>, Pixel>;

/// The complex type of two real channels, if `Like` is complex.
template <class Parts, class Like>
using complex_like =
    std::conditional_t<complex_number<Like> && real<channel_of<Parts>>, complex<channel_of<Parts>>, Parts>;

/// The same pixel as `To`, which may be its parts or the complex number of them.
template <class To, class From>
APERTURE_INLINE To relabelled(const From& value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else {
    return bits_as<To>(value);
  }
}

/// A view of a complex image's parts. Any other image is passed on as it is.
template <class Image>
decltype(auto) as_parts(Image& image) {
  using element = typename view_of<Image>::element_type;
  if constexpr (complex_number<std::remove_const_t<element>>) {
    using parts = with_const_of<element, parts_of<std::remove_const_t<element>>>;
    const auto whole = as_view(image);
    return image_view<parts, typename view_of<Image>::memory_space>{
        reinterpret_cast<parts*>(whole.data()), whole.size(), whole.pitch(), {whole.frames(), whole.frame_stride()}};
  } else {
    return image;
  }
}

template <class Stage>
concept linear_stage = Stage::is_linear;

/// A pixel type as a stage sees it.
template <class Stage, class Pixel>
using seen_by = std::conditional_t<linear_stage<Stage>, parts_of<Pixel>, Pixel>;

/// What a stage hands on.
template <class Stage, class In>
using stage_result = complex_like<typename Stage::template result<seen_by<Stage, In>>,
                                  std::conditional_t<linear_stage<Stage>, In, void>>;

}  // namespace aperture::detail
