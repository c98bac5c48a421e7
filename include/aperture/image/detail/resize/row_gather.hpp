// How the CPU fetches the two taps of many output columns from an input row.
#pragma once

#include "aperture/core/detail/math.hpp"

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
template <class T, int Columns>
class row_gather {
 public:
  /// Column j has its taps at `offsets[j]` and `step` after that, or at the last of the row's `width` channels.
  APERTURE_INLINE row_gather(const int* offsets, int count, int step, int width) : offsets_(offsets), count_(count) {
    for (int j = 0; j < count; ++j) seconds_[j] = smaller(offsets[j] + step, width - 1);
    if constexpr (shuffles) {
      while (grouped_ + group <= count && plan_group(grouped_, width)) grouped_ += group;
    }
  }

  /// `next` is the row that will be wanted next. Each is too short for the processor to see it coming.
  APERTURE_INLINE void operator()(const T* row, const T* next, T (&first)[Columns], T (&second)[Columns]) const {
    const int grouped = grouped_;
    const int count = count_;
    const int* offsets = offsets_;
    if constexpr (shuffles) {
      for (int g = 0; g < grouped / group; ++g) {
        __builtin_prefetch(next + starts_[g]);
        byte both[16];
        pick_bytes(reinterpret_cast<const byte*>(row + starts_[g]), picks_[g], both);
        ::memcpy(first + g * group, both, 8);
        ::memcpy(second + g * group, both + 8, 8);
      }
    }
    for (int j = grouped; j < count; ++j) {
      if constexpr (!shuffles) __builtin_prefetch(next + offsets[j]);
      first[j] = row[offsets[j]];
      second[j] = row[seconds_[j]];
    }
  }

 private:
  static constexpr int bytes = sizeof(T);
  static constexpr bool shuffles = bytes <= 2;
  static constexpr int group = 8 / bytes;
  static constexpr int window = 32 / bytes;
  static constexpr int groups = shuffles ? Columns / group : 1;
  using byte = std::conditional_t<shuffles, std::uint8_t, char>;  // It depends on T, which hides vectors from nvcc.

  /// Returns false if the group's taps do not lie in one window.
  APERTURE_INLINE bool plan_group(int first, int width) {
    int start = width - window;
    int last = 0;
    for (int j = first; j < first + group; ++j) {
      start = smaller(start, offsets_[j]);
      last = larger(last, seconds_[j]);
    }
    starts_[first / group] = start;
    for (int i = 0; i < 8; ++i) {
      picks_[first / group][i] = static_cast<byte>((offsets_[first + i / bytes] - start) * bytes + i % bytes);
      picks_[first / group][8 + i] = static_cast<byte>((seconds_[first + i / bytes] - start) * bytes + i % bytes);
    }
    return start >= 0 && last < start + window;
  }

  const int* offsets_;
  int count_;
  int grouped_ = 0;  // the columns that shuffles fetch
  int seconds_[Columns];
  int starts_[groups];
  byte picks_[groups][16];
};

}  // namespace aperture::detail
