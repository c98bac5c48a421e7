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
  const auto head_of = [&](int y) APERTURE_INLINE_LAMBDA {
    return smaller(static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(to.at<byte>(0, y))) % 16), row_bytes);
  };
  share_out<Threads>(row_bytes / 16, rows, thread, [&](int column, int y) APERTURE_INLINE_LAMBDA {
    const int x = head_of(y) + 16 * column;
    if (x + 16 > row_bytes) return;
    unaligned_row<byte, 16> bytes;
    bytes.load(from.at<byte>(x, y), false);
    bytes.units().store_to(to.at<byte>(x, y));
  });
  // The tail of a row and its head are together fewer than 32 bytes.
  const int loose = row_bytes % 16 + 16;
  share_out<Threads>(loose, rows, thread, [&](int slot, int y) APERTURE_INLINE_LAMBDA {
    const int head = head_of(y);
    const int x = slot < head ? slot : slot + ((row_bytes - head) & -16);
    if (x < row_bytes) *to.at<byte>(x, y) = *from.at<byte>(x, y);
  });
}

}  // namespace aperture::detail
