// How the CPU samples many points at once. Only the fetch goes a point at a time, and it moves whole words. Every other
// step is a loop across the points, which the compiler vectorises.
#pragma once

#include "aperture/image/detail/warp/kernel.hpp"

namespace aperture::detail {

template <interpolation Filter, real T, class Pixel, int Points>
class row_sampler {
 public:
  APERTURE_INLINE explicit row_sampler(const Pixel& outside) {
    for (Pixel& tap : constant_row_) tap = outside;
  }

  template <class Image, real Coordinate, class Out>
  APERTURE_INLINE void operator()(const Image& image, const Coordinate (&points)[2][Points], int count, index_t frame,
                                  Out* target) {
    for (int along = 0; along < 2; ++along) {
      for (int i = 0; i < count; ++i) keep(along, i, axis::at(split<T>(bounded(points[along][i]))));
    }
    for (int i = 0; i < count; ++i) fetch(image, i, frame);

    for (int x = 0; x < taps * channels; ++x) {
      for (int i = 0; i < count; ++i) {
        columns_[x][i] = kept(1, i).template blend<finite>([&](int k) APERTURE_INLINE_LAMBDA {
          const word shifted = words_[k][x / per_word][i] >> (x % per_word * 8 * channel_bytes);
          return to_real<T>(bits_as<channel>(static_cast<word_of<channel_bytes>>(shifted)));
        });
      }
    }
    channel_of<Out> results[channels][Points];
    for (int c = 0; c < channels; ++c) {
      for (int i = 0; i < count; ++i) {
        results[c][i] = saturate_cast<channel_of<Out>>(kept(0, i).template blend<finite>(
            [&](int k) APERTURE_INLINE_LAMBDA { return columns_[k * channels + c][i]; }));
      }
    }
    for (int i = 0; i < count; ++i) {
      for (int c = 0; c < channels; ++c) channel_at(target[i], c) = results[c][i];
    }
  }

 private:
  using axis = axis_sample<Filter, T>;
  using channel = channel_of<Pixel>;
  static constexpr int taps = footprint<Filter>::taps;
  static constexpr int channels = channel_count<Pixel>;
  static constexpr int channel_bytes = sizeof(channel);
  static constexpr bool finite = std::integral<channel>;

  template <int Bytes>
  using word_of = std::conditional_t<Bytes == 8, std::uint64_t, word_for<Bytes>>;
  using word = word_of<larger(channel_bytes, 4)>;
  static constexpr int per_word = sizeof(word) / channel_bytes;
  static constexpr int row_words = divide_up(taps * channels, per_word);

  APERTURE_INLINE void keep(int along, int i, const axis& sample) {
    first_[along][i] = sample.first;
    for (int k = 0; k < taps; ++k) weights_[along][k][i] = sample.weight[k];
  }

  [[nodiscard]] APERTURE_INLINE axis kept(int along, int i) const {
    axis sample{};
    for (int k = 0; k < taps; ++k) sample.weight[k] = weights_[along][k][i];
    return sample;
  }

  template <class Image>
  APERTURE_INLINE void fetch(const Image& image, int i, index_t frame) {
    const index_t left = first_[0][i];
    const index_t top = first_[1][i];
    if (image.template holds<taps>(left, top)) {
      return take(i, &image.reader.image(left, top, frame), image.reader.image.pitch());
    }
    if (image.template is_constant<taps>(left, top)) {
      // With weights of 1 and 0, the result is exactly the constant.
      for (int along = 0; along < 2; ++along) keep(along, i, axis::at(floored<T>{}));
      return take(i, constant_row_, 0);
    }
    Pixel patch[taps * taps];
    image.template gather<taps>(left, top, frame, patch);
    take(i, patch, taps * sizeof(Pixel));
  }

  APERTURE_INLINE void take(int i, const Pixel* corner, index_t pitch) {
    constexpr int row_bytes = taps * sizeof(Pixel);
    constexpr index_t word_bytes = sizeof(word);
    for (int k = 0; k < taps; ++k) {
      const std::byte* row = reinterpret_cast<const std::byte*>(corner) + k * pitch;
      for (int w = 0; w < row_bytes / word_bytes; ++w) ::memcpy(&words_[k][w][i], row + w * word_bytes, word_bytes);
      if constexpr (row_bytes % word_bytes != 0) {
        ::memcpy(&words_[k][row_words - 1][i], row + (row_words - 1) * word_bytes, row_bytes % word_bytes);
      }
    }
  }

  Pixel constant_row_[taps];
  index_t first_[2][Points];
  T weights_[2][taps][Points];
  word words_[taps][row_words][Points];  // each row of each footprint
  T columns_[taps * channels][Points];
};

template <tile_style Style, interpolation Filter, warp_source Source, class Image, class Map, class Out, class Space>
  requires(!Style.gpu)
struct warp_program<Style, Filter, Source, Image, Map, Out, Space> {
  Image image;
  Map map;
  image_view<Out, Space> output;
  tile_grid grid;
  warp_plan unused;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* /*shared*/) const {
    using in = typename Image::pixel_type;
    const output_tile tile = grid[id];
    const Image own_image = image;  // A store could alias the originals, as far as the compiler knows.
    const Map own_map = map;
    row_sampler<Filter, working_type<in, Out>, in, Style.columns> sample_row(image.outside);
    typename Map::coordinate points[2][Style.columns];
    for (index_t y = tile.y; y < tile.y + tile.height; ++y) {
      const auto line = own_map.line(tile.x, y, tile.frame);
      for (int i = 0; i < tile.width; ++i) {
        const auto at = line(i);
        points[0][i] = at.x;
        points[1][i] = at.y;
      }
      sample_row(own_image, points, tile.width, tile.frame, &output(tile.x, y, tile.frame));
    }
  }
};

}  // namespace aperture::detail
