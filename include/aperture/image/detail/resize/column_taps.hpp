// A thread's columns in a linear resize. Each kind keeps their taps in its own form, and interpolates an input row at
// all of them. It is made from `taps_of(j)`, which gives a `tap_pair` whose `first` counts channels along the row.
#pragma once

#include "aperture/core/detail/word_intrinsics.hpp"
#include "aperture/image/detail/resize/linear_arithmetic.hpp"

namespace aperture::detail {

/// For bytes: 256 - `share` in the low half, and `share` in the high one.
APERTURE_INLINE std::uint32_t both_weights(int share) { return static_cast<std::uint32_t>(256 + 0xffff * share); }

/// A load for each tap. `last` is the row's last channel, or is not needed where the row has room after it.
template <class In, class Out, int Columns, bool Padded>
class separate_taps {
  using arithmetic = linear_arithmetic<In, Out>;
  using sum = typename arithmetic::template row_sum<true>;
  static constexpr bool bytes = sizeof(In) == 1 && sizeof(Out) == 1;

 public:
  separate_taps() = default;

  template <class TapsOf>
  APERTURE_INLINE separate_taps(const TapsOf& taps_of, int step, int last) : step_(step), last_(last) {
    APERTURE_UNROLL
    for (int j = 0; j < Columns; ++j) {
      const auto pair = taps_of(j);
      first_[j] = pair.first;
      if constexpr (bytes) {
        share_[j] = both_weights(pair.weight);
      } else {
        share_[j] = static_cast<sum>(pair.weight);
      }
    }
  }

  template <class Row>
  APERTURE_INLINE void operator()(const Row& row, sum (&sums)[Columns]) const {
    APERTURE_UNROLL
    for (int j = 0; j < Columns; ++j) {
      const In first = row[first_[j]];
      In second;
      if constexpr (Padded) {
        second = (row + step_)[first_[j]];
      } else {
        second = row[smaller(first_[j] + step_, last_)];
      }
      if constexpr (bytes) {
        sums[j] = dot_halves<0>(share_[j], permute_bytes(first, second, 0x40));
      } else {
        sums[j] = arithmetic::across(first, second, share_[j]);
      }
    }
  }

 private:
  int step_;
  int last_;
  int first_[Columns];
  sum share_[Columns];
};

/// Where an image of bytes is enlarged, all the taps of four neighbouring channels lie within eight bytes. Three words
/// from shared memory hold those. One permutation picks the taps of two columns, and one instruction weighs each pair.
template <int Columns>
class packed_taps {
 public:
  packed_taps() = default;

  template <class TapsOf>
  APERTURE_INLINE packed_taps(const TapsOf& taps_of, int step, int /*last*/) {
    APERTURE_UNROLL
    for (int j = 0; j < Columns; j += 4) {
      const decltype(taps_of(0)) pair[4] = {taps_of(j), taps_of(j + 1), taps_of(j + 2), taps_of(j + 3)};
      const int start = smaller(smaller(pair[0].first, pair[1].first), smaller(pair[2].first, pair[3].first));
      start_[j / 4] = start;
      APERTURE_UNROLL
      for (int i = 0; i < 4; i += 2) {
        const int firsts = pair[i].first - start + 0x100 * (pair[i + 1].first - start);
        picks_[(j + i) / 2] = static_cast<std::uint32_t>(0x11 * firsts + 0x1010 * step);
      }
      APERTURE_UNROLL
      for (int i = 0; i < 4; ++i) weights_[j + i] = both_weights(pair[i].weight);
    }
  }

  APERTURE_INLINE void operator()(const std::uint8_t* row, std::uint32_t (&sums)[Columns]) const {
    APERTURE_UNROLL
    for (int j = 0; j < Columns; j += 4) {
      const word_pair window = eight_shared_bytes(row + start_[j / 4]);
      APERTURE_UNROLL
      for (int i = j; i < j + 4; i += 2) {
        const std::uint32_t taps = permute_bytes(window.low, window.high, picks_[i / 2]);
        sums[i] = dot_halves<0>(weights_[i], taps);
        sums[i + 1] = dot_halves<2>(weights_[i + 1], taps);
      }
    }
  }

 private:
  int start_[Columns / 4];
  std::uint32_t picks_[Columns / 2];
  std::uint32_t weights_[Columns];
};

}  // namespace aperture::detail
