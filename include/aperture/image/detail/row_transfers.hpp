// Copies of rows between global and shared memory in aligned, coalesced 16-byte accesses, whatever the image's pitch.
// On the way in, each row keeps its address modulo 16. On the way out, rows are shifted into alignment.
#pragma once

#include "aperture/image/detail/box.hpp"
#include "aperture/image/detail/registers.hpp"

namespace aperture::detail {

APERTURE_INLINE int misalignment(const void* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % 16);
}

template <class Byte>
APERTURE_INLINE Byte* piece_around(Byte* address) {
  return address - misalignment(address);
}

/// The room that `bytes` need, with the rest of the pieces at both ends. An odd count of pieces spreads a column over
/// the banks.
APERTURE_HOST_DEVICE constexpr int staged_pitch(int bytes) { return round_up(bytes + 30, 16) | 16; }

/// The part of each row that is wanted, and how much more of the row lies on either side, in bytes.
struct row_part {
  int count;
  int before;
  int after;

  APERTURE_INLINE static row_part of(index_t first, int count, index_t row_bytes) {
    return {count, static_cast<int>(smaller(first, index_t{32})),
            static_cast<int>(smaller(row_bytes - first - count, index_t{32}))};
  }
};

/// The first wanted byte of a row, or null to skip it; and its place, which has the same misalignment.
struct row_move {
  const std::byte* from;
  std::byte* to;
};

/// Starts to copy the row `move_of(i)` for each i in [0, rows); `finish_copies` waits. No byte outside a row is read.
template <int Threads, class MoveOf>
APERTURE_INLINE void stage_any_rows(const row_part& part, int rows, int thread, const MoveOf& move_of) {
  const auto juts_out = [&](int first) { return first < -part.before || first + 16 > part.count + part.after; };
  distribute_columns<Threads>(divide_up(part.count + 15, 16), thread, [&](int piece, int row, int stride) {
    APERTURE_UNROLL_BY(1)
    for (; row < rows; row += stride) {
      const row_move move = move_of(row);
      const int first = 16 * piece - misalignment(move.from);
      if (move.from != nullptr && first < part.count && !juts_out(first))
        start_copy(move.to + first, move.from + first);
    }
  });
  // A piece that juts out of its row passes through registers, so each has a thread of its own to wait for it. Its
  // bytes beyond either end repeat the one at that end.
  APERTURE_UNROLL_BY(1)
  for (int end = thread; end < 2 * rows; end += Threads) {
    const row_move move = move_of(end / 2);
    const int piece = end % 2 == 0 ? 0 : (misalignment(move.from) + part.count - 1) / 16;
    const int first = 16 * piece - misalignment(move.from);
    if (move.from == nullptr || piece < end % 2 || !juts_out(first)) continue;
    std::byte bytes[16];
    APERTURE_UNROLL
    for (int i = 0; i < 16; ++i) bytes[i] = move.from[smaller(larger(first + i, 0), part.count - 1)];
    APERTURE_UNROLL
    for (int i = 0; i < 16; ++i) move.to[first + i] = bytes[i];
  }
}

/// The same, but where the rows are `even`ly spaced and no piece can jut out, a piece costs only two additions and two
/// masks. That is most of any image. Unrolling costs a division, which only many rows for each thread repay.
template <int Threads, int Unroll = 1, class MoveOf>
APERTURE_INLINE void stage_rows(const row_part& part, int rows, bool even, index_t from_pitch, int to_pitch, int thread,
                                const MoveOf& move_of) {
  const row_move top = move_of(0);
  const bool alike = from_pitch % 16 == 0;
  const int least_skipped = alike ? misalignment(top.from) : 0;
  const int most_skipped = alike ? least_skipped : 15;
  const int pieces = divide_up(most_skipped + part.count, 16);
  if (!even || most_skipped > part.before || 16 * pieces - least_skipped > part.count + part.after) {
    return stage_any_rows<Threads>(part, rows, thread, move_of);
  }
  distribute_columns<Threads>(pieces, thread, [&](int piece, int row, int stride) {
    strided<const std::byte, index_t> from{top.from + (row * from_pitch + index_t{16} * piece), from_pitch * stride};
    strided<std::byte, int> to{top.to + (row * to_pitch + 16 * piece), to_pitch * stride};
    APERTURE_UNROLL_BY(Unroll)
    for (; row < rows; row += stride) start_copy(piece_around(to.next()), piece_around(from.next()));
  });
}

/// For pixels that are whole words. A lane takes one, so no row has a head or a tail, and no bank is read twice.
template <int Threads>
APERTURE_CALLED_ON_CPU void store_rows_by_words(byte_rows<int> from, byte_rows<index_t> to, int row_bytes, int rows,
                                                int thread) {
  distribute_columns<Threads>(row_bytes / 4, thread, [&](int x, int y, int stride) {
    strided<piece<4>, int> source{from.at<piece<4>>(x, y), from.pitch * stride};
    strided<piece<4>, index_t> target{to.at<piece<4>>(x, y), to.pitch * stride};
    APERTURE_UNROLL_BY(4)
    for (; y < rows; y += stride) *target.next() = *source.next();
  });
}

/// The rows of `from` start on whole words, and have four spare bytes at the end. Whatever the pitch of `to`, rows that
/// lie 16 apart are misaligned alike. A thread keeps to such rows, so it works out their shift once.
template <int Threads>
APERTURE_CALLED_ON_CPU void store_rows_shifted(byte_rows<int> from, byte_rows<index_t> to, int row_bytes, int rows,
                                               int thread) {
  using byte = std::uint8_t;
  constexpr int lanes = Threads / 16;  // along a row
  const int lane = thread % lanes;
  // A warp's rows lie four apart. With an odd pitch their shifts then differ by whole words, and so do their banks.
  const int top = thread / lanes % 4 * 4 + thread / lanes / 4;
  if (top >= rows) return;
  strided<byte, int> sources{from.at<byte>(0, top), 16 * from.pitch};
  strided<byte, index_t> targets{to.at<byte>(0, top), 16 * to.pitch};
  const int head = -misalignment(targets.place) & 15;    // the bytes before the first whole piece
  const int middle = larger(row_bytes - head, 0) & -16;  // and those of the whole pieces
  APERTURE_UNROLL_BY(1)
  for (int y = top; y < rows; y += 16) {
    const byte* source = sources.next();
    byte* target = targets.next();
    APERTURE_UNROLL_BY(1)
    for (int x = 16 * lane; x < middle; x += 16 * lanes) {
      const auto* words = reinterpret_cast<const piece<4>*>(source + (head & -4) + x);
      piece<16> shifted;
      APERTURE_UNROLL
      for (int i = 0; i < 4; ++i)
        shifted.word[i] = straddling_word(words[i].word[0], words[i + 1].word[0], static_cast<std::uint32_t>(head));
      *reinterpret_cast<piece<16>*>(target + head + x) = shifted;
    }
    // The head and the tail, a byte to a lane.
    APERTURE_UNROLL
    for (int first = 0; first < 15; first += lanes) {
      if (const int x = first + lane; x < smaller(head, row_bytes)) target[x] = source[x];
      if (const int x = head + middle + first + lane; x < row_bytes) target[x] = source[x];
    }
  }
}

/// Copies a tile of results from shared memory to rows of any alignment, in coalesced stores.
template <int Threads, class Pixel>
APERTURE_INLINE void store_tile(byte_rows<int> from, byte_rows<index_t> to, int width, int rows, int thread) {
  if constexpr (alignof(Pixel) >= 4) {
    store_rows_by_words<Threads>(from, to, width * int{sizeof(Pixel)}, rows, thread);
  } else {
    store_rows_shifted<Threads>(from, to, width * int{sizeof(Pixel)}, rows, thread);
  }
}

}  // namespace aperture::detail
