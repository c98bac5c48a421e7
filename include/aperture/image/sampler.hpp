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
  static_assert(detail::assert_pixel_types<Pixel>());
  using working = detail::working_type<Pixel>;

 public:
  /// The image's channels as `float`, or as `double` if they are. `saturate_cast` turns it into a pixel.
  using value_type = with_channel<Pixel, working>;

  /// Throws `argument_error` if the image is empty.
  explicit sampler(const image_view<const Pixel, Space>& image, const sampler_options& options = {})
      : image_{detail::reader_of(image), image.size(), options.border, detail::pixel_of<Pixel>(options.border_value)} {
    detail::require(!image.empty(), "sampler: the image is empty");
    detail::require_border("sampler", options.border);
  }

  /// The value at column x and row y. Pixels' centres are at whole coordinates, and the weights have full precision. A
  /// pixel whose weight is 0 does not count, even if it is NaN. Any coordinate is safe, and NaN lies outside.
  template <class X, class Y>
    requires std::is_arithmetic_v<X> && std::is_arithmetic_v<Y>
  APERTURE_INLINE value_type operator()(X x, Y y, index_t frame = 0) const {
    using coordinate = std::conditional_t<std::same_as<X, float> && std::same_as<Y, float>, float, double>;
    return image_.template sample<Filter, working>(static_cast<coordinate>(x), static_cast<coordinate>(y), frame);
  }

 private:
  detail::bordered_image<Pixel, detail::memory_reader<Pixel, Space>> image_;
};

/// A sampler of an image or a view, which must outlive it: `make_sampler<interpolation::cubic>(photo)`.
template <interpolation Filter, image_like Image>
auto make_sampler(const Image& image, const sampler_options& options = {}) {
  const auto view = detail::readable(image);
  return sampler<Filter, typename decltype(view)::value_type, typename decltype(view)::memory_space>(view, options);
}

}  // namespace aperture
