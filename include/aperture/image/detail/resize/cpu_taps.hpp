// The CPU's kind of the columns in column_taps.hpp. It fetches the taps of a long row, and then interpolates them in a
// vectorised loop.
#pragma once

#include "aperture/image/detail/resize/linear_arithmetic.hpp"

namespace aperture::detail {

/// Result byte i is byte `picks[i]` of the 32 at `window`. That is a few instructions with AVX2, and one on aarch64.
template <class Byte>
APERTURE_INLINE void pick_bytes(const Byte* window, const Byte (&picks)[16], Byte (&result)[16]) {
#if defined(__clang__)
  for (int i = 0; i < 16; ++i) result[i] = window[picks[i]];
#else
  using vector = typename vector_of<Byte, 16>::type;
  vector low;
  vector high;
  ::memcpy(&low, window, 16);
  ::memcpy(&high, window + 16, 16);
  const vector picked = __builtin_shuffle(low, high, bits_as<vector>(picks));
  ::memcpy(result, &picked, 16);
#endif
}

/// Where neighbouring columns have their taps close together, one shuffle fetches those of a whole group. Otherwise,
/// and for wide channels, it is a load for each.
template <class In, class Out, int Columns>
class cpu_taps {
  using arithmetic = linear_arithmetic<In, Out>;
  using sum = typename arithmetic::template row_sum<false>;

 public:
  template <class TapsOf>
  APERTURE_INLINE cpu_taps(const TapsOf& taps_of, int step, int last, int count) : count_(count) {
    for (int j = 0; j < count; ++j) {
      const auto pair = taps_of(j);
      first_[j] = pair.first;
      second_[j] = smaller(pair.first + step, last);
      share_[j] = static_cast<sum>(pair.weight);
    }
    if constexpr (shuffles) {
      while (grouped_ + group <= count && plan_group(grouped_, last)) grouped_ += group;
    }
  }

  /// `next` is the row that will be wanted next. Each is too short for the processor to see that coming.
  APERTURE_INLINE void operator()(const In* row, const In* next, sum (&sums)[Columns]) const {
    const int grouped = grouped_;
    const int count = count_;
    In firsts[Columns];
    In seconds[Columns];
    if constexpr (shuffles) {
      for (int g = 0; g < grouped / group; ++g) {
        __builtin_prefetch(next + starts_[g]);
        byte both[16];
        pick_bytes(reinterpret_cast<const byte*>(row + starts_[g]), picks_[g], both);
        ::memcpy(firsts + g * group, both, 8);
        ::memcpy(seconds + g * group, both + 8, 8);
      }
    }
    for (int j = grouped; j < count; ++j) {
      firsts[j] = row[first_[j]];
      seconds[j] = row[second_[j]];
    }
    for (int j = 0; j < count; ++j) sums[j] = arithmetic::across(firsts[j], seconds[j], share_[j]);
  }

 private:
  static constexpr int bytes = sizeof(In);
  static constexpr bool shuffles = bytes <= 2;
  static constexpr int group = 8 / bytes;
  static constexpr int window = 32 / bytes;
  static constexpr int groups = shuffles ? Columns / group : 1;
  using byte = std::conditional_t<shuffles, std::uint8_t, char>;  // It depends on `In`, which hides vectors from nvcc.

  /// Returns false if the group's taps do not lie in one window.
  APERTURE_INLINE bool plan_group(int column, int last) {
    int start = last + 1 - window;
    int farthest = 0;
    for (int j = column; j < column + group; ++j) {
      start = smaller(start, first_[j]);
      farthest = larger(farthest, second_[j]);
    }
    starts_[column / group] = start;
    for (int i = 0; i < 8; ++i) {
      picks_[column / group][i] = static_cast<byte>((first_[column + i / bytes] - start) * bytes + i % bytes);
      picks_[column / group][8 + i] = static_cast<byte>((second_[column + i / bytes] - start) * bytes + i % bytes);
    }
    return start >= 0 && farthest < start + window;
  }

  int count_;
  int grouped_ = 0;  // the columns that shuffles fetch
  int first_[Columns];
  int second_[Columns];
  sum share_[Columns];
  int starts_[groups];
  byte picks_[groups][16];
};

}  // namespace aperture::detail
