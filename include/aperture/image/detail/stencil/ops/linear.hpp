// Weighted sums: the ops of convolution, Gaussian and box filters, and the two kinds of arithmetic that they use.
#pragma once

#include <span>
#include <tuple>
#include <utility>

#include "aperture/image/detail/stencil/ops/any_size.hpp"
#include "aperture/image/tuning.hpp"

namespace aperture::detail {

template <class In, class Out>
struct real_arithmetic {
  using weight = working_type<In, Out>;
  using row_sum = weight;
  using sum = weight;

  weight scale;
  weight offset;

  real_arithmetic(double times = 1, double plus = 0)
      : scale(static_cast<weight>(times)), offset(static_cast<weight>(plus)) {}

  template <class Sum>
  APERTURE_INLINE channel_of<Out> operator()(Sum total) const {
    return nearest_channel<channel_of<Out>>(fused_multiply_add(static_cast<sum>(total), scale, offset));
  }

  /// A large box's sum goes as two halves, since AVX2 cannot convert 64-bit integers.
  APERTURE_INLINE channel_of<Out> operator()(std::int64_t total) const {
    return (*this)(0x1p24 * static_cast<int>(static_cast<std::uint64_t>(total) >> 24U) +
                   static_cast<int>(total & 0xffffff));
  }
};

/// An odd number of symmetric taps that are not negative and sum to 256 (65536 for 16 bits) on each axis. Nothing is
/// rounded until the end, and the result cannot leave the channel's range.
template <class Channel>
struct fixed_point_arithmetic {
  static constexpr bool is_byte = sizeof(Channel) == 1;
  static constexpr bool is_signed = std::is_signed_v<Channel>;
  static constexpr int shift = 16 * sizeof(Channel);
  using row_sum =
      std::conditional_t<is_byte, std::uint16_t, std::conditional_t<is_signed, std::int32_t, std::uint32_t>>;
  using sum = std::conditional_t<is_byte, std::uint32_t, std::conditional_t<is_signed, std::int64_t, std::uint64_t>>;
  using weight = row_sum;

  APERTURE_INLINE Channel operator()(sum total) const {
    return static_cast<Channel>((total + (sum{1} << (shift - 1))) >> shift);
  }
};

/// The same sum of 16-bit pixels down a column, in half the time that a GPU takes for 64-bit integers. It keeps the
/// exact low 32 bits, and an estimate in `float`. For up to 250 taps that errs by under 2^31, so the two fix the high
/// bits.
template <class Channel>
struct split_summation {
  struct sum {
    std::uint32_t low;
    float estimate;
  };
  static constexpr bool pairs = false;

  template <class RowSum>
  [[nodiscard]] APERTURE_INLINE sum term(RowSum value) const {
    return {static_cast<std::uint32_t>(value), static_cast<float>(value)};
  }
  template <class Weight>
  APERTURE_INLINE static sum add(sum total, Weight weight, sum value) {
    return {add_term(total.low, weight, value.low), add_term(total.estimate, weight, value.estimate)};
  }
  /// Less its low bits taken as signed, the sum is the nearest multiple of 2^32.
  APERTURE_INLINE Channel operator()(sum total) const {
    const float multiple = total.estimate - static_cast<float>(static_cast<std::int32_t>(total.low));
    return static_cast<Channel>(bits_as<std::int32_t>(fused_multiply_add(multiple, 0x1p-32F, 0x1.8p23F)));
  }
};

template <class Sum, class Weights, class At, int... Tap>
APERTURE_INLINE auto weighted_sum(const Weights& weights, const At& at, std::integer_sequence<int, Tap...> /*taps*/) {
  decltype(widen<Sum>(at(0))) total{};
  ((total = add_term(total, weights[Tap], widen<Sum>(at(Tap)))), ...);
  return total;
}

/// The sum of weights[k] at(k), in order. It is spelt out, because a loop here would stop the one around it from
/// being vectorised.
template <class Sum, int Count, class Weights, class At>
APERTURE_INLINE auto weighted_sum(const Weights& weights, const At& at) {
  return weighted_sum<Sum>(weights, at, std::make_integer_sequence<int, Count>{});
}

template <class In, class Out, int Width, int Height, class Arithmetic, class Table>
struct dense_op : fixed_traits<In, Out, true, Width, Height> {
  using sum = typename Arithmetic::sum;

  Table taps;
  Arithmetic finish;

  template <class At>
  APERTURE_INLINE auto operator()(const At& at) const {
    return finish(weighted_sum<sum, Width * Height>(
        taps, [&](int k) APERTURE_INLINE_LAMBDA { return at(k % Width, k / Width); }));
  }
};

template <class In, class Out, int Width, int Height, class Arithmetic, class RowTable, class ColumnTable>
struct separable_op : fixed_traits<In, Out, true, Width, Height> {
  using sum = typename Arithmetic::sum;
  static constexpr int parts = 1;

  RowTable row_taps;
  ColumnTable column_taps;
  Arithmetic finish;

  template <class At>
  [[nodiscard]] APERTURE_INLINE auto across(int /*part*/, const At& at) const {
    return weighted_sum<typename Arithmetic::row_sum, Width>(row_taps, at);
  }
  template <class At>
  [[nodiscard]] APERTURE_INLINE auto down(const At& at) const {
    return finish(weighted_sum<sum, Height>(column_taps, [&](int dy) APERTURE_INLINE_LAMBDA { return at(0, dy); }));
  }
};

/// On bytes, the sum down the rows needs 24 bits. Summing the high and the low bytes of the rows apart gives the same
/// result in 16, which doubles the pixels in a register on both processors.
template <class Pixel, int Width, int Height, class RowTable, class ColumnTable>
struct separable_op<Pixel, Pixel, Width, Height, fixed_point_arithmetic<std::uint8_t>, RowTable, ColumnTable>
    : fixed_traits<Pixel, Pixel, true, Width, Height> {
  using sum = std::uint16_t;
  static constexpr int parts = 2;
  static constexpr bool pairs = true;

  RowTable row_taps;
  ColumnTable column_taps;

  template <class At>
  [[nodiscard]] APERTURE_INLINE auto across(int part, const At& at) const {
    const auto total = weighted_sum<sum, Width>(row_taps, at);
    return part == 0 ? high_byte(total) : low_byte(total);
  }
  template <class At>
  [[nodiscard]] APERTURE_INLINE auto down(const At& at) const {
    const auto of = [&](int part) APERTURE_INLINE_LAMBDA {
      return weighted_sum<sum, Height>(column_taps, [&](int dy) APERTURE_INLINE_LAMBDA { return at(part, dy); });
    };
    return rounded_high_byte(add_term(of(0), 1, high_byte(of(1))));
  }
};

/// The 8-bit Gaussians of 3 and 5 taps. Their taps are 1 2 1 and 1 4 6 4 1 times a power of two, so all of the sum fits
/// in 16 bits, and is made of additions and shifts.
template <class Pixel, int Size>
struct binomial_op : fixed_traits<Pixel, Pixel, true, Size, Size> {
  using sum = std::uint16_t;
  static constexpr int parts = 1;
  static constexpr bool pairs = true;

  template <class At>
  [[nodiscard]] APERTURE_INLINE auto across(int /*part*/, const At& at) const {
    const auto value = [&](int k) APERTURE_INLINE_LAMBDA { return widen<sum>(at(k)); };
    const auto ends = add_term(value(0), 1, value(Size - 1));
    if constexpr (Size == 3) {
      return add_term(ends, 2, value(1));
    } else {
      return add_term(add_term(ends, 6, value(2)), 4, add_term(value(1), 1, value(3)));
    }
  }
  template <class At>
  [[nodiscard]] APERTURE_INLINE auto down(const At& at) const {
    const auto total = across(0, [&](int dy) APERTURE_INLINE_LAMBDA { return at(0, dy); });
    return rounded_high_byte(add_term(decltype(total){}, Size == 3 ? 16 : 1, total));
  }
};

/// Stencils are unrolled up to this many taps on each axis. A size of 0 means one that is known only at run time.
constexpr bool is_unrolled(int width, int height) { return width > 0 && height > 0 && width <= 9 && height <= 9; }

template <class In, class Out, int Width, int Height, class Binder, class Arithmetic>
auto bind_dense(Binder& context, std::span<const double> taps, [[maybe_unused]] cell size, [[maybe_unused]] cell anchor,
                const Arithmetic& finish) {
  using weight = typename Arithmetic::weight;
  // On the CPU each multiply-add of a long sum would wait for the one before. Chunks of taps overlap.
  if constexpr (is_unrolled(Width, Height) && (Binder::for_gpu || Width * Height <= 9)) {
    using table = typename Binder::template fixed_table<weight, Width * Height>;
    dense_op<In, Out, Width, Height, Arithmetic, table> op{{}, {}, finish};
    context.template fill<weight>(op.taps, taps);
    return std::tuple{context.linked(op)};
  } else {
    using table = typename Binder::template any_size_table<weight, padded_taps(31, 31)>;
    any_size_op<In, Out, summation<typename Arithmetic::sum>, false, Arithmetic, table> op{{}, size,   anchor,
                                                                                           {}, finish, {}};
    op.template set_taps<weight>(context, taps);
    return std::tuple{context.linked(op)};
  }
}

template <class In, class Out, int Width, int Height, class Binder, class Arithmetic>
auto bind_separable(Binder& context, std::span<const double> row_taps, std::span<const double> column_taps,
                    [[maybe_unused]] cell anchor, const Arithmetic& finish) {
  using weight = typename Arithmetic::weight;
  using row_sum = typename Arithmetic::row_sum;
  if constexpr (is_unrolled(Width, Height)) {
    separable_op<In, Out, Width, Height, Arithmetic, typename Binder::template fixed_table<weight, Width>,
                 typename Binder::template fixed_table<weight, Height>>
        op{};
    if constexpr (requires { op.finish; }) op.finish = finish;
    context.template fill<weight>(op.row_taps, row_taps);
    context.template fill<weight>(op.column_taps, column_taps);
    return std::tuple{context.linked(op)};
  } else {
    const cell size{static_cast<int>(row_taps.size()), static_cast<int>(column_taps.size())};
    using table = typename Binder::template any_size_table<weight, padded_taps(128, 1)>;
    auto passes = [&] {
      if constexpr (std::integral<typename Arithmetic::sum> && sizeof(typename Arithmetic::sum) == 8 &&
                    !std::is_pointer_v<table>) {
        using split = split_summation<channel_of<Out>>;
        return two_passes<In, Out, summation<row_sum>, split, split, table>(size, anchor, {}, {});
      } else {
        return two_passes<In, Out, summation<row_sum>, summation<typename Arithmetic::sum>, Arithmetic, table>(
            size, anchor, {}, finish);
      }
    }();
    passes.across.template set_taps<weight>(context, row_taps);
    passes.down.template set_taps<weight>(context, column_taps);
    return passes.linked(context.template border_pixel<In>(), [&](row_sum constant) {
      row_sum total = 0;
      for (const double tap : row_taps) total = add_term(total, static_cast<weight>(tap), constant);
      return total;
    });
  }
}

/// Whether the sum of a window of bytes fits in an `int`.
inline bool has_int_sum(cell size) { return index_t{size.column} * size.row <= INT32_MAX / 255; }

/// The mean of a centred window, by sliding windows. Sums of bytes are whole numbers, and short ones where they can be.
template <class In, class Out, class Binder>
auto bind_box(Binder& context, cell size, const real_arithmetic<In, Out>& finish) {
  constexpr bool whole = sizeof(channel_of<In>) == 1;
  constexpr bool is_short = Binder::memory != tap_memory::global;
  using row_sum = std::conditional_t<whole, std::conditional_t<is_short, std::uint16_t, int>, working_type<In, Out>>;
  using sum = std::conditional_t<whole, std::conditional_t<is_short, int, std::int64_t>, working_type<In, Out>>;
  if (whole && is_short) context.fits(size.column <= UINT16_MAX / 255 && has_int_sum(size));
  const two_passes<In, Out, summation<row_sum>, summation<sum>, real_arithmetic<In, Out>, equal_taps> passes(
      size, {size.column / 2, size.row / 2}, {}, finish);
  return passes.linked(context.template border_pixel<In>(), [&](row_sum constant) {
    return static_cast<row_sum>(constant * static_cast<sum>(size.column));
  });
}

}  // namespace aperture::detail
