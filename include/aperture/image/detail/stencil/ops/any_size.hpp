// The op whose size is known only at run time. It reduces a window to one value: a weighted sum, or a maximum.
//
// A reduction has a type `sum`, whose zero is neutral; `term(value)`; `join(sum, term)`; and `add(sum, weight, term)`.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "aperture/image/detail/packed_pair.hpp"
#include "aperture/image/detail/stencil/ops/op.hpp"

namespace aperture::detail {

/// A row of taps is read from a multiple of this many before the anchor, so that a GPU's loads are aligned.
inline constexpr int tap_alignment = 4;
/// The most taps that a GPU thread takes at a time. A table has that many to spare at its end.
inline constexpr int taps_per_chunk = 16;

/// In place of a table, where all the weights are 1. The op is then a sliding window: see ../sliding.hpp.
struct equal_taps {};
inline constexpr int comb_stride = 8;

template <class Sum>
struct summation {
  using sum = Sum;
  static constexpr bool pairs = false;
  static constexpr bool is_idempotent = false;

  template <class Value>
  [[nodiscard]] APERTURE_INLINE Sum term(Value value) const {
    return widen<Sum>(value);
  }
  APERTURE_INLINE static Sum join(Sum a, Sum b) { return static_cast<Sum>(a + b); }
  template <class Weight>
  APERTURE_INLINE static Sum add(Sum total, Weight weight, Sum value) {
    return add_term(total, weight, value);
  }
};

struct keep_sum {
  template <class Sum>
  APERTURE_INLINE Sum operator()(Sum total) const {
    return total;
  }
};

/// A `Vertical` one is a single column. One with `equal_taps` is a single row or column.
template <class In, class Out, class Reduction, bool Vertical, class Finish, class Table>
struct any_size_op : op_traits<op_kind::any_size, In, Out, true> {
  using sum = typename Reduction::sum;
  static constexpr bool vertical = Vertical;
  static constexpr bool slides = std::same_as<Table, equal_taps>;
  static constexpr bool is_dense = !Vertical && !std::same_as<Finish, keep_sum>;
  static constexpr bool pairs = Reduction::pairs;
  using reduction = Reduction;
  static constexpr bool lanes_go_down = !Vertical;

  cell size;
  cell anchor;
  Reduction reduce;
  Finish finish;
  Table taps;

  [[nodiscard]] APERTURE_INLINE halo reach() const {
    return {larger(anchor.column, size.column - 1 - anchor.column), larger(anchor.row, size.row - 1 - anchor.row)};
  }

  /// The unused weights before each row of the table.
  [[nodiscard]] APERTURE_INLINE int lead() const { return Vertical ? 0 : -anchor.column & (tap_alignment - 1); }
  [[nodiscard]] APERTURE_INLINE int tap_pitch() const {
    return Vertical ? 1 : (lead() + size.column + tap_alignment - 1) & -tap_alignment;
  }
  [[nodiscard]] APERTURE_INLINE int place_of(cell tap) const { return tap.row * tap_pitch() + lead() + tap.column; }
  /// Taps are numbered row by row.
  [[nodiscard]] APERTURE_INLINE cell cell_of_tap(int tap) const {
    if (Vertical) return {0, tap};
    return slides ? cell{tap, 0} : cell{tap % size.column, tap / size.column};
  }

  /// A sliding window's taps are a head, then `teeth` times 8 that start aligned, and then a tail.
  [[nodiscard]] APERTURE_INLINE int length() const { return Vertical ? size.row : size.column; }
  [[nodiscard]] APERTURE_INLINE int head() const { return Vertical ? 0 : anchor.column & (tap_alignment - 1); }
  [[nodiscard]] APERTURE_INLINE int teeth() const { return (length() - head()) / comb_stride; }
  [[nodiscard]] APERTURE_INLINE int tail() const { return head() + teeth() * comb_stride; }

  /// Joins `comb(0)` to `comb(7)` as a balanced tree, whose branches neighbouring pixels share.
  template <class Comb>
  APERTURE_INLINE static auto join_combs(const Comb& comb) {
    const auto two = [&](int k) APERTURE_INLINE_LAMBDA { return Reduction::join(comb(k), comb(k + 1)); };
    return Reduction::join(Reduction::join(two(0), two(2)), Reduction::join(two(4), two(6)));
  }

  template <class Weight, class Binder>
  void set_taps(Binder& context, std::span<const double> given) {
    std::vector<double> padded(static_cast<std::size_t>(size.row * tap_pitch() + taps_per_chunk));
    for (int k = 0; const double tap : given) padded[static_cast<std::size_t>(place_of(cell_of_tap(k++)))] = tap;
    context.template fill<Weight>(taps, padded);
  }
};

/// A separable filter as two ops, with the rows' sums as the image between them.
template <class In, class Out, class RowReduction, class ColumnReduction, class Finish, class Table>
struct two_passes {
  using between = with_channel<In, typename RowReduction::sum>;

  any_size_op<In, between, RowReduction, false, keep_sum, Table> across;
  any_size_op<between, Out, ColumnReduction, true, Finish, Table> down;

  two_passes(cell size, cell anchor, const RowReduction& along_rows, const Finish& finish)
      : across{{}, {size.column, 1}, {anchor.column, 0}, along_rows, {}, {}},
        down{{}, {1, size.row}, {0, anchor.row}, {}, finish, {}} {}

  /// Beyond a constant border, the second op sees what the first would make of the constant: `sum_of_row(term)`.
  template <class SumOfRow>
  [[nodiscard]] auto linked(const In& outside, const SumOfRow& sum_of_row) const {
    link<decltype(down)> second{down, {}};
    for (int channel = 0; channel < channel_count<In>; ++channel)
      channel_at(second.outside, channel) = sum_of_row(across.reduce.term(channel_at(outside, channel)));
    return std::tuple{link<decltype(across)>{across, outside}, second};
  }
};

/// The weights that a table in constant memory holds, for a kernel of up to this size.
constexpr int padded_taps(int width, int height) {
  return round_up(width + tap_alignment - 1, tap_alignment) * height + taps_per_chunk;
}

}  // namespace aperture::detail
