// Images whose channels are not interleaved: a video decoder's NV12 frames, and a network's planar tensors. `apply`
// reads the first and writes the second.
#pragma once

#include "aperture/core/detail/arguments.hpp"
#include "aperture/core/detail/math.hpp"

namespace aperture {

/// How luma and chroma give RGB. Limited range has luma from 16 to 235, and full range from 0 to 255.
enum class ycbcr : unsigned char { bt601_limited, bt601_full, bt709_limited, bt709_full };

namespace detail {

/// Weights with 20 bits of fraction.
struct ycbcr_weights {
  int black;
  int luma;
  int red_of_cr;
  int green_of_cb;
  int green_of_cr;
  int blue_of_cb;

  static ycbcr_weights of(ycbcr standard) {
    require(standard <= ycbcr::bt709_full, "as_nv12: the standard is ", static_cast<int>(standard),
            ", which is no ycbcr");
    // OpenCV's pixels need its weights, which it takes to three decimals.
    if (standard == ycbcr::bt601_limited) return {16, 1220542, 1673527, -409993, -852492, 2116026};
    const bool limited = standard == ycbcr::bt709_limited;
    const double red = standard == ycbcr::bt601_full ? 0.299 : 0.2126;
    const double blue = standard == ycbcr::bt601_full ? 0.114 : 0.0722;
    const double green = 1 - red - blue;
    const auto fixed = [](double weight) { return static_cast<int>(std::lround(weight * 0x1p20)); };
    const double cr = 2 * (1 - red) * (limited ? 255. / 224 : 1);
    const double cb = 2 * (1 - blue) * (limited ? 255. / 224 : 1);
    return {limited ? 16 : 0,          fixed(limited ? 255. / 219 : 1), fixed(cr),
            fixed(-cb * blue / green), fixed(-cr * red / green),        fixed(cb)};
  }
};

template <class Space>
struct nv12_view {
  using value_type = rgb8;
  using memory_space = Space;

  image_view<const std::uint8_t, Space> luma;
  image_view<const pixel<std::uint8_t, 2>, Space> chroma;
  ycbcr_weights weights;

  [[nodiscard]] extent size() const { return luma.size(); }
  [[nodiscard]] index_t frames() const { return luma.frames(); }

  APERTURE_INLINE rgb8 operator()(index_t x, index_t y, index_t frame) const {
    const int y_level = luma(x, y, frame);
    const pixel<std::uint8_t, 2> pair = chroma(x >> 1, y >> 1, frame);
    return colour_of(y_level, pair[0] - 128, pair[1] - 128);
  }

  [[nodiscard]] APERTURE_INLINE rgb8 colour_of(int y_level, int cb, int cr) const {
    const int level = larger(y_level - weights.black, 0) * weights.luma + (1 << 19);
    return {saturate_cast<std::uint8_t>((level + weights.red_of_cr * cr) >> 20),
            saturate_cast<std::uint8_t>((level + weights.green_of_cb * cb + weights.green_of_cr * cr) >> 20),
            saturate_cast<std::uint8_t>((level + weights.blue_of_cb * cb) >> 20)};
  }
};

template <class Channel, class Space>
struct planar_view {
  image_view<Channel, Space> planes;
};

template <class Image>
inline constexpr bool is_nv12 = false;
template <class Space>
inline constexpr bool is_nv12<nv12_view<Space>> = true;

template <class Image>
inline constexpr bool is_planar = false;
template <class Channel, class Space>
inline constexpr bool is_planar<planar_view<Channel, Space>> = true;

/// These pass on the two layouts above, and give a view of any other image.
template <class Image>
auto input_layout_of(const Image& image) {
  if constexpr (is_nv12<Image>) {
    return image;
  } else {
    return readable(image);
  }
}

template <class Image>
auto output_layout_of(Image& image) {
  if constexpr (is_planar<std::remove_const_t<Image>>) {
    return image;
  } else {
    return as_view(image);
  }
}

/// A view in a layout's memory.
template <class Layout>
auto memory_of(const Layout& layout) {
  if constexpr (is_nv12<Layout>) {
    return layout.luma;
  } else if constexpr (is_planar<Layout>) {
    return layout.planes;
  } else {
    return layout;
  }
}

}  // namespace detail

/// An input of `rgb8` pixels, from bytes of luma and from pairs of Cb and Cr. Each pair serves 2 x 2 pixels, with no
/// interpolation. `bt601_limited` equals OpenCV's COLOR_YUV2RGB_NV12. Throws `argument_error` unless the chroma has
/// half of each side, rounded up, and as many frames.
template <image_like Luma, image_like Chroma>
auto as_nv12(const Luma& luma, const Chroma& chroma, ycbcr standard) {
  using space = typename view_of<const Luma>::memory_space;
  static_assert(
      image_of<const Luma, const std::uint8_t, space> && image_of<const Chroma, const pixel<std::uint8_t, 2>, space>,
      "as_nv12: the luma is uint8_t and the chroma pixel<uint8_t, 2>, in one memory");
  const detail::nv12_view<space> view{as_view(luma), as_view(chroma), detail::ycbcr_weights::of(standard)};
  detail::require_shape("as_nv12: the chroma", view.chroma, {(view.size().width + 1) / 2, (view.size().height + 1) / 2},
                        view.frames());
  return view;
}

/// The same from one image of bytes, in which the rows of chroma follow those of luma: 1920 x 1620 for 1080p. Throws
/// `argument_error` unless its width is even and its height a multiple of 3.
template <image_like Image>
auto as_nv12(const Image& surface, ycbcr standard) {
  using space = typename view_of<const Image>::memory_space;
  static_assert(image_of<const Image, const std::uint8_t, space>, "as_nv12: the surface is an image of uint8_t");
  const auto all = detail::readable(surface);
  detail::require(all.width() % 2 == 0 && all.height() % 3 == 0, "as_nv12: the surface is ", all.size(),
                  ", but must have an even width, and half as many rows again as the picture");
  const index_t chroma_rows = all.height() / 3;
  const image_view<const pixel<std::uint8_t, 2>, space> chroma{
      reinterpret_cast<const pixel<std::uint8_t, 2>*>(all.rows(2 * chroma_rows, chroma_rows).data()),
      {all.width() / 2, chroma_rows},
      all.pitch(),
      {all.frames(), all.frame_stride()}};
  return as_nv12(all.rows(0, 2 * chroma_rows), chroma, standard);
}

/// An output with a frame for each channel, as in an NCHW tensor: channel c of picture n, of C channels, goes to frame
/// n C + c.
template <image_like Image>
auto as_planar(Image&& planes) {
  using view = view_of<Image>;
  static_assert(channel_type<typename view::element_type>, "as_planar: the planes are writable, and have one channel");
  return detail::planar_view<typename view::element_type, typename view::memory_space>{as_view(planes)};
}

}  // namespace aperture
