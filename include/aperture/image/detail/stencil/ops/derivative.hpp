// Sobel, Scharr and Laplacian: two separable stencils that share their loads, and a way to combine them.
#pragma once

#include "aperture/image/detail/stencil/ops/linear.hpp"
#include "aperture/image/tuning.hpp"

namespace aperture::detail {

enum class derivative : unsigned char { x, y, l1, l2, laplacian };

inline constexpr int scharr_size = -1;

/// Tap `k` of the filter that differentiates `order` times, from 0 to 2. Sobel's is the product of `order` factors
/// of (z - 1), and factors of (z + 1) for the rest.
APERTURE_HOST_DEVICE constexpr int derivative_tap(int size, int order, int k) {
  if (size == scharr_size && order == 0) return k == 1 ? 10 : 3;
  if (size == 1 && order == 0) return k == 1 ? 1 : 0;
  int taps[7]{1};
  for (int factor = 1; factor < larger(size, 3); ++factor) {
    const int sign = factor <= order ? -1 : 1;
    for (int i = factor; i >= 0; --i) taps[i] = sign * taps[i] + (i > 0 ? taps[i - 1] : 0);
  }
  return taps[k];
}

/// Part 0 is the derivative along x, smoothed along y, and part 1 is the reverse. `Table` is `void` where the taps
/// are part of the instructions.
template <class In, class Out, int Size, derivative Result, class Table>
struct derivative_op : fixed_traits<In, Out, true, larger(Size, 3), larger(Size, 3)> {
  using in = channel_of<In>;
  using out = channel_of<Out>;
  static constexpr int count = larger(Size, 3);
  static constexpr int order = Result == derivative::laplacian ? 2 : 1;
  static constexpr int parts = Result == derivative::x || Result == derivative::y ? 1 : 2;

  // On bytes, both parts together reach 255 x 128 at size 5.
  using sum = std::conditional_t<std::integral<in>, std::conditional_t<sizeof(in) == 1 && Size <= 5, std::int16_t, int>,
                                 working_type<In, Out>>;
  static constexpr bool pairs = std::same_as<sum, std::int16_t> && Result != derivative::l2 &&
                                (std::same_as<out, std::uint8_t> || std::same_as<out, std::int16_t>);

  /// The smoothing taps, and then the derivative's.
  std::conditional_t<std::is_void_v<Table>, char, Table> taps;

  template <class At>
  [[nodiscard]] APERTURE_INLINE auto across(int part, const At& at) const {
    return part == 0 && Result != derivative::y ? filter<order>(at) : filter<0>(at);
  }

  template <class At>
  [[nodiscard]] APERTURE_INLINE auto down(const At& at) const {
    const auto along_x = filter<0>([&](int dy) APERTURE_INLINE_LAMBDA { return at(0, dy); });
    const auto along_y = filter<order>([&](int dy) APERTURE_INLINE_LAMBDA { return at(parts - 1, dy); });
    if constexpr (parts == 1) {
      return narrow<out>(Result == derivative::x ? along_x : along_y);
    } else if constexpr (Result == derivative::laplacian) {
      return narrow<out>(add_term(along_x, 1, along_y));
    } else if constexpr (Result == derivative::l1) {
      return narrow<out>(add_term(absolute(along_x), 1, absolute(along_y)));
    } else {
      // `float` could round a 16-bit result the wrong way.
      using wide = std::conditional_t<std::integral<in> && sizeof(in) == 2, double, working_type<In, Out>>;
      const auto x = static_cast<wide>(along_x);
      const auto y = static_cast<wide>(along_y);
      return saturate_cast<out>(square_root(fused_multiply_add(x, x, y * y)));
    }
  }

 private:
  template <int Order, int Tap = 0, class At, class Total = decltype(widen<sum>(std::declval<At>()(0)))>
  [[nodiscard]] APERTURE_INLINE Total filter(const At& at, Total total = {}) const {
    if constexpr (Tap == count) {
      return total;
    } else {
      constexpr int known = derivative_tap(Size, Order, Tap);
      if constexpr (known != 0 && std::is_void_v<Table>) {
        total = add_term(total, known, widen<sum>(at(Tap)));
      } else if constexpr (known != 0) {
        total = add_term(total, taps[(Order > 0 ? count : 0) + Tap], widen<sum>(at(Tap)));
      }
      return filter<Order, Tap + 1>(at, total);
    }
  }
};

template <int Size, derivative Result>
struct derivative_stage {
  static_assert(Size == 3 || Size == 5 || Size == 7 || Size == (Result == derivative::laplacian ? 1 : scharr_size),
                "the size is 3, 5 or 7; or `scharr` for a gradient; or 1 for a Laplacian");
  using is_stage = void;
  static constexpr bool is_linear = Result != derivative::l1 && Result != derivative::l2;

  /// A magnitude keeps its type. A signed result needs a wider one.
  template <class In, class Channel = channel_of<In>>
  using result = std::conditional_t < Result == derivative::l1 || Result == derivative::l2 || !std::integral<Channel>,
        In, with_channel<In, std::conditional_t<sizeof(Channel) == 1 && Size<7, std::int16_t, float>>>;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    assert_pixel_types<In, Out>();
    if constexpr (Binder::memory == tap_memory::automatic) {
      return std::tuple{context.linked(derivative_op<In, Out, Size, Result, void>{})};
    } else {
      using weight = std::conditional_t<std::integral<channel_of<In>>, int, working_type<In, Out>>;
      constexpr int count = larger(Size, 3);
      derivative_op<In, Out, Size, Result, typename Binder::template fixed_table<weight, 2 * count>> op{};
      double taps[2 * count];
      for (int k = 0; k < 2 * count; ++k) taps[k] = derivative_tap(Size, k < count ? 0 : op.order, k % count);
      context.template fill<weight>(op.taps, taps);
      return std::tuple{context.linked(op)};
    }
  }
};

}  // namespace aperture::detail
