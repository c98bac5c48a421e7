// Samplers: an image's value at any point, for use in one's own kernels and loops.
#pragma once

#include "aperture/image/detail/arguments.hpp"
#include "aperture/image/detail/warp/sampling.hpp"

namespace aperture {

struct sampler_options {
  border_mode border = border_mode::constant;
  /// For `border_mode::constant`. It is converted to the pixel type as `saturate_cast` does.
  channel_values border_value{};
};

/// Holds a view, and is passed to a kernel by value. Only the processor that owns the pixels may call it.
template <interpolation Filter, class Pixel, class Space>
class sampler {
  static_assert(Filter <= interpolation::lanczos,
                "a sampler is nearest, linear, cubic or lanczos; a point has no area");
  using parts = detail::parts_of<Pixel>;
  static_assert(detail::assert_pixel_types<parts>());
  using working = detail::working_type<parts>;

 public:
  /// The image's channels as `float`, or as `double` if they are. `saturate_cast` turns it into a pixel.
  using value_type = detail::complex_like<with_channel<parts, working>, Pixel>;

  /// Throws `argument_error` if the image is empty.
  explicit sampler(const image_view<const Pixel, Space>& image, const sampler_options& options = {})
      : image_{detail::reader_of(detail::as_parts(image)), image.size(), options.border,
               detail::pixel_of<parts>(options.border_value)} {
    detail::require(!image.empty(), "sampler: the image is empty");
    detail::require_border("sampler", options.border);
  }

  /// The value at column x and row y. Pixels' centres are at whole coordinates, and the weights have full precision. A
  /// pixel whose weight is 0 does not count, even if it is NaN. Any coordinate is safe, and NaN lies outside.
  template <class X, class Y>
    requires std::is_arithmetic_v<X> && std::is_arithmetic_v<Y>
  APERTURE_INLINE value_type operator()(X x, Y y, index_t frame = 0) const {
    using coordinate = std::conditional_t<std::same_as<X, float> && std::same_as<Y, float>, float, double>;
    return detail::relabelled<value_type>(
        image_.template sample<Filter, working>(static_cast<coordinate>(x), static_cast<coordinate>(y), frame));
  }

  template <class X, class Y, std::floating_point Frame>
  [[deprecated("the frame's fraction is dropped; cast it, or use make_volume_sampler to interpolate between frames")]]
  APERTURE_INLINE value_type operator()(X x, Y y, Frame frame) const {
    return (*this)(x, y, static_cast<index_t>(frame));
  }

 private:
  detail::bordered_image<parts, detail::memory_reader<parts, Space>> image_;
};

/// Interpolates trilinearly in a stack of frames. It is used as a `sampler` is, and has its border on all three axes.
template <class Pixel, class Space>
class volume_sampler {
  using plane_sampler = sampler<interpolation::linear, Pixel, Space>;

 public:
  using value_type = typename plane_sampler::value_type;

  /// Throws `argument_error` if the volume is empty.
  explicit volume_sampler(const image_view<const Pixel, Space>& volume, const sampler_options& options = {})
      : planes_(volume, options),
        frames_(volume.frames()),
        border_(options.border),
        outside_(saturate_cast<parts>(detail::pixel_of<detail::parts_of<Pixel>>(options.border_value))) {}

  /// The value at column x, row y and frame z.
  template <detail::plain_number X, detail::plain_number Y, detail::plain_number Z>
  APERTURE_INLINE value_type operator()(X x, Y y, Z z) const {
    using working = channel_of<parts>;
    using coordinate = std::conditional_t<std::same_as<Z, float>, float, double>;
    const auto depth = detail::split<working>(detail::bounded(static_cast<coordinate>(z)));
    const auto plane = [&](index_t which) {
      const index_t frame = detail::border_index(which, frames_, border_);
      return frame < 0 ? outside_ : detail::relabelled<parts>(planes_(x, y, frame));
    };
    parts value = plane(depth.whole);
    const parts next = plane(depth.whole + 1);
    for (int c = 0; c < channel_count<parts>; ++c) {
      channel_at(value, c) = detail::between<false>(channel_at(value, c), channel_at(next, c),
                                                    detail::proper_fraction<working>(depth.fraction));
    }
    return detail::relabelled<value_type>(value);
  }

 private:
  using parts = detail::parts_of<value_type>;

  plane_sampler planes_;
  index_t frames_;
  border_mode border_;
  parts outside_;
};

/// A sampler of an image or a view, which must outlive it: `make_sampler<interpolation::cubic>(photo)`.
template <interpolation Filter, image_like Image>
auto make_sampler(const Image& image, const sampler_options& options = {}) {
  const auto view = detail::readable(image);
  return sampler<Filter, typename decltype(view)::value_type, typename decltype(view)::memory_space>(view, options);
}

/// The same for a stack of frames that is a volume.
template <image_like Image>
auto make_volume_sampler(const Image& volume, const sampler_options& options = {}) {
  return volume_sampler(detail::readable(volume), options);
}

}  // namespace aperture
