// The two kernels of `fftshift`: a circular shift into another image, and a swap in place. Neither knows the element
// type. A row is an array of `Word`s, the widest that divide its length, its shift and its address.
#pragma once

#include "aperture/core/detail/launch/tile_grid.hpp"
#include "aperture/fourier/detail/shift/plan.hpp"

namespace aperture::detail {

/// A block covers `block_y` rows. Within a row, a thread's words lie a block's width apart, so each access of a warp is
/// coalesced.
template <shift_style Style>
struct shift_grid : tile_grid {
  explicit shift_grid(const per_axis<index_t>& size)
      : tile_grid({size.x, size.y}, size.frame, Style.block_x * Style.words, Style.block_y) {}

  /// A thread's first word.
  [[nodiscard]] APERTURE_INLINE per_axis<index_t> place(block_id block, int thread) const {
    const output_tile tile = (*this)[block];
    return {tile.x + thread % Style.block_x, tile.y + thread / Style.block_x, tile.frame};
  }
};

/// Shifts the input circularly along each axis. `Input` is a view or a texture.
template <class Word, class Input, class Space, shift_style Style>
struct roll_program {
  static constexpr int threads = Style.block_x * Style.block_y;
  static constexpr int resident_blocks = Style.resident_blocks;
  static constexpr index_t shared_bytes = Style.through_shared ? sizeof(Word) * threads * Style.words : 0;

  Input input;
  image_view<Word, Space> output;
  per_axis<index_t> shift;
  shift_grid<Style> grid{{output.width(), output.height(), output.frames()}};

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    using block_type = thread_block<threads, VectorBytes == 0>;
    const block_type block;
    typename block_type::template registers<thread_state> states;
    const auto slot = [&](int thread, int i) -> Word& {
      return Style.through_shared ? reinterpret_cast<Word*>(shared)[i * threads + thread] : states[thread].held[i];
    };
    // Issue all of a thread's loads before its first store, so that their latencies overlap.
    for (const int thread : block) {
      thread_state& own = states[thread];
      const per_axis<index_t> at = grid.place(id, thread);
      own.count = 0;
      own.x = 0;
      if (at.y >= output.height()) continue;
      align_stores(own, at);
      const auto read =
          row_reader(before(at.y, shift.y, output.height()), before(at.frame, shift.frame, output.frames()));
      each_word(own.count, before(own.x, shift.x, output.width()),
                [&](int i, index_t x) { slot(thread, i) = read(x); });
    }
    // No thread reads another's words. The barrier makes the shared-memory variant pay what a real one would.
    if constexpr (Style.through_shared) block.barrier();
    for (const int thread : block) {
      const thread_state& own = states[thread];
      each_word(own.count, own.x, [&](int i, index_t x) { own.row[x] = slot(thread, i); });
    }
  }

 private:
  struct thread_state {
    Word* row;
    int count;
    index_t x;  // of its first word
    Word held[Style.words];
  };

  APERTURE_INLINE static index_t before(index_t index, index_t by, index_t count) {
    return index - by + (index < by ? count : 0);
  }

  /// Rotates the mapping of threads to columns, so that each warp's store is aligned to 128 bytes at any pitch.
  APERTURE_INLINE void align_stores(thread_state& own, const per_axis<index_t>& at) const {
    own.row = output.row(at.y, at.frame);
    const auto to_line = static_cast<index_t>(-reinterpret_cast<std::uintptr_t>(own.row) % 128 / sizeof(Word));
    const index_t back = output.width() - (to_line < output.width() ? to_line : 0);
    const auto rest = static_cast<int>(smaller(output.width() - at.x, index_t{Style.words} * Style.block_x));
    own.count = divide_up(larger(rest, 0), Style.block_x);
    own.x = before(at.x, back, output.width());
  }

  /// Calls `visit(i, x)` for `count` words from `first` on, wrapping at the row's end. Most threads do not wrap, and
  /// their addresses then differ by constants. That matters for narrow words, which are bound by instruction issue.
  template <class Visit>
  APERTURE_INLINE void each_word(int count, index_t first, const Visit& visit) const {
    const index_t room = output.width() - first;
    if (sizeof(Word) < 4 && count == Style.words && room > index_t{Style.words - 1} * Style.block_x) {
      APERTURE_UNROLL
      for (int i = 0; i < Style.words; ++i) visit(i, first + index_t{i} * Style.block_x);
      return;
    }
    APERTURE_UNROLL
    for (int i = 0; i < Style.words; ++i) {
      if (i < count) visit(i, before(index_t{i} * Style.block_x, room, output.width()));
    }
  }

  [[nodiscard]] APERTURE_INLINE auto row_reader(index_t y, [[maybe_unused]] index_t frame) const {
    if constexpr (requires { input.pitch(); }) {
      return [row = input.row(y, frame)](index_t x) { return row[x]; };
    } else {
      return [this, y](index_t x) { return call_user(input, static_cast<int>(x), static_cast<int>(y)); };
    }
  }
};

/// Involutions (maps that are their own inverse), which pair the words of a stack. One word of every pair lies in a
/// box, which is half as long on the outermost axis that moves.
struct pairing {
  per_axis<axis_map> partner;
  per_axis<index_t> first{};
  per_axis<index_t> size{partner.x.count, partner.y.count, partner.frame.count};
  bool halves_frames = partner.frame.moves();
  bool halves_rows = !halves_frames && partner.y.moves();

  explicit pairing(const per_axis<axis_map>& maps) : partner(maps) {
    const auto halve = [](const axis_map& map, index_t& start, index_t& length) {
      start = map.sign > 0 ? 0 : (map.offset + 1) / 2;
      length = map.sign > 0 ? map.count / 2 : (map.offset + map.count) / 2 + 1 - start;
    };
    if (halves_frames) halve(partner.frame, first.frame, size.frame);
    if (halves_rows) halve(partner.y, first.y, size.y);
    if (!halves_frames && !halves_rows) halve(partner.x, first.x, size.x);
  }

  /// Swaps `Count` words of the box's row, `step` apart, with their partners.
  template <int Count, class Word, class Space>
  APERTURE_INLINE void swap(const image_view<Word, Space>& image, const per_axis<index_t>& at, int step) const {
    const index_t y = first.y + at.y;
    const index_t frame = first.frame + at.frame;
    Word* const row = image.row(y, frame);
    Word* const other_row = image.row(partner.y(y), partner.frame(frame));
    // A frame or a row that is its own reflection holds both words of its pairs. Only the earlier one swaps.
    const bool holds_both = halves_frames ? partner.frame(frame) == frame : halves_rows && partner.y(y) == y;
    const auto each_pair = [&](const auto& visit) {
      APERTURE_UNROLL
      for (int i = 0; i < Count; ++i) {
        const index_t x = first.x + at.x + index_t{i} * step;
        if (x >= first.x + size.x) continue;
        if (!holds_both || row + x < other_row + partner.x(x)) visit(i, row[x], other_row[partner.x(x)]);
      }
    };
    Word held[Count][2]{};
    each_pair([&](int i, const Word& a, const Word& b) {
      held[i][0] = a;
      held[i][1] = b;
    });
    each_pair([&](int i, Word& a, Word& b) {
      a = held[i][1];
      b = held[i][0];
    });
  }
};

template <class Word, class Space, shift_style Style>
struct swap_program {
  static constexpr int threads = Style.block_x * Style.block_y;
  static constexpr int resident_blocks = Style.resident_blocks;

  image_view<Word, Space> image;
  pairing pairs;
  shift_grid<Style> grid{pairs.size};

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* /*shared*/) const {
    for (const int thread : thread_block<threads, VectorBytes == 0>{}) {
      const per_axis<index_t> at = grid.place(id, thread);
      if (at.y < pairs.size.y) pairs.swap<Style.words>(image, at, Style.block_x);
    }
  }
};

}  // namespace aperture::detail
