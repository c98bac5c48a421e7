// Extremes, mean, variance and histogram. Values that are NaN are left out. On the GPU a histogram needs
// statistics.cuh.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/arguments.hpp"
#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/image/detail/statistics/kernel.hpp"
#include "aperture/image/detail/statistics/reductions.hpp"

namespace aperture {

struct pixel_place {
  index_t x = -1;
  index_t y = -1;
  index_t frame = -1;

  friend bool operator==(const pixel_place&, const pixel_place&) = default;
};

/// Where `count` is 0, the other numbers are NaN, and the places are -1.
struct channel_statistics {
  double minimum;
  double maximum;
  double mean;
  /// The values that are not NaN.
  index_t count;
  /// The mean of the squared distances from the mean, as NumPy's `var`. It is NaN if a value is infinite.
  /// Values beyond about 10^150 overflow it.
  double variance = 0;
  /// The first pixel with that value, counting along rows, and then through frames.
  pixel_place minimum_at{};
  pixel_place maximum_at{};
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

struct finish_statistics {
  extent size;

  APERTURE_INLINE channel_statistics operator()(const summary& all, index_t minimum_at, index_t maximum_at) const {
    const auto none = not_a_number<double>();
    if (all.count == 0) return {none, none, none, 0, none};
    const auto count = static_cast<double>(all.count);
    const bool finite = is_finite(all.minimum) && is_finite(all.maximum);
    return {all.minimum,       all.maximum,      all.sum / count, all.count, finite ? all.deviations / count : none,
            place(minimum_at), place(maximum_at)};
  }

  [[nodiscard]] APERTURE_INLINE pixel_place place(index_t pixel) const {
    return {pixel % size.width, pixel / size.width % size.height, pixel / size.area()};
  }
};

template <executor Executor, class Pixel, class Space>
APERTURE_HIDDEN void launch_statistics(const Executor& where, const image_view<const Pixel, Space>& image,
                                       const image_view<channel_statistics, Space>& results) {
  assert_pixel_types<Pixel>();
  constexpr int threads = runs_gpu_tiles<Executor> ? 128 : 1;
  using first = summarise_tiles<threads, Pixel, Space>;
  using second = merge_tiles<threads == 1 ? 1 : 512, Pixel, Space, channel_statistics, finish_statistics>;
  if (results.empty()) return;
  const auto groups = grouped_image<Pixel, Space>::of(image);
  const tile_grid grid = image.empty() ? tile_grid{} : groups.tiles();
  scratch_pool<Space> scratch(where, scratch_life::call);
  const auto tiles = scratch.template take<summary>(grid.count() * channel_count<Pixel>);
  const double effort = 4. * static_cast<double>(image.size().area() * image.frames() * channel_count<Pixel>);
  if (!image.empty()) launch_tiles(where, grid.count(), first::shared_bytes, effort, first{groups, grid, tiles.get()});
  launch_tiles(where, results.size().area(), second::shared_bytes, 0,
               second{groups, tiles.get(), grid.count() / results.height(), results, {image.size()}});
}

/// With `rows` results for each channel.
template <executor Executor, class Image>
APERTURE_HIDDEN auto statistics_on_host(const Executor& where, const Image& image, index_t rows) {
  using space = memory_space_of<Executor>;
  constexpr int channels = channel_count<typename view_of<const Image>::value_type>;
  static_assert(std::same_as<typename view_of<const Image>::memory_space, space>,
                "the image must be in the executor's memory");
  scratch_pool<space> scratch(where, scratch_life::call);
  const auto memory = scratch.template take<channel_statistics>(extent{channels, rows});
  const image_view<channel_statistics, space> results{memory.get(), {channels, rows}};
  launch_statistics(where, readable(image), results);
  std::vector<std::array<channel_statistics, channels>> found(static_cast<std::size_t>(rows));
  if (rows > 0) aperture::copy(where, results, make_host_view(found.front().data(), results.size()));
  where.wait();
  return found;
}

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

/// Over every frame: an array with an entry for each channel. Sums are in `double`, and so exact for integers. It waits
/// for the executor.
template <executor Executor, image_like Image>
APERTURE_HIDDEN auto statistics(const Executor& where, const Image& image) {
  return std::array(detail::statistics_on_host(where, image, 1).front());
}

/// The same for each frame, as a vector of such arrays.
template <executor Executor, image_like Image>
APERTURE_HIDDEN auto frame_statistics(const Executor& where, const Image& image) {
  return detail::statistics_on_host(where, image, as_view(image).frames());
}

/// Writes them to an image of `channel_statistics` in the executor's memory, and does not wait, so a CUDA graph can
/// record it. That has a column for each channel, and either one row for all the frames or a row for each. Throws
/// `argument_error` for any other shape.
template <executor Executor, image_like Image, image_like Results>
APERTURE_HIDDEN void statistics(const Executor& where, const Image& image, Results&& results) {
  detail::assert_memory<Executor, Image, Results>();
  static_assert(std::same_as<typename view_of<Results>::value_type, channel_statistics>,
                "statistics: the results are an image of channel_statistics");
  const auto pixels = detail::readable(image);
  const auto found = as_view(results);
  detail::require_shape(
      "statistics: the image of results", found,
      {channel_count<typename view_of<const Image>::value_type>, found.height() == 1 ? 1 : pixels.frames()});
  detail::launch_statistics(where, pixels, found);
}

/// Counts the values of one channel. A bin holds its lower edge, and the last also holds `high`, as in NumPy. Values
/// outside the range are not counted. It waits for the executor. Throws `argument_error` for an option that is out of
/// range.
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
