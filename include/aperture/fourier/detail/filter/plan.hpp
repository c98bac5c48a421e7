// The plan of an in-place, mixed-radix FFT in shared memory.
//
// The forward transform is by decimation in frequency. Every butterfly writes where it read, so the spectrum ends in
// digit-reversed order. A filter need not reorder it: its transfer function is stored in that order, and the inverse
// runs the passes backwards, by decimation in time.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "aperture/fourier/detail/filter/butterflies.hpp"

namespace aperture::detail {

/// The last pass has this radix. Its parts are single points, so it needs no twiddle factors.
inline constexpr int inner_radix = 16;

struct outer_pass {
  int radix;
  int part;  // points in each; a multiple of `inner_radix`
  divisor by_part;
  int first_twiddle;
};

template <real T>
struct alignas(16) twiddle_pair {
  complex<T> w;
  complex<T> fourth;
};

/// A block's tile holds a few lines, interleaved, so that neighbouring threads work on the same point of each.
struct line_plan {
  static constexpr int most_passes = 6;

  int length = 0;
  int line_bits = 0;  // log2 of the lines in a tile
  int pass_count = 0;
  outer_pass passes[most_passes]{};

  /// Nothing unless the length is 16 times a product of 2, 3, 5 and 7, and a line fits in `room` points. The tile has
  /// as many lines as fit, up to `most_lines`.
  static std::optional<line_plan> make(index_t length, index_t room, int most_lines) {
    if (length % inner_radix != 0 || padded(length) > room) return std::nullopt;
    const auto lines = static_cast<unsigned>(std::min<index_t>(room / padded(length), most_lines));
    line_plan plan{static_cast<int>(length), static_cast<int>(std::bit_width(lines)) - 1};
    int part = plan.length;
    int twiddles = 0;
    for (const int radix : {16, 8, 4, 2, 7, 5, 3}) {
      while (part / inner_radix % radix == 0 && plan.pass_count < most_passes) {
        part /= radix;
        plan.passes[plan.pass_count++] = {radix, part, divisor(static_cast<std::uint32_t>(part)), twiddles};
        twiddles += part;
      }
    }
    return part == inner_radix ? std::optional(plan) : std::nullopt;
  }

  /// A gap after every 16 points keeps the inner pass, whose threads start 16 points apart, clear of bank conflicts.
  template <class Integer>
  APERTURE_HOST_DEVICE static constexpr Integer padded(Integer point) {
    return point + point / inner_radix;
  }

  [[nodiscard]] APERTURE_INLINE unsigned lines() const { return 1U << line_bits; }
  [[nodiscard]] APERTURE_INLINE unsigned tile_points() const { return static_cast<unsigned>(length) << line_bits; }
  [[nodiscard]] index_t padded_tile_points() const { return padded(index_t{length}) << line_bits; }

  /// Where a point of the tile's first line lies in shared memory.
  [[nodiscard]] APERTURE_INLINE unsigned place_of(unsigned point) const { return padded(point) << line_bits; }

  template <real T>
  [[nodiscard]] std::vector<twiddle_pair<T>> twiddles() const {
    std::vector<twiddle_pair<T>> table;
    for (int i = 0; i < pass_count; ++i) {
      const int span = passes[i].radix * passes[i].part;
      for (int point = 0; point < passes[i].part; ++point) {
        table.push_back({complex_cast<T>(root_of_unity(point, span)), complex_cast<T>(root_of_unity(4 * point, span))});
      }
    }
    return table;
  }

  /// The frequency bin that ends up at each point: its digits, in the passes' radices, are the point's in reverse.
  [[nodiscard]] std::vector<int> bins() const {
    std::vector<int> table;
    for (int point = 0; point < length; ++point) {
      int bin = point % inner_radix;
      for (int i = pass_count - 1; i >= 0; --i) bin = bin * passes[i].radix + point / passes[i].part % passes[i].radix;
      table.push_back(bin);
    }
    return table;
  }
};

}  // namespace aperture::detail
