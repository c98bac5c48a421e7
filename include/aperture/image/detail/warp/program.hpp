// Warps and remaps: a coordinate map, and a sampler.
//
// A block copies the box around its tile's corners to shared memory. In general that is only a guess at what the tile
// reads, so each pixel tests its own footprint, and one that is not in the box samples the image itself, border and
// all. A tile whose box does not fit reads the image in its place. An affine map has its extremes at the corners, even
// after rounding, so most of its tiles need no test.
#pragma once

#include "aperture/image/detail/tile_style.hpp"
#include "aperture/image/detail/warp/box.hpp"
#include "aperture/image/detail/warp/row_sampler.hpp"
#include "aperture/image/detail/write_out.hpp"

namespace aperture::detail {

/// Channels of one or two bytes would leave in scraps, so they are first collected in shared memory.
template <class Out>
inline constexpr bool stores_directly = sizeof(channel_of<Out>) >= 4;

/// Shared memory holds the `staged_box`, the tile's results, and up to `box_bytes` of the input.
struct warp_plan {
  static constexpr int results_start = sizeof(staged_box);

  int results_pitch;
  int box_start;
  int box_bytes;
};

/// How a warp reads its input. The last leaves the interpolation to the texture unit.
enum class warp_source : unsigned char { image, staged, filtered };

template <tile_style Style, interpolation Filter, warp_source Source, class Image, class Map, class Out, class Space>
struct warp_program {
  static constexpr int threads = Style.threads();
  static constexpr int resident_blocks = Style.resident_blocks;

  Image image;
  Map map;
  image_view<Out, Space> output;
  tile_grid grid;
  warp_plan plan;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, [[maybe_unused]] std::byte* shared) const {
    const output_tile tile = grid[id];
    if constexpr (!Style.gpu) {
      run_rows(tile);
    } else {
      thread_block<char, threads, VectorBytes == 0> block;
      auto& box = *reinterpret_cast<staged_box*>(shared);
      if constexpr (staged) {
        block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
          if (thread == 0) box = box_around<Filter, working>(image, map, tile, plan.box_start, plan.box_bytes);
        });
        block.barrier();
        block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
          stage_box<threads>(image.reader.image, tile.frame, staged_box{box}, shared, thread);
        });
        block.barrier();
      }

      const byte_rows<int> results{shared + warp_plan::results_start, plan.results_pitch};
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
        if constexpr (stores_directly<Out>) {
          run_thread(tile, staged ? box : staged_box{}, shared, tile.rows_in(output), thread);
        } else {
          run_thread(tile, staged ? box : staged_box{}, shared, results, thread);
        }
      });
      if constexpr (!stores_directly<Out>) {
        block.barrier();
        block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
          write_out<threads>(results, tile.rows_in(output), tile.width * static_cast<int>(sizeof(Out)), tile.height,
                             thread);
        });
      }
    }
  }

 private:
  using in = typename Image::pixel_type;
  using working = working_type<in, Out>;
  using value = with_channel<in, working>;
  using axis = axis_sample<Filter, working>;
  using coordinate = typename Map::coordinate;
  static constexpr bool staged = Source == warp_source::staged;
  static constexpr int taps = footprint<Filter>::taps;

  /// The pixels that a thread has under way at once. A large footprint is enough work by itself.
  static constexpr int batch = taps <= 2 && Style.columns % Style.batch == 0 ? Style.batch : 1;

  template <class Offset>
  using window = input_window<Filter, working, in, Offset>;

  template <class Rows>
  APERTURE_INLINE void run_thread(const output_tile& tile, const staged_box box,
                                  [[maybe_unused]] const std::byte* shared, const Rows& sink, int thread) const {
    if constexpr (staged && requires { map.affine; }) {
      if (map.affine && box.fit == box_fit::beyond_constant_border) {
        const auto constant = saturate_cast<value>(image.outside);
        return each_pixel<false, 1>(tile, sink, thread,
                                    [&](const auto& /*at*/) APERTURE_INLINE_LAMBDA { return constant; });
      }
      if constexpr (taps <= 2) {
        if (map.affine && box.fit == box_fit::wholly && tile.width == Style.block_x * Style.columns) {
          const window<int> staged_part{shared + box.corner, box.pitch, box.left, box.top, box.width, box.height};
          return each_pixel<true, batch>(tile, sink, thread, [&](const auto& at) APERTURE_INLINE_LAMBDA {
            return staged_part.blend_at(split<working>(at.x), split<working>(at.y));
          });
        }
      }
    }

    const auto side = [](index_t length) { return static_cast<int>(smaller<index_t>(length, INT32_MAX)); };
    window<index_t> near{nullptr, 0, 0, 0, side(image.size.width), side(image.size.height)};
    if constexpr (Image::reader_type::addressable) {
      near.corner = reinterpret_cast<const std::byte*>(image.reader.image.row(0, tile.frame));
      near.pitch = image.reader.image.pitch();
      if (box.height > 0) near = {shared + box.corner, box.pitch, box.left, box.top, box.width, box.height};
    }
    each_pixel<false, batch>(tile, sink, thread,
                             [&](const auto& at) APERTURE_INLINE_LAMBDA { return sample(at, tile.frame, near); });
  }

  /// `Plain` says that the map is affine, and that the tile has its full width.
  template <bool Plain, int Batch, class Rows, class Sample>
  APERTURE_INLINE void each_pixel(const output_tile& tile, const Rows& sink, int thread, const Sample& value_at) const {
    const int x = thread % Style.block_x;
    const int room = Plain ? Style.block_x * Style.columns : tile.width - x;
    APERTURE_UNROLL_BY(1)
    for (int y = thread / Style.block_x; y < tile.height; y += Style.block_y) {
      APERTURE_UNROLL_BY(1)
      for (int first = 0; first < room; first += Batch * Style.block_x) {
        const auto line = map.line(tile.x + x + first, tile.y + y, tile.frame);
        decltype(line(0)) points[Batch]{};
        APERTURE_UNROLL
        for (int i = 0; i < Batch; ++i) {
          if constexpr (Plain) {
            points[i] = line.affine(i * Style.block_x);
          } else if (i == 0 || first + i * Style.block_x < room) {
            points[i] = line(i * Style.block_x);
          }
        }
        Out results[Batch];
        APERTURE_UNROLL
        for (int i = 0; i < Batch; ++i) results[i] = saturate_cast<Out>(value_at(points[i]));
        APERTURE_UNROLL
        for (int i = 0; i < Batch; ++i) {
          if (!Plain && i > 0 && first + i * Style.block_x >= room) continue;
          sink.template at<Out>(x + first, y)[i * Style.block_x] = results[i];
        }
      }
    }
  }

  template <class Point>
  [[nodiscard]] APERTURE_INLINE value sample(const Point& at, index_t frame, const window<index_t>& near) const {
    const auto x = split<working>(at.x);
    const auto y = split<working>(at.y);
    if (!near.holds(x, y)) return sample_anywhere(image, at.x, at.y, frame);
    if constexpr (Source == warp_source::filtered) {
      return saturate_cast<value>(call_user(image.reader.texture, static_cast<float>(at.x), static_cast<float>(at.y)));
    } else if constexpr (Image::reader_type::addressable) {
      return near.blend_at(x, y);
    } else {
      return image.blend_inside(axis::at(x), axis::at(y), frame);
    }
  }

  /// Out of line, because it is long, and most tiles never call it.
  APERTURE_HOST_DEVICE __attribute__((noinline)) static value sample_anywhere(const Image& whole, coordinate x,
                                                                              coordinate y, index_t frame) {
    return whole.template sample<Filter, working>(x, y, frame);
  }

  /// The CPU takes a row of the tile at a time.
  APERTURE_INLINE void run_rows(const output_tile& tile) const {
    const Image own_image = image;  // A store could change the originals, as far as the compiler knows.
    const Map own_map = map;
    row_sampler<Filter, working, in, Style.columns> sample_row(image.outside);
    coordinate points[2][Style.columns];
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
