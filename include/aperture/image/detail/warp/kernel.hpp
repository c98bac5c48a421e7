// Warps and remaps: a coordinate map, and a sampler.
//
// A block copies the box around its tile's corners to shared memory. In general that is only a guess at what the tile
// reads, so each pixel tests its own footprint, and one that is not in the box samples the image itself, border and
// all. A tile whose box does not fit reads the image in its place. An affine map has its extremes at the corners, even
// after rounding, so most of its tiles need no test.
#pragma once

#include "aperture/image/detail/warp/plan.hpp"

namespace aperture::detail {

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
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    const thread_block<threads, VectorBytes == 0> block;
    const output_tile tile = grid[id];

    // Copy the bounding box of the tile's footprint to shared memory.
    auto& box = *reinterpret_cast<staged_box*>(shared);
    if constexpr (staged) {
      for (const int thread : block) {
        if (thread == 0) box = box_around<Filter, working>(image, map, tile, plan.box_start, plan.box_bytes);
      }
      block.barrier();  // Every thread needs the box's bounds.
      for (const int thread : block)
        stage_box<threads>(image.reader.image, tile.frame, staged_box{box}, shared, thread);
      block.barrier();  // A sample may read any of its pixels.
    }

    // Sample. Narrow channels are collected in shared memory, and then leave in coalesced stores.
    if constexpr (stores_directly<Out>) {
      for (const int thread : block)
        sample_pixels(tile, staged ? box : staged_box{}, shared, rows_of(tile, output), thread);
    } else {
      const byte_rows<int> results{shared + warp_plan::results_start, plan.results_pitch};
      for (const int thread : block) sample_pixels(tile, staged ? box : staged_box{}, shared, results, thread);
      block.barrier();  // The copy divides the tile among the threads in another way.
      for (const int thread : block)
        store_tile<threads, Out>(results, rows_of(tile, output), tile.width, tile.height, thread);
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
  APERTURE_INLINE void sample_pixels(const output_tile& tile, const staged_box box,
                                     [[maybe_unused]] const std::byte* shared, const Rows& sink, int thread) const {
    if constexpr (staged && requires { map.affine; }) {
      if (map.affine && box.fit == box_fit::beyond_constant_border) {
        const auto constant = saturate_cast<value>(image.outside);
        return each_pixel<false, 1>(tile, sink, thread, [&](const auto& /*at*/) { return constant; });
      }
      if constexpr (taps <= 2) {
        if (map.affine && box.fit == box_fit::wholly && tile.width == Style.block_x * Style.columns) {
          const window<int> staged_part{shared + box.corner, box.pitch, box.left, box.top, box.width, box.height};
          return each_pixel<true, batch>(tile, sink, thread, [&](const auto& at) {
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
    each_pixel<false, batch>(tile, sink, thread, [&](const auto& at) { return sample(at, tile.frame, near); });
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
};

}  // namespace aperture::detail
