// The two ways for a tile to interpolate a profile. Both take a bin counted from the middle of the tile's window and
// less a half, so that the nearest whole number names the interval.
#pragma once

#include "aperture/core/detail/gather.hpp"
#include "aperture/core/detail/spline.hpp"
#include "aperture/sar/detail/tile_pulse.hpp"

namespace aperture::sar::detail {

/// Reads each pixel's taps where they lie, in global memory or a texture.
template <real T, int Degree, class Bins>
struct unstaged_profile {
  const Bins& bins;
  int pulse;
  int middle;

  APERTURE_INLINE complex<T> operator()(T bin) const {
    const rounded<T> interval(bin);
    const int first = middle + interval.index(0);
    const auto tap = [&](int which) { return bins(first + which, pulse); };
    return spline_piece<T, Degree>::through(tap).at(bin - interval.value());
  }
};

/// One pulse's window in shared memory, as a polynomial for each interval. A polynomial of more than 16 bytes is cut
/// into planes, so that neighbouring intervals stay in neighbouring banks.
template <real T, int Degree>
struct staged_profile {
  static constexpr int terms_per_plane = chunk<T>::count;
  static constexpr int planes = (Degree + 1) / terms_per_plane;

  chunk<T>* middle;
  int plane_stride;

  /// Fills up to `Count` intervals of the window, `Stride` apart, from `first`. All its loads are issued before any
  /// is used, so their latencies overlap.
  template <int Count, int Stride>
  APERTURE_INLINE void stage(const global_bins<T>& bins, int pulse, profile_window window, int first) const {
    using piece_type = spline_piece<T, Degree>;
    const complex<T>* source = bins.address(window.middle + first - piece_type::taps_before, pulse);
    complex<T> taps[Count][piece_type::taps]{};
    APERTURE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (first + i * Stride > window.high) continue;
      for (int tap = 0; tap < piece_type::taps; ++tap) taps[i][tap] = load_aligned(&source[i * Stride + tap]);
    }
    APERTURE_UNROLL
    for (int i = 0; i < Count; ++i) {
      const int interval = first + i * Stride;
      if (interval > window.high) continue;
      auto piece = piece_type::through([&](int which) { return taps[i][which + piece_type::taps_before]; });
      // A straight line can be referred to the window's middle, which saves each pixel from finding its fraction.
      if constexpr (Degree == 1) piece.term[0] = piece.at(static_cast<T>(-interval));
      for (int plane = 0; plane < planes; ++plane) {
        chunk<T> terms;
        for (int term = 0; term < terms_per_plane; ++term)
          terms.value[term] = piece.term[plane * terms_per_plane + term];
        middle[plane * plane_stride + interval] = terms;
      }
    }
  }

  template <class V>
  APERTURE_INLINE complex<V> operator()(const V& bin) const {
    const rounded<V> interval(bin);
    spline_piece<V, Degree> piece;
    APERTURE_UNROLL
    for (int plane = 0; plane < planes; ++plane) {
      const chunk<V> terms = gather(middle + plane * plane_stride, interval);
      for (int term = 0; term < terms_per_plane; ++term) piece.term[plane * terms_per_plane + term] = terms.value[term];
    }
    return piece.at(Degree == 1 ? bin : bin - interval.value());
  }
};

}  // namespace aperture::sar::detail
