// The last two input rows of a linear resize, interpolated at a GPU thread's columns.
//
// `push` takes the next row. `store_between` writes an output row that has `share` of the later one, in runs of `Run`
// columns that lie `gap` columns apart for each column in a run. Runs that start `room` or more along are left out.
#pragma once

#include "aperture/image/detail/registers.hpp"
#include "aperture/image/detail/resize/linear_arithmetic.hpp"

namespace aperture::detail {

/// `run_from(j)` gives the run that starts with column j.
template <int Run, int Columns, class Out, class RunFrom>
APERTURE_INLINE void store_runs(Out* target, int gap, int room, const RunFrom& run_from) {
  APERTURE_UNROLL
  for (int j = 0; j < Columns; j += Run) {
    const register_row<Out, Run> results = run_from(j);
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

  template <int Run>
  APERTURE_INLINE void store_between(sum share, Out* target, int gap, int room) const {
    store_runs<Run, Columns>(target, gap, room, [&](int first) APERTURE_INLINE_LAMBDA {
      register_row<Out, Run> results{};
      APERTURE_UNROLL
      for (int j = 0; j < Run; ++j) results.set(j, arithmetic::down(upper_[first + j], lower_[first + j], share));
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

  template <int Run>
  APERTURE_INLINE void store_between(std::uint32_t share, std::uint8_t* target, int gap, int room) {
    // 256 is not a byte. But no later row will want the earlier sums, so it can be half each of two copies.
    if (share == 256) {
      APERTURE_UNROLL
      for (int j = 0; j < Columns; ++j) pairs_[j] = permute_bytes(pairs_[j], 0, 0x3232);
      share = 128;
    }
    const std::uint32_t weights = 256 + 255 * share;
    // Each result is the third byte of its sum, so one permutation shifts and packs two.
    const auto two = [&](int j) APERTURE_INLINE_LAMBDA {
      return permute_bytes(dot_halves<0>(pairs_[j], weights, 32768), dot_halves<0>(pairs_[j + 1], weights, 32768),
                           0x62);
    };
    store_runs<Run, Columns>(target, gap, room, [&](int first) APERTURE_INLINE_LAMBDA {
      register_row<std::uint8_t, Run> results;
      if constexpr (Run == 2) {
        results.word_at(0) = static_cast<std::uint16_t>(two(first));
      } else {
        APERTURE_UNROLL
        for (int j = 0; j < Run; j += 4) results.word_at(j) = permute_bytes(two(first + j), two(first + j + 2), 0x5410);
      }
      return results;
    });
  }

 private:
  std::uint32_t pairs_[Columns]{};
};

}  // namespace aperture::detail
