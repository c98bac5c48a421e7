// The two ways for a tile to interpolate a range profile: from global memory, or staged in shared memory. Both take a
// fractional bin, counted from the middle of the tile's window and less 0.5, so that rounding it gives the interval.
#pragma once

#include "aperture/core/detail/simd/gather.hpp"
#include "aperture/core/detail/spline.hpp"
#include "aperture/sar/detail/backprojection/tile_pulse.hpp"

namespace aperture::sar::detail {

/// A look-up whose loads have been issued. Work that comes before `value()` hides their latency.
template <class V, int Degree>
struct pending_sample {
  spline_piece<V, Degree> piece;
  V distance;

  [[nodiscard]] APERTURE_INLINE complex<V> value() const { return piece.at(distance); }
};

/// Reads each pixel's taps where they lie, in global memory or a texture.
template <real T, int Degree, class Bins>
struct unstaged_profile {
  const Bins& bins;
  int pulse;
  int middle;

  APERTURE_INLINE pending_sample<T, Degree> operator()(T bin) const {
    const rounded<T> interval(bin);
    const int first = middle + interval.index();
    const auto tap = [&](int which) APERTURE_INLINE_LAMBDA { return bins(first + which, pulse); };
    return {spline_piece<T, Degree>::through(tap), bin - interval.value()};
  }
};

/// One pulse's window in shared memory, as polynomial coefficients for each interval. More than 16 bytes of them are
/// split into planes (a structure of arrays), which avoids bank conflicts between neighbouring intervals.
template <real T, int Degree>
struct staged_profile {
  static constexpr int terms_per_plane = 8 / sizeof(T);
  static constexpr int planes = (Degree + 1) / terms_per_plane;

  chunk<T>* middle;
  int plane_stride;
  std::uint32_t index_bias;

  /// Fills up to `Count` intervals of the window, `Stride` apart, from `first`. All its loads are issued before any
  /// is used, so their latencies overlap.
  template <int Count, int Stride>
  APERTURE_INLINE void stage(const global_bins<T>& bins, int pulse, profile_window window, int first) const {
    using piece_type = spline_piece<T, Degree>;
    const auto* source =
        reinterpret_cast<const std::byte*>(bins.address(window.middle + first - piece_type::taps_before, pulse));
    const auto beyond_first = static_cast<unsigned>(window.high - first);
    complex<T> taps[Count][piece_type::taps];
    APERTURE_UNROLL
    for (unsigned i = 0; i < Count; ++i) {
      const auto* first_tap =
          reinterpret_cast<const complex<T>*>(source + smaller(i * Stride, beyond_first) * sizeof(complex<T>));
      for (int tap = 0; tap < piece_type::taps; ++tap) taps[i][tap] = load_aligned(first_tap + tap);
    }
    APERTURE_UNROLL
    for (int i = 0; i < Count; ++i) {
      auto piece = piece_type::through([&](int which)
                                           APERTURE_INLINE_LAMBDA { return taps[i][which + piece_type::taps_before]; });
      // Writing a linear piece about the window's middle saves each pixel from computing its fractional bin.
      if constexpr (Degree == 1)
        piece.term[0] =
            multiply_add(piece.term[1], static_cast<T>(-first) + static_cast<T>(0.5 - i * Stride), taps[i][0]);
      for (int plane = 0; plane < planes; ++plane) {
        store_shared_if(static_cast<unsigned>(i * Stride) <= beyond_first, middle + first + plane * plane_stride,
                        i * Stride, cut(piece, plane));
      }
    }
  }

  template <class V>
  APERTURE_INLINE pending_sample<V, Degree> operator()(const V& bin) const {
    const rounded<V> interval(bin);
    const V distance = Degree == 1 ? bin : bin - interval.value();
    const auto plane = [&](int which) APERTURE_INLINE_LAMBDA {
      return gather(middle + which * plane_stride, interval, index_bias);
    };
    return {join<V>(plane, std::make_integer_sequence<int, planes>{}), distance};
  }

 private:
  // Two terms of one multiply-add are neighbours in a chunk, which puts them in different banks of registers.
  static APERTURE_INLINE chunk<T> cut(const spline_piece<T, Degree>& piece, int plane) {
    const complex<T>* term = piece.term + plane * terms_per_plane;
    if constexpr (terms_per_plane == 1) {
      return {{term[0].re, term[0].im}};
    } else {
      return {{term[0].re, term[1].re, term[0].im, term[1].im}};
    }
  }

  template <class V, class Load, int... Plane>
  static APERTURE_INLINE spline_piece<V, Degree> join(const Load& load,
                                                      std::integer_sequence<int, Plane...> /*planes*/) {
    const chunk<V> loaded[] = {load(Plane)...};
    if constexpr (terms_per_plane == 1) {
      return {{{loaded[Plane].part[0], loaded[Plane].part[1]}...}};
    } else if constexpr (Degree == 1) {
      return {{{loaded[0].part[0], loaded[0].part[2]}, {loaded[0].part[1], loaded[0].part[3]}}};
    } else {
      return {{{loaded[0].part[0], loaded[0].part[2]},
               {loaded[0].part[1], loaded[0].part[3]},
               {loaded[1].part[0], loaded[1].part[2]},
               {loaded[1].part[1], loaded[1].part[3]}}};
    }
  }
};

}  // namespace aperture::sar::detail
