// Minimum, maximum, mean and histogram, over every frame of an image. Each call waits for the executor, and leaves
// out values that are NaN. The GPU needs statistics.cuh.
#pragma once

#include <array>
#include <limits>
#include <optional>

#include "aperture/core/pixel.hpp"
#include "aperture/image/detail/reductions.hpp"

namespace aperture {

/// Where `count` is 0, the rest are NaN.
struct channel_statistics {
  double minimum;
  double maximum;
  double mean;
  /// The values that are not NaN.
  index_t count;
};

struct histogram_options {
  /// From 1 to 65,536, all equally wide.
  int bins = 256;
  /// By default an integer type's range, up to one more than its largest value, and otherwise 0 to 1.
  std::optional<double> low = std::nullopt;
  std::optional<double> high = std::nullopt;
  int channel = 0;
};

namespace detail {

/// The pixels of a stack, numbered in order.
template <class Pixel, class Space>
class pixel_sequence {
 public:
  template <executor Executor, class Image>
  APERTURE_HIDDEN pixel_sequence(const Executor& /*where*/, const Image& image) {
    assert_pixel_types<Pixel>();
    static_assert(image_of<const Image, const Pixel, Space>, "the image must be in the executor's memory");
    image_ = as_view(image);
    const index_t row_bytes = image_.width() * index_t{sizeof(Pixel)};
    has_gaps_ = image_.pitch() != row_bytes || image_.frame_stride() != row_bytes * image_.height();
  }

  [[nodiscard]] index_t count() const { return image_.size().area() * image_.frames(); }

  APERTURE_INLINE const Pixel& operator[](index_t which) const {
    if (!has_gaps_) return image_.data()[which];
    const index_t row = which / image_.width();
    return image_(which % image_.width(), row % image_.height(), row / image_.height());
  }

 private:
  image_view<const Pixel, Space> image_;
  bool has_gaps_;
};

template <class Executor, class Image>
using pixels_of = pixel_sequence<typename view_of<const Image>::value_type, memory_space_of<Executor>>;

/// The statistics of some pixels, with each sum in place of its mean.
template <int Channels>
struct partial_statistics {
  channel_statistics of[Channels];

  friend APERTURE_INLINE partial_statistics operator+(partial_statistics a, const partial_statistics& b) {
    for (int i = 0; i < Channels; ++i) {
      a.of[i] = {smaller(a.of[i].minimum, b.of[i].minimum), larger(a.of[i].maximum, b.of[i].maximum),
                 a.of[i].mean + b.of[i].mean, a.of[i].count + b.of[i].count};
    }
    return a;
  }
};

template <class Pixels, int Channels>
struct pixel_statistics {
  Pixels pixels;
  channel_statistics none{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity(), 0, 0};

  APERTURE_HOST_DEVICE partial_statistics<Channels> operator()(index_t which) const {
    const auto& one = pixels[which];
    partial_statistics<Channels> result;
    for (int i = 0; i < Channels; ++i) {
      const auto value = saturate_cast<double>(channel_at(one, i));
      result.of[i] = is_nan(value) ? none : channel_statistics{value, value, value, 1};
    }
    return result;
  }
};

template <class Pixels>
struct pixel_bin {
  Pixels pixels;
  int channel;
  int bins;
  double low;
  double high;

  APERTURE_HOST_DEVICE int operator()(index_t which) const {
    const auto value = saturate_cast<double>(channel_at(pixels[which], channel));
    if (is_nan(value) || value < low || value > high) return -1;
    return smaller(static_cast<int>((value - low) * bins / (high - low)), bins - 1);
  }
};

}  // namespace detail

/// An array with an entry for each channel. Sums are in `double`, and so exact for integers.
template <executor Executor, image_like Image>
APERTURE_HIDDEN auto statistics(const Executor& where, const Image& image) {
  constexpr int channels = channel_count<typename view_of<const Image>::value_type>;
  const detail::pixel_statistics<detail::pixels_of<Executor, Image>, channels> item{{where, image}};
  detail::partial_statistics<channels> total;
  for (auto& one : total.of) one = item.none;
  if (const index_t count = item.pixels.count(); count > 0) {
    total = detail::reductions<memory_space_of<Executor>>::sum(where, count, item, total);
  }
  for (channel_statistics& one : total.of) {
    one.mean = one.count == 0 ? detail::not_a_number<double>() : one.mean / static_cast<double>(one.count);
    if (one.count == 0) one.minimum = one.maximum = one.mean;
  }
  return std::to_array(total.of);
}

/// Counts the values of one channel. A bin holds its lower edge, and the last also holds `high`, as in NumPy. Values
/// outside the range are not counted. Throws `argument_error` for an option that is out of range.
template <executor Executor, image_like Image>
APERTURE_HIDDEN std::vector<index_t> histogram(const Executor& where, const Image& image,
                                               const histogram_options& options = {}) {
  using value = typename view_of<const Image>::value_type;
  double low = options.low.value_or(0);
  double high = options.high.value_or(1);
  if constexpr (std::integral<channel_of<value>>) {
    low = options.low.value_or(detail::lowest_of<channel_of<value>>);
    high = options.high.value_or(detail::highest_of<channel_of<value>> + 1);
  }
  detail::require(options.bins >= 1 && options.bins <= 65536, "histogram: bins is ", options.bins,
                  ", but must be from 1 to 65536");
  detail::require(low < high && detail::is_finite((high - low) * options.bins), "histogram: the range is ", low, " to ",
                  high, ", but must be finite and rise");
  detail::require(options.channel >= 0 && options.channel < channel_count<value>, "histogram: channel is ",
                  options.channel, ", but the pixels have ", channel_count<value>);

  const detail::pixel_bin<detail::pixels_of<Executor, Image>> item{
      {where, image}, options.channel, options.bins, low, high};
  if (item.pixels.count() == 0) return std::vector<index_t>(static_cast<std::size_t>(options.bins));
  return detail::reductions<memory_space_of<Executor>>::tally(where, item.pixels.count(), item, options.bins);
}

}  // namespace aperture
