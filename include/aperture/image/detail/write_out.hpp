// The way out for a tile whose rows are misaligned or ragged in the output. It goes through shared memory, so that
// nearly all of it still leaves in aligned stores of 16 bytes.
#pragma once

#include "aperture/image/detail/box.hpp"
#include "aperture/image/detail/registers.hpp"

namespace aperture::detail {

/// `from` has four spare bytes after each row.
template <int Threads>
APERTURE_CALLED_ON_CPU void write_out(byte_rows<int> from, byte_rows<index_t> to, int row_bytes, int rows, int thread) {
  using byte = std::uint8_t;
  // `copy(source, target, head, column)` does its part of a row whose first `head` bytes come before a multiple of 16.
  const auto each_row = [&](int columns, const auto& copy) APERTURE_INLINE_LAMBDA {
    share_columns<Threads>(columns, thread, [&](int column, int y, int stride) APERTURE_INLINE_LAMBDA {
      strided<byte, int> source{from.at<byte>(0, y), from.pitch * stride};
      strided<byte, index_t> target{to.at<byte>(0, y), to.pitch * stride};
      APERTURE_UNROLL_BY(1)
      for (; y < rows; y += stride) {
        const auto head = static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(target.place)) % 16);
        copy(source.next(), target.next(), head, column);
      }
    });
  };
  each_row(row_bytes / 16, [&](const byte* source, byte* target, int head, int column) APERTURE_INLINE_LAMBDA {
    const int x = head + 16 * column;
    if (x + 16 > row_bytes) return;
    unaligned_row<byte, 16> bytes;
    bytes.load(source + x, false);
    bytes.units().store_to(target + x);
  });
  // The head and the tail.
  each_row(row_bytes % 16 + 16, [&](const byte* source, byte* target, int head, int slot) APERTURE_INLINE_LAMBDA {
    const int x = slot < head ? slot : slot + (larger(row_bytes - head, 0) & -16);
    if (x < row_bytes) target[x] = source[x];
  });
}

}  // namespace aperture::detail
