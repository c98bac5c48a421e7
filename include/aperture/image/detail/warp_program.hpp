// Warps and remaps: a coordinate map, and a sampler.
//
// A block copies the box around its tile's corners to shared memory. That is only a guess at what the tile reads: each
// pixel tests its own footprint, and one that is not in the box samples the image itself, border and all.
#pragma once

#include "aperture/image/detail/row_sampler.hpp"
#include "aperture/image/detail/stage_rows.hpp"
#include "aperture/image/detail/tile_grid.hpp"
#include "aperture/image/detail/tile_style.hpp"
#include "aperture/image/detail/write_out.hpp"

namespace aperture::detail {

/// A rectangle of the input in shared memory. `corner` is the offset of its first pixel.
struct staged_box {
  index_t left;
  index_t top;
  int width;
  int height;
  int pitch;
  int corner;
};

/// Shared memory holds the `staged_box`, the tile's results, and up to `box_bytes` of the input.
struct warp_plan {
  static constexpr int results_start = sizeof(staged_box);

  int results_pitch;
  int box_start;
  int box_bytes;
};

/// How a warp reads its input. The last leaves the interpolation to the texture unit.
enum class warp_source : unsigned char { image, staged, filtered };

/// `map(x, y, frame)` gives the `x` and `y` in the input for a pixel of the output.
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
      const Image local = image;  // A store could change the original, as far as the compiler knows.
      row_sampler<Filter, working, in, Style.columns> sample_row;
      typename Map::coordinate points[2][Style.columns];
      for (index_t y = tile.y; y < tile.y + tile.height; ++y) {
        map.row(tile.x, y, tile.frame, tile.width, points[0], points[1]);
        sample_row(local, points, tile.width, tile.frame, &output(tile.x, y, tile.frame));
      }
    } else {
      thread_block<char, threads, VectorBytes == 0> block;
      auto& box = *reinterpret_cast<staged_box*>(shared);
      if constexpr (Source == warp_source::staged) {
        block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
          if (thread == 0) box = box_around(tile);
        });
        block.barrier();
        block.each_thread([&](char& /*state*/, int thread)
                              APERTURE_INLINE_LAMBDA { stage(tile, box, shared, thread); });
        block.barrier();
      }

      // A warp's pixels make a patch, not a row, so they too go through shared memory, and leave in whole rows.
      const byte_rows<int> results{shared + warp_plan::results_start, plan.results_pitch};
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
        const staged_box own = Source == warp_source::staged ? box : staged_box{};
        APERTURE_UNROLL_BY(1)
        for (int y = thread / Style.block_x; y < tile.height; y += Style.block_y) {
          APERTURE_UNROLL_BY(1)
          for (int x = thread % Style.block_x; x < tile.width; x += Style.block_x) {
            *results.at<Out>(x, y) =
                saturate_cast<Out>(sample(map(tile.x + x, tile.y + y, tile.frame), tile.frame, own, shared));
          }
        }
      });
      block.barrier();
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
        write_out<threads>(results, tile.rows_in(output), tile.width * static_cast<int>(sizeof(Out)), tile.height,
                           thread);
      });
    }
  }

 private:
  using in = typename Image::pixel_type;
  using working = working_type<in, Out>;
  using value = with_channel<in, working>;
  using axis = axis_sample<Filter, working>;
  static constexpr int taps = footprint<Filter>::taps;
  static constexpr int in_bytes = sizeof(in);

  /// Empty if it does not fit.
  [[nodiscard]] APERTURE_INLINE staged_box box_around(const output_tile& tile) const {
    index_t low[2] = {INT64_MAX, INT64_MAX};
    index_t high[2] = {INT64_MIN, INT64_MIN};
    APERTURE_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const auto at = map(tile.x + corner % 2 * (tile.width - 1), tile.y + corner / 2 * (tile.height - 1), tile.frame);
      const index_t first[2] = {first_tap<Filter>(split<working>(bounded(at.x))),
                                first_tap<Filter>(split<working>(bounded(at.y)))};
      for (int i = 0; i < 2; ++i) {
        low[i] = smaller(low[i], first[i] - Map::bulge);
        high[i] = larger(high[i], first[i] + taps + Map::bulge);
      }
    }
    const index_t left = larger(low[0], index_t{0});
    const index_t top = larger(low[1], index_t{0});
    const index_t width = smaller(high[0], image.size.width) - left;
    const index_t height = smaller(high[1], image.size.height) - top;
    if (width < taps || height < taps || larger(width, height) > 4096) return {};

    // With the image's pitch modulo 16, every row keeps its misalignment.
    const int pitch =
        staged_pitch(static_cast<int>(width) * in_bytes) + static_cast<int>(image.reader.image.pitch() & 15);
    if (static_cast<int>(height) * pitch + 16 > plan.box_bytes) return {};
    return {left,
            top,
            static_cast<int>(width),
            static_cast<int>(height),
            pitch,
            plan.box_start + misalignment(&image.reader.image(left, top, tile.frame))};
  }

  APERTURE_INLINE void stage(const output_tile& tile, const staged_box box, std::byte* shared, int thread) const {
    const auto* first = reinterpret_cast<const std::byte*>(&image.reader.image(box.left, box.top, tile.frame));
    stage_rows<threads>(row_part::of(box.left * in_bytes, box.width * in_bytes, image.size.width * in_bytes),
                        box.height, thread, [&](int row) APERTURE_INLINE_LAMBDA {
                          return row_move{first + row * image.reader.image.pitch(),
                                          shared + box.corner + row * box.pitch};
                        });
  }

  template <class Point>
  APERTURE_INLINE value sample(const Point& at, index_t frame, [[maybe_unused]] const staged_box& box,
                               [[maybe_unused]] const std::byte* shared) const {
    if constexpr (Source == warp_source::staged) {
      // A coordinate beyond what `floor_of` takes gives a number that is beyond the box too.
      const auto x = split<working>(at.x);
      const auto y = split<working>(at.y);
      const std::uint64_t column =
          static_cast<std::uint64_t>(first_tap<Filter>(x)) - static_cast<std::uint64_t>(box.left);
      const std::uint64_t row = static_cast<std::uint64_t>(first_tap<Filter>(y)) - static_cast<std::uint64_t>(box.top);
      if (column < static_cast<unsigned>(larger(box.width - taps + 1, 0)) &&
          row < static_cast<unsigned>(box.height - taps + 1)) {
        const int offset = box.corner + static_cast<int>(row) * box.pitch + static_cast<int>(column) * in_bytes;
        return blend<in>(shared + offset, box.pitch, axis::at(x), axis::at(y));
      }
    } else if constexpr (Source == warp_source::filtered) {
      const auto x = static_cast<float>(at.x);
      const auto y = static_cast<float>(at.y);
      if (x >= 0 && y >= 0 && x <= static_cast<float>(image.size.width - 1) &&
          y <= static_cast<float>(image.size.height - 1)) {
        return saturate_cast<value>(call_user(image.reader.texture, x, y));
      }
    }
    return image.template sample<Filter, working>(at.x, at.y, frame);
  }
};

}  // namespace aperture::detail
