// What only the CPU runs of a shift. Its threads share out the rows.
#pragma once

#include "aperture/fourier/detail/shift/kernel.hpp"

namespace aperture::detail {

/// On the CPU a row is two copies.
APERTURE_OUT_OF_LINE void roll_bytes(const cpu& where, host_view<const std::byte> input, host_view<std::byte> output,
                                     const per_axis<index_t>& shift) {
  const auto wrapped = static_cast<std::size_t>(shift.x);
  const auto kept = static_cast<std::size_t>(input.width()) - wrapped;
  backend<host_memory>::for_each_row(where, input.height() * input.frames(), input.width() / 16, [&](index_t row) {
    const index_t y = row % input.height();
    const index_t frame = row / input.height();
    std::byte* to = output.row((y + shift.y) % input.height(), (frame + shift.frame) % input.frames());
    std::memcpy(to + wrapped, input.row(y, frame), kept);
    std::memcpy(to, input.row(y, frame) + kept, wrapped);
  });
}

template <class Word>
void swap_pairs_on_cpu(const cpu& where, const host_view<Word>& image, const pairing& pairs) {
  backend<host_memory>::for_each_row(where, pairs.size.y * pairs.size.frame, pairs.size.x, [pairs, image](index_t row) {
    for (index_t x = 0; x < pairs.size.x; x += 8) pairs.swap<8>(image, {x, row % pairs.size.y, row / pairs.size.y}, 1);
  });
}

}  // namespace aperture::detail
