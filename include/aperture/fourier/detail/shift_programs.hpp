// The GPU's two ways to roll an image: a copy, and a swap in place. Neither knows the element type. A row is a run of
// `Word`s, the widest that divide its length, its shift and its address.
#pragma once

#include "aperture/core/detail/math.hpp"
#include "aperture/core/detail/thread_block.hpp"
#include "aperture/core/view.hpp"

namespace aperture::detail {

template <int Bytes>
struct APERTURE_MAY_ALIAS word_of {
  using part =
      std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  alignas(Bytes) part parts[Bytes / sizeof(part)];
};

/// A value for each axis of a stack.
template <class T>
struct per_axis {
  T x;
  T y;
  T frame;
};

/// Index i goes to (offset + sign i) mod count. With a sign of +1 that is a roll, and with -1 a reflection.
struct axis_map {
  index_t count;
  index_t offset = 0;
  index_t sign = 1;

  [[nodiscard]] APERTURE_INLINE index_t operator()(index_t index) const {
    const index_t moved = offset + sign * index;
    return moved + (moved < 0 ? count : moved >= count ? -count : 0);
  }
  [[nodiscard]] bool moves() const { return sign > 0 ? offset != 0 : count > 2 || offset != 0; }
};

struct shift_style {
  int block_x;
  int block_y;
  int resident_blocks;
  int words;  // for each thread, all in flight at once
  bool through_shared;
};

/// Finds a thread's row and its first word. The rest of its words follow a block's width apart.
template <shift_style Style>
class shift_grid {
  static constexpr index_t span = index_t{Style.block_x} * Style.words;

 public:
  explicit shift_grid(const per_axis<index_t>& size) {
    const index_t across = divide_up(size.x, span);
    const index_t down = divide_up(size.y, Style.block_y);
    blocks_ = across * down * size.frame;
    if (blocks_ > INT32_MAX) return;  // The launch refuses it.
    across_ = divisor(static_cast<std::uint32_t>(across));
    down_ = divisor(static_cast<std::uint32_t>(down));
  }

  [[nodiscard]] block_id blocks() const { return {blocks_, 1}; }

  [[nodiscard]] APERTURE_INLINE per_axis<index_t> place(block_id block, int thread) const {
    const auto number = static_cast<std::uint32_t>(block.x);
    const std::uint32_t band = across_.quotient_of(number);
    return {index_t{across_.remainder_of(number)} * span + thread % Style.block_x,
            index_t{down_.remainder_of(band)} * Style.block_y + thread / Style.block_x, down_.quotient_of(band)};
  }

 private:
  index_t blocks_;
  divisor across_;
  divisor down_;
};

/// Each word of the input moves on by `shift`, round each axis. `Input` is a view or a texture.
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
  APERTURE_INLINE void run(block_id block, std::byte* shared) const {
    thread_block<thread_state, threads, VectorBytes == 0> team;
    const auto slot = [&](thread_state& own, int thread, int i) APERTURE_INLINE_LAMBDA -> Word& {
      return Style.through_shared ? reinterpret_cast<Word*>(shared)[i * threads + thread] : own.held[i];
    };
    team.each_thread([&](thread_state& own, int thread) APERTURE_INLINE_LAMBDA {
      const per_axis<index_t> at = grid.place(block, thread);
      own.count = 0;
      own.x = 0;
      if (at.y >= output.height()) return;
      aim(own, at);
      const auto read =
          row_reader(before(at.y, shift.y, output.height()), before(at.frame, shift.frame, output.frames()));
      each_word(own.count, before(own.x, shift.x, output.width()),
                [&](int i, index_t x) APERTURE_INLINE_LAMBDA { slot(own, thread, i) = read(x); });
    });
    if constexpr (Style.through_shared) team.barrier();
    team.each_thread([&](thread_state& own, int thread) APERTURE_INLINE_LAMBDA {
      each_word(own.count, own.x, [&](int i, index_t x) APERTURE_INLINE_LAMBDA { own.row[x] = slot(own, thread, i); });
    });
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

  /// Threads are turned round the row until each warp's store starts on a cache line, whatever the pitch.
  APERTURE_INLINE void aim(thread_state& own, const per_axis<index_t>& at) const {
    own.row = output.row(at.y, at.frame);
    const auto to_line = static_cast<index_t>(-reinterpret_cast<std::uintptr_t>(own.row) % 128 / sizeof(Word));
    const index_t back = output.width() - (to_line < output.width() ? to_line : 0);
    const auto rest = static_cast<int>(smaller(output.width() - at.x, index_t{Style.words} * Style.block_x));
    own.count = divide_up(larger(rest, 0), Style.block_x);
    own.x = before(at.x, back, output.width());
  }

  /// Calls `visit(i, x)` for `count` words from `first` on, round the row. Most threads meet no end of it, and their
  /// addresses then differ by constants. For narrow words that matters: their time goes on instructions.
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
      return [row = input.row(y, frame)](index_t x) APERTURE_INLINE_LAMBDA { return row[x]; };
    } else {
      return [this, y](index_t x)
                 APERTURE_INLINE_LAMBDA { return call_user(input, static_cast<int>(x), static_cast<int>(y)); };
    }
  }
};

/// Maps that undo themselves, so that they pair the words of a stack. One word of every pair lies in a box, which is
/// half as long on the outermost axis that moves.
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
    const auto each_pair = [&](const auto& visit) APERTURE_INLINE_LAMBDA {
      APERTURE_UNROLL
      for (int i = 0; i < Count; ++i) {
        const index_t x = first.x + at.x + index_t{i} * step;
        if (x >= first.x + size.x) continue;
        if (!holds_both || row + x < other_row + partner.x(x)) visit(i, row[x], other_row[partner.x(x)]);
      }
    };
    Word held[Count][2]{};
    each_pair([&](int i, const Word& a, const Word& b) APERTURE_INLINE_LAMBDA {
      held[i][0] = a;
      held[i][1] = b;
    });
    each_pair([&](int i, Word& a, Word& b) APERTURE_INLINE_LAMBDA {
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
  APERTURE_INLINE void run(block_id block, std::byte* /*shared*/) const {
    thread_block<char, threads, VectorBytes == 0> team;
    team.each_thread([&](char /*state*/, int thread) APERTURE_INLINE_LAMBDA {
      const per_axis<index_t> at = grid.place(block, thread);
      if (at.y < pairs.size.y) pairs.swap<Style.words>(image, at, Style.block_x);
    });
  }
};

}  // namespace aperture::detail
