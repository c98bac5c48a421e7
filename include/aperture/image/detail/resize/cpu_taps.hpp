// The CPU's kind of the columns in column_taps.hpp. It fetches the taps of a long row, and then interpolates them in a
// vectorised loop.
#pragma once

#include "aperture/image/detail/resize/linear_arithmetic.hpp"

namespace aperture::detail {

/// result[i] = window[picks[i]], for a window of two vectors. That is a few instructions with AVX2 or NEON.
template <int Lanes, class Lane>
APERTURE_INLINE void pick_lanes(const void* window, const Lane* picks, Lane* result) {
#if defined(__clang__)
  for (int i = 0; i < Lanes; ++i) ::memcpy(result + i, static_cast<const Lane*>(window) + picks[i], sizeof(Lane));
#else
  typename vector_of<Lane, Lanes * sizeof(Lane)>::type low, high, which;
  ::memcpy(&low, window, sizeof low);
  ::memcpy(&high, static_cast<const Lane*>(window) + Lanes, sizeof high);
  ::memcpy(&which, picks, sizeof which);
  const auto picked = __builtin_shuffle(low, high, which);
  ::memcpy(result, &picked, sizeof picked);
#endif
}

/// Where neighbouring columns have their taps close together, one shuffle fetches those of a whole group. Otherwise,
/// and for `double`, it is a load for each.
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
        lane both[16];
        for (int i = 0; i < 16; i += lanes) pick_lanes<lanes>(row + starts_[g], picks_[g] + i, both + i);
        ::memcpy(firsts + g * group, both, sizeof both / 2);
        ::memcpy(seconds + g * group, both + 8, sizeof both / 2);
      }
    }
    for (int j = grouped; j < count; ++j) {
      firsts[j] = row[first_[j]];
      seconds[j] = row[second_[j]];
    }
    for (int j = 0; j < count; ++j) sums[j] = arithmetic::across(firsts[j], seconds[j], share_[j]);
  }

 private:
  static constexpr bool shuffles = sizeof(In) <= 4;
  using lane = std::conditional_t<sizeof(In) == 4, std::uint32_t, std::uint8_t>;
  static constexpr int lanes = sizeof(lane) == 4 ? 8 : 16;
  static constexpr int parts = sizeof(In) / sizeof(lane);  // of a channel
  static constexpr int group = 8 / parts;
  static constexpr int window = 2 * lanes / parts;
  static constexpr int groups = shuffles ? Columns / group : 1;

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
      picks_[column / group][i] = static_cast<lane>((first_[column + i / parts] - start) * parts + i % parts);
      picks_[column / group][8 + i] = static_cast<lane>((second_[column + i / parts] - start) * parts + i % parts);
    }
    return start >= 0 && farthest < start + window;
  }

  int count_;
  int grouped_ = 0;  // the columns that shuffles fetch
  int first_[Columns];
  int second_[Columns];
  sum share_[Columns];
  int starts_[groups];
  lane picks_[groups][16];
};

}  // namespace aperture::detail
