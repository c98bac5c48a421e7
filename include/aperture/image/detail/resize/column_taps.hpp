// A thread's columns in a linear resize. Each kind keeps their taps in its own form, and interpolates an input row at
// all of them. It is made from `taps_of(j)`, which gives a `tap_pair` whose `first` counts channels along the row.
#pragma once

#include "aperture/core/detail/simd/swar.hpp"
#include "aperture/image/detail/registers.hpp"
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

// `last_rows` holds the last two input rows, interpolated at a thread's columns. `push` takes the next row.
// `store_between` writes an output row that has `share` of the later one, in groups of `Group` adjacent columns that
// lie `gap` columns apart for each column in a group. Groups that start `room` or more along are left out.

/// `group_from(j)` gives the group that starts with column j.
template <int Group, int Columns, class Out, class RunFrom>
APERTURE_INLINE void store_groups(Out* target, int gap, int room, const RunFrom& group_from) {
  APERTURE_UNROLL
  for (int j = 0; j < Columns; j += Group) {
    const register_row<Out, Group> results = group_from(j);
    if (j == 0 || j * gap < room) results.store_to(target + j * gap);
  }
}

template <class In, class Out, int Columns>
class last_rows {
  using arithmetic = linear_arithmetic<In, Out>;
  using sum = typename arithmetic::template row_sum<true>;

 public:
  APERTURE_INLINE void push(const sum (&row)[Columns]) {
    APERTURE_UNROLL
    for (int j = 0; j < Columns; ++j) {
      upper_[j] = lower_[j];
      lower_[j] = row[j];
    }
  }

  template <int Group>
  APERTURE_INLINE void store_between(sum share, Out* target, int gap, int room) const {
    store_groups<Group, Columns>(target, gap, room, [&](int first) {
      register_row<Out, Group> results{};
      APERTURE_UNROLL
      for (int j = 0; j < Group; ++j) results.set(j, arithmetic::down(upper_[first + j], lower_[first + j], share));
      return results;
    });
  }

 private:
  sum upper_[Columns]{};
  sum lower_[Columns]{};
};

/// Sums of bytes have 16 bits, so a column's two share a register, and one instruction weighs both.
template <int Columns>
  requires(Columns % 2 == 0)
class last_rows<std::uint8_t, std::uint8_t, Columns> {
 public:
  APERTURE_INLINE void push(const std::uint32_t (&row)[Columns]) {
    APERTURE_UNROLL
    for (int j = 0; j < Columns; ++j) pairs_[j] = permute_bytes(pairs_[j], row[j], 0x5432);
  }

  template <int Group>
  APERTURE_INLINE void store_between(std::uint32_t share, std::uint8_t* target, int gap, int room) {
    // A weight of 256 does not fit in a byte. No later row needs the earlier sums, so duplicate the later ones and
    // weight each by 128.
    if (share == 256) {
      APERTURE_UNROLL
      for (int j = 0; j < Columns; ++j) pairs_[j] = permute_bytes(pairs_[j], 0, 0x3232);
      share = 128;
    }
    const std::uint32_t weights = 256 + 255 * share;
    // Each result is the third byte of its sum, so one permutation shifts and packs two.
    const auto two = [&](int j) {
      return permute_bytes(dot_halves<0>(pairs_[j], weights, 32768), dot_halves<0>(pairs_[j + 1], weights, 32768),
                           0x62);
    };
    store_groups<Group, Columns>(target, gap, room, [&](int first) {
      register_row<std::uint8_t, Group> results;
      if constexpr (Group == 2) {
        results.word_at(0) = static_cast<std::uint16_t>(two(first));
      } else {
        APERTURE_UNROLL
        for (int j = 0; j < Group; j += 4)
          results.word_at(j) = permute_bytes(two(first + j), two(first + j + 2), 0x5410);
      }
      return results;
    });
  }

 private:
  std::uint32_t pairs_[Columns]{};
};

}  // namespace aperture::detail
