// A separable filter of bytes on the tensor cores. A warp walks down a strip that is 32 bytes wide, 16 rows at a time:
//
//     row sums (32 columns x 16 rows)  =  row band     x  the input's rows, transposed
//     output   (16 rows x 32 columns)  =  column band  x  the row sums of the last few groups
//
// The first product leaves in each lane just the values that the second needs from it, so they stay in registers. A row
// sum has 16 bits, and its high and low bytes are multiplied apart. Every sum is exact.
#pragma once

#include "aperture/core/detail/simd/mma.hpp"
#include "aperture/image/detail/stencil/ops/banded.hpp"
#include "aperture/image/detail/stencil/patch.hpp"

namespace aperture::detail {

/// The row sums of one group, as their high bytes and their low ones. The columns are permuted: quarter q holds bytes
/// 2q and 2q + 1 of every 8. A lane then ends with 8 neighbouring bytes of the output, and stores them at once.
struct group_sums {
  fragment<1> bytes[2][4];
};

/// One step of the row's band, for each half of the columns.
struct row_weights {
  fragment<4> halves[2];

  APERTURE_INLINE static row_weights of(const std::uint32_t* band, int step) {
    row_weights weights;
    for (const int lane : warp_lanes{}) {
      // The lane's eight registers are all windows on the same 16 bytes.
      register_row<std::uint32_t, 2, 0, 2> near;
      near.load_from(band + (8 * step + 2 * (lane % 4 - lane / 8 + 3)));
      APERTURE_UNROLL
      for (int r = 0; r < 8; ++r) {
        const int word = 1 - r / 4 + r / 2 % 2;
        const auto skipped = static_cast<std::uint32_t>(4 - 2 * (r % 2) - lane / 4 % 2);
        weights.halves[r / 4][lane][r % 4] = permute_bytes(near[word], near[word + 1], 0x3210 + 0x1111 * skipped);
      }
    }
    return weights;
  }
};

/// Two fragments of 16 terms as one of 32.
template <int Words>
APERTURE_INLINE fragment<2 * Words> joined(const fragment<Words>& first, const fragment<Words>& second) {
  fragment<2 * Words> both;
  for (const int lane : warp_lanes{}) {
    APERTURE_UNROLL
    for (int r = 0; r < Words; ++r) both[lane][r] = first[lane][r], both[lane][Words + r] = second[lane][r];
  }
  return both;
}

/// A warp's work on its strips. The registers hold the row sums of up to `Groups` groups. If those are few, they also
/// hold the column's band and the first steps of the row's. Otherwise each use reads them from shared memory.
template <class Op, int Groups>
class strip_walker {
 public:
  APERTURE_INLINE strip_walker(const Op& op, const std::uint32_t* tables) : op_(op), tables_(tables) {
    if constexpr (keeps_bands) {
      APERTURE_UNROLL
      for (int step = 0; step < kept_steps; ++step)
        along_[step] = row_weights::of(row_band(), smaller(step, op.bands.steps - 1));
      APERTURE_UNROLL
      for (int age = 0; age < Groups; ++age) down_[age] = column_weights(age);
    }
  }

  /// `source` starts at the first byte that the strip needs. It has whole groups of rows.
  template <class Rows>
  APERTURE_INLINE void walk(byte_rows<int> source, Rows sink, int rows) const {
    constexpr int group_rows = band_tables::group_rows;
    group_sums ring[Groups]{};  // by age
    APERTURE_UNROLL_BY(1)
    for (int y = -group_rows * (op_.bands.groups - 1); y < rows; y += group_rows) {
      ring[0] = sum_along_rows(source);
      source = source.from<std::byte>(0, group_rows);

      fragment<4> totals[4]{};
      add_down_columns(totals, ring, 0);
      APERTURE_UNROLL
      for (int r = 0; r < 16; ++r) {
        for (const int lane : warp_lanes{})
          totals[r / 4][lane][r % 4] = 256 * totals[r / 4][lane][r % 4] + op_.finish.half(op_.bands);
      }
      add_down_columns(totals, ring, 1);

      if (y < 0) continue;
      store(totals, sink, rows - y);
      sink = sink.template from<std::byte>(0, group_rows);
    }
  }

 private:
  static constexpr bool keeps_bands = Groups < band_tables::most_groups;
  static constexpr int least_groups = keeps_bands ? Groups : 6;  // Fewer have walkers of their own.
  /// As many as a square window needs, if there are registers for them.
  static constexpr int kept_steps = keeps_bands ? smaller(1 + divide_up((Groups - 1) * Op::step, 2), 5) : 0;

  [[nodiscard]] APERTURE_INLINE const std::uint32_t* row_band() const { return tables_ + op_.bands.row_band(); }

  [[nodiscard]] APERTURE_INLINE fragment<2> column_weights(int age) const {
    const int first = band_tables::group_rows * (op_.bands.groups - 1 - age);
    const std::uint32_t* band = tables_ + first;
    fragment<2> weights;
    for (const int lane : warp_lanes{}) {
      weights[lane][0] = band[15 + 2 * (lane % 4) - lane / 4];
      weights[lane][1] = band[7 + 2 * (lane % 4) - lane / 4];
    }
    return weights;
  }

  [[nodiscard]] APERTURE_INLINE group_sums sum_along_rows(const byte_rows<int>& source) const {
    fragment<4> sums[2][2]{};  // for each half of the columns, and of the rows
    const auto add_step = [&](const row_weights& weights, int step) {
      APERTURE_UNROLL
      for (int half = 0; half < 2; ++half) {
        fragment<2> pixels;
        for (const int lane : warp_lanes{}) {
          const auto loaded = *source.at<piece<8>>(4 * step + lane % 4, 8 * half + lane / 4);
          pixels[lane][0] = loaded.word[0];
          pixels[lane][1] = loaded.word[1];
        }
        add_product(sums[0][half], weights.halves[0], pixels);
        add_product(sums[1][half], weights.halves[1], pixels);
      }
    };
    APERTURE_UNROLL
    for (int step = 0; step < kept_steps; ++step) {
      if (step >= band_tables::least_steps && step >= op_.bands.steps) break;
      add_step(along_[step], step);
    }
    APERTURE_UNROLL_BY(1)
    for (int step = kept_steps; step < op_.bands.steps; ++step) add_step(row_weights::of(row_band(), step), step);

    group_sums group;
    APERTURE_UNROLL
    for (int quarter = 0; quarter < 4; ++quarter) {
      for (const int lane : warp_lanes{}) {
        const auto two_rows = [&](int half) {
          const auto& from = sums[quarter / 2][half][lane];
          const int first = 2 * (quarter % 2);
          return permute_bytes(from[first], from[first + 1], op_.bands.row_selector);
        };
        group.bytes[0][quarter][lane][0] = permute_bytes(two_rows(0), two_rows(1), 0x7632);
        group.bytes[1][quarter][lane][0] = permute_bytes(two_rows(0), two_rows(1), 0x5410);
      }
    }
    return group;
  }

  /// Adds one byte of the ring's sums, and makes those a group older. A product of 32 rows takes no longer than one of
  /// 16, so the newest two groups share one. Moving older sums into pairs of registers would cost more than it saves.
  APERTURE_INLINE void add_down_columns(fragment<4> (&totals)[4], group_sums (&ring)[Groups], int byte) const {
    APERTURE_UNROLL
    for (int age = Groups - 1; age >= 0; --age) {
      if (age >= least_groups && age >= op_.bands.groups) continue;
      const fragment<2> weights = keeps_bands ? down_[age] : column_weights(age);
      APERTURE_UNROLL
      for (int quarter = 0; quarter < 4; ++quarter) {
        const auto sums = [&](int of) -> fragment<1>& { return ring[larger(of, 0)].bytes[byte][quarter]; };
        if (!keeps_bands || age > 1) {
          add_product(totals[quarter], weights, sums(age));
        } else if (age == 1) {
          add_product(totals[quarter], joined(down_[0], weights), joined(sums(0), sums(1)));
        }
        sums(age) = sums(age - 1);
      }
    }
  }

  template <class Rows>
  APERTURE_INLINE void store(const fragment<4> (&totals)[4], const Rows& sink, int rows) const {
    for (const int lane : warp_lanes{}) {
      APERTURE_UNROLL
      for (int half = 0; half < 2; ++half) {
        const auto two_bytes = [&](int quarter) {
          const auto& from = totals[quarter][lane];
          const int first = 2 * half;
          return permute_bytes(op_.finish(from[first]), op_.finish(from[first + 1]),
                               0x40 + 0x11 * op_.finish.place(op_.bands));
        };
        const piece<8> bytes{
            {permute_bytes(two_bytes(0), two_bytes(1), 0x5410), permute_bytes(two_bytes(2), two_bytes(3), 0x5410)}};
        if (const int row = 8 * half + lane / 4; row < rows) *sink.template at<piece<8>>(lane % 4, row) = bytes;
      }
    }
  }

  const Op& op_;
  const std::uint32_t* tables_;
  row_weights along_[larger(kept_steps, 1)];
  fragment<2> down_[Groups];
};

/// One thread's share of `pixels`. `tables` is a copy of the op's in shared memory, where each lane can read its own
/// word at the same time.
template <int Threads, class Op, class Rows>
APERTURE_INLINE void compute_strips(const Op& op, const std::uint32_t* tables, const box& pixels,
                                    const byte_rows<int>& source, const Rows& sink, int thread) {
  constexpr int strip_bytes = band_tables::strip_bytes;
  if (!warp_lanes::is_run_by(thread)) return;
  const box wanted = pixels.in_units(Op::step);
  const auto each_strip = [&](const auto& walker) {
    APERTURE_UNROLL_BY(1)
    for (int x = (wanted.left & -strip_bytes) + thread / warp_size * strip_bytes; x < wanted.right;
         x += Threads / warp_size * strip_bytes) {
      walker.walk(source.from<std::byte>(x - op.bands.lead, wanted.top - op.size.row / 2),
                  sink.template from<std::byte>(x, wanted.top), wanted.height());
    }
  };
  // A product that a test leaves out is still issued, so the usual sizes have code of their own.
  if (op.bands.groups == 2) return each_strip(strip_walker<Op, 2>(op, tables));
  if (op.bands.groups == 3) return each_strip(strip_walker<Op, 3>(op, tables));
  if (op.bands.groups == 4) return each_strip(strip_walker<Op, 4>(op, tables));
  if (op.bands.groups == 5) return each_strip(strip_walker<Op, 5>(op, tables));
  each_strip(strip_walker<Op, band_tables::most_groups>(op, tables));
}

}  // namespace aperture::detail
