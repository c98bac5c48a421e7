// The phase that reads the image: it runs a pixel op over a tile and its halo, and supplies the border.
#pragma once

#include "aperture/image/detail/stencil/cpu.hpp"

namespace aperture::detail {

/// A thin halo is a fixed stencil's. Few of its pixels lie beside the image, so one pass over them is soonest done.
enum class halo_width : unsigned char { none, thin, any };

template <tile_style Style, class Op, class Reader, class Rows, halo_width Halo>
struct load_phase {
  using in = typename Op::input_unit;
  using out = typename Op::output_unit;
  static constexpr int threads = Style.threads();
  static constexpr int columns = patch_of<Op>(Style).columns;
  static constexpr bool only_copies = std::same_as<Op, staging_op<typename Op::input>>;
  static constexpr bool copies_pieces = only_copies && columns * sizeof(in) == 16;
  static constexpr bool batches_sides = Style.gpu && Reader::addressable && only_copies && Halo == halo_width::any;
  // A copy keeps in flight as many groups as fit in the registers that the stencil will need later.
  static constexpr int registers = 65536 / (threads * Style.resident_blocks);
  static constexpr int batch =
      only_copies ? smaller(larger(registers / 10, 4), 13) : smaller(patch_of<Op>(Style).rows, 4);

  const Op& op;
  const Reader& reader;
  const tile_place& tile;
  Rows sink;

  /// Fills `pixels`. Those beyond a constant border are `outside`.
  APERTURE_INLINE void operator()(const box& pixels, const typename Op::output& outside, int thread) const {
    const box wanted = pixels.in_units(Op::step);
    box body{};
    if constexpr (!Style.gpu) {
      body = wanted.within(tile.image().in_units(Op::step));
      load_rows_on_cpu(op, reader, tile, body, sink);
    } else if constexpr (Reader::addressable) {
      body = whole_groups(wanted);
      load_groups(body, thread);
      if constexpr (batches_sides) {
        load_around(body, wanted, outside, thread);
      } else if (Halo != halo_width::none && tile.border != border_mode::constant) {
        body = load_rows_beyond(body, wanted, thread);
      }
    }
    if constexpr (!batches_sides) load_halo(wanted, body, outside, thread);
    if constexpr (only_copies) finish_copies();
  }

  /// For `run_vectorised`.
  template <int VectorBytes>
  APERTURE_INLINE void run(const box& pixels, const typename Op::output& outside) const {
    (*this)(pixels, outside, 0);
  }

 private:
  /// The groups that touch `wanted` and can be read without leaving the image.
  [[nodiscard]] APERTURE_INLINE box whole_groups(const box& wanted) const {
    using group = typename Reader::template group<in, columns>;
    if (!reader.aligned && !group::possible) return {};
    const int margin = reader.aligned ? 0 : group::overreach;
    const box image = tile.image().in_units(Op::step);
    const int left = larger(wanted.left, image.left + margin + columns - 1) & -columns;
    const int right = smaller(wanted.right + columns - 1, image.right - margin) & -columns;
    return {left, larger(wanted.top, image.top), larger(left, right), smaller(wanted.bottom, image.bottom)};
  }

  APERTURE_INLINE void load_groups(const box& body, int thread) const {
    if constexpr (copies_pieces && sizeof(in) == 4) {
      if (!reader.aligned) return copy_words(body, thread);
    }
    distribute_columns<threads>(body.width() / columns, thread, [&](int group, int row, int stride) {
      const int x = body.left + group * columns;
      const auto source = [&] { return reader.template column_at<in>(tile, x, body.top + row, stride); };
      const auto target = [&] {
        return strided<out, decltype(sink.pitch)>{sink.template at<out>(x, body.top + row), sink.pitch * stride};
      };
      if constexpr (copies_pieces) {
        if (reader.aligned) {
          auto from = source();
          auto to = target();
          // Unrolling needs a division for the count of trips, which the few rows of a thin halo do not repay.
          APERTURE_UNROLL_BY(Halo == halo_width::any ? 4 : 1)
          for (; row < body.height(); row += stride) start_copy(to.next(), from.next());
          return;
        }
      }
      APERTURE_UNROLL_BY(1)
      for (; row < body.height(); row += batch * stride)
        load_batch<batch>(source(), target(), body.height() - row, stride);
    });
  }

  /// Misaligned rows of `float` go a word to a lane. That is still coalesced, and takes no registers. A warp keeps to a
  /// row.
  APERTURE_INLINE void copy_words(const box& body, int thread) const {
    APERTURE_UNROLL_BY(1)
    for (int x = body.left + thread % 32; x < body.right; x += 32) {
      auto from = reader.template column_at<in>(tile, x, body.top + thread / 32, threads / 32);
      strided<out, decltype(sink.pitch)> to{sink.template at<out>(x, body.top + thread / 32),
                                            sink.pitch * (threads / 32)};
      APERTURE_UNROLL_BY(4)
      for (int row = thread / 32; row < body.height(); row += threads / 32) start_word_copy(to.next(), from.next());
    }
  }

  /// The rows above and below the image are copies of its own, and come in groups too. A unit at a time, their
  /// latencies would add up to most of a small image's time. Returns `body` with those rows.
  [[nodiscard]] APERTURE_INLINE box load_rows_beyond(const box& body, const box& wanted, int thread) const {
    const int rows = wanted.height() - body.height();
    if (rows == 0 || body.width() == 0) return body;
    distribute<threads>(body.width() / columns, rows, thread, [&](int group, int row) {
      const int x = body.left + group * columns;
      const int y = wanted.top + row + (wanted.top + row < body.top ? 0 : body.height());
      auto from = reader.template column_at<in>(tile, x, tile.row(y) - tile.y, 1);
      strided<out, int> to{sink.template at<out>(x, y), 0};
      if constexpr (copies_pieces) {
        if (reader.aligned) return start_copy(to.next(), from.next());
      }
      load_batch<1>(from, to, 1, 1);
    });
    return {body.left, wanted.top, body.right, wanted.bottom};
  }

  /// For a copy with a wide halo. The sides go in batches, and only the corners a unit at a time.
  APERTURE_INLINE void load_around(const box& body, const box& wanted, const typename Op::output& outside,
                                   int thread) const {
    if (body.contains(wanted)) return;
    const box inside = wanted.within({wanted.left, tile.image().top, wanted.right, tile.image().bottom});
    const box middle = box{body.left, wanted.top, body.right, wanted.bottom}.within(wanted);
    const bool copies_rows = tile.border != border_mode::constant;
    if (copies_rows) static_cast<void>(load_rows_beyond(body, wanted, thread));
    load_sides(inside, middle, outside, thread);
    APERTURE_UNROLL_BY(1)
    for (int part = 0; part < (copies_rows ? 2 : 1) && inside.height() < wanted.height(); ++part) {
      box corners = wanted;
      if (copies_rows && part == 0) corners.right = middle.left;
      if (copies_rows && part == 1) corners.left = middle.right;
      load_halo(corners, inside, outside, thread);
    }
  }

  /// The columns of `rows` that are not in `middle`. A thread keeps to one, so it applies the border once.
  APERTURE_INLINE void load_sides(const box& rows, const box& middle, const typename Op::output& outside,
                                  int thread) const {
    constexpr int count = 8;
    distribute_columns<threads>(rows.width() - middle.width(), thread, [&](int column, int row, int stride) {
      const int x = rows.left + column + (rows.left + column < middle.left ? 0 : middle.width());
      const int channel = wrap_index(x, int{Op::step});
      const index_t source = tile.column((x - channel) / Op::step);
      const in constant = channel_at(outside, channel);
      const tile_place first{larger<index_t>(source, 0), tile.y, tile.frame, {}, {}};
      auto from = reader.template column_at<in>(first, channel, rows.top + row, stride);
      strided<out, decltype(sink.pitch)> to{sink.template at<out>(x, rows.top + row), sink.pitch * stride};
      APERTURE_UNROLL_BY(1)
      for (; row < rows.height(); row += count * stride) {
        in loaded[count];
        APERTURE_UNROLL
        for (int i = 0; i < count; ++i) {
          const in* place = from.next();
          loaded[i] = source >= 0 && row + i * stride < rows.height() ? *place : constant;
        }
        APERTURE_UNROLL
        for (int i = 0; i < count; ++i) {
          if (row + i * stride < rows.height()) *to.next() = loaded[i];
        }
      }
    });
  }

  /// A thread starts up to `Count` loads before it uses any. It recurses, so that a short batch skips the rest of its
  /// loads with one branch.
  template <int Count, class From, class To>
  APERTURE_INLINE void load_batch(From from, To to, int rows_left, int stride) const {
    typename Reader::template group<in, columns> loaded;
    loaded.load(from.next(), !copies_pieces && reader.aligned);
    out* place = to.next();
    if constexpr (Count > 1) {
      asm volatile("" : : : "memory");  // or the compiler moves the load down to its use
      if (rows_left > stride) load_batch<Count - 1>(from, to, rows_left - stride, stride);
    }
    const auto values = loaded.units();
    if constexpr (only_copies) {
      values.store_to(place);
    } else {
      register_row<out, columns> results{};
      APERTURE_UNROLL
      for (int j = 0; j < columns; ++j) results.set(j, op(values[j]));
      results.store_to(place);
    }
  }

  /// What is left goes a unit at a time: the border at the sides, and the ragged ends of rows.
  APERTURE_CALLED_ON_CPU void load_halo(const box& wanted, const box& body, const typename Op::output& outside,
                                        int thread) const {
    distribute_halo<threads>(wanted, body, thread, [&](int x, int y) {
      const int channel = wrap_index(x, int{Op::step});
      const index_t column = tile.column((x - channel) / Op::step);
      const index_t row = tile.row(y);
      *sink.template at<out>(x, y) = column < 0 || row < 0
                                         ? reinterpret_cast<const out*>(&outside)[channel]
                                         : op(reader.template read<in>(column, channel, row, tile.frame));
    });
  }
};

}  // namespace aperture::detail
