// A frequency-domain filter as three kernels, each of which reads the canvas once and writes it once:
//
//     load_rows        pad, load, and transform along the rows
//     filter_columns   transform down the columns, multiply, and transform back
//     store_rows       transform back along the rows, crop, and store
//
// Inverse transforms are forward ones of values whose parts are swapped. So the parts are swapped once, at the
// multiplication, and swapped back at the store.
#pragma once

#include "aperture/fourier/detail/filter/canvas.hpp"
#include "aperture/fourier/detail/filter/line_tile.hpp"

namespace aperture::detail {

/// Between kernels a frame is a row of strips, each as wide as a tile of columns and in one piece. A tile of rows
/// touches each strip in one piece too, of at least 32 bytes.
template <real T>
struct strip_stack {
  complex<T>* points;
  extent size;
  int strip_bits;  // log2 of a strip's width

  [[nodiscard]] APERTURE_INLINE complex<T>* row(index_t y, index_t frame) const {
    return points + (frame * size.area() + (y << strip_bits));
  }
  /// From the start of a row to point x of a row that is `down` below it.
  APERTURE_INLINE unsigned operator()(unsigned x, unsigned down) const {
    const unsigned within = x & ((1U << strip_bits) - 1);
    return (x - within) * static_cast<unsigned>(size.height) + (down << strip_bits) + within;
  }
};

struct fused_style {
  int threads;
  int resident_blocks;
};

template <real T, fused_style Style, class Source>
struct load_rows {
  static constexpr int threads = Style.threads;
  static constexpr int resident_blocks = Style.resident_blocks;

  Source source;
  line_plan plan;
  const twiddle_pair<T>* twiddles;
  strip_stack<T> result;

  /// A block's x counts tiles of rows, and its y frames.
  template <int VectorBytes>
  APERTURE_INLINE void run(block_id block, std::byte* shared) const {
    const line_tile<T, threads, VectorBytes == 0> tile(plan, twiddles, shared);
    const index_t top = block.x << plan.line_bits;
    tile.for_each_thread([&](unsigned line, unsigned first, unsigned step) {
      load_line(tile, line, first, step, source.padded.row(top + line), block.y);
    });
    tile.template outer_passes<false>();
    tile.inner_pass([](auto& values, unsigned /*group*/) { butterfly(values); });
    tile.store(result.row(top, block.y), result);
  }

 private:
  /// The image's own pixels come in batches, so that many loads are in flight. The margins follow.
  template <class Tile>
  APERTURE_INLINE void load_line(const Tile& tile, unsigned line, unsigned first, unsigned step, index_t y,
                                 index_t frame) const {
    const auto& image = source.padded.image;
    using pixel = typename std::remove_cvref_t<decltype(image)>::value_type;
    constexpr unsigned batch = sizeof(pixel) <= 8 ? 8 : 4;
    const pixel* const row = image.row(larger(y, index_t{0}), frame);
    const auto width = static_cast<unsigned>(y < 0 ? 0 : image.width());
    const auto left = static_cast<unsigned>(centered_offset(image.width(), plan.length));

    APERTURE_UNROLL_BY(1)
    for (unsigned x = first; x < width; x += batch * step) {
      pixel pixels[batch];
      APERTURE_UNROLL
      for (unsigned i = 0; i < batch; ++i) pixels[i] = row[smaller(x + i * step, width - 1)];
      complex<T>* const place = tile.at(left + x, line);
      APERTURE_UNROLL
      for (unsigned i = 0; i < batch; ++i) {
        const complex<T> value = source.field_of(pixels[i]);
        if (x + i * step < width) store_aligned(place + std::size_t{i} * plan.place_of(step), value);
      }
    }
    APERTURE_UNROLL_BY(1)
    for (unsigned outside = first; outside < static_cast<unsigned>(plan.length) - width; outside += step) {
      const unsigned point = outside < left ? outside : outside + width;
      const index_t x = y < 0 ? -1 : source.padded.column(point);
      store_aligned(tile.at(point, line), x < 0 ? source.beyond : source.field_of(row[x]));
    }
  }
};

template <real T, fused_style Style>
struct filter_columns {
  static constexpr int threads = Style.threads;
  static constexpr int resident_blocks = Style.resident_blocks;

  const complex<T>* input;
  complex<T>* output;
  const complex<T>* transfer;  // for each strip: point 0 of every group, then point 1 of every group, and so on
  index_t frame_points;
  line_plan plan;
  const twiddle_pair<T>* twiddles;

  /// A block's x counts frames, and its y strips. So the blocks that run together find their transfer function cached.
  template <int VectorBytes>
  APERTURE_INLINE void run(block_id block, std::byte* shared) const {
    const line_tile<T, threads, VectorBytes == 0> tile(plan, twiddles, shared);
    const index_t strip = index_t{block.y} * plan.tile_points();
    const index_t start = block.x * frame_points + strip;
    const auto offset_of = [&](unsigned y, unsigned line) { return (y << plan.line_bits) + line; };
    tile.load(input + start, offset_of);
    tile.template outer_passes<false>();
    tile.inner_pass([&](auto& values, unsigned group) {
      const complex<T>* const gains = transfer + strip + group;
      const unsigned groups = plan.tile_points() / inner_radix;
      butterfly(values);
      APERTURE_UNROLL
      for (unsigned k = 0; k < inner_radix; ++k)
        values[k] = swap_parts(values[k] * load_aligned(gains + std::size_t{k} * groups));
      butterfly(values);
    });
    tile.template outer_passes<true>();
    tile.store(output + start, offset_of);
  }
};

template <real T, fused_style Style, class Target>
struct store_rows {
  static constexpr int threads = Style.threads;
  static constexpr int resident_blocks = Style.resident_blocks;

  strip_stack<T> input;
  line_plan plan;
  const twiddle_pair<T>* twiddles;
  Target target;

  /// Only the tiles that hold rows of the output are transformed.
  [[nodiscard]] APERTURE_INLINE index_t first_tile() const { return target.top() >> plan.line_bits; }
  [[nodiscard]] index_t tiles() const {
    return divide_up(target.top() + target.image.height(), plan.lines()) - first_tile();
  }

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id block, std::byte* shared) const {
    const line_tile<T, threads, VectorBytes == 0> tile(plan, twiddles, shared);
    const index_t top = (first_tile() + block.x) << plan.line_bits;
    tile.load(input.row(top, block.y), input);
    tile.inner_pass([](auto& values, unsigned /*group*/) { butterfly(values); });
    tile.template outer_passes<true>();
    tile.for_each_thread([&](unsigned line, unsigned first, unsigned step) {
      const index_t y = top + line - target.top();
      if (y < 0 || y >= target.image.height()) return;
      auto* const row = target.image.row(y, block.y);
      unsigned x = first;
      tile.walk(line, static_cast<unsigned>(target.left()), first, step, static_cast<unsigned>(target.image.width()),
                [&](const complex<T>* point) {
                  target.put(swap_parts(read_aligned(point)), row + x);
                  x += step;
                });
    });
  }
};

}  // namespace aperture::detail
