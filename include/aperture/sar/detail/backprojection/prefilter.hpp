// Turns plain samples into the coefficients of the cubic B-spline through them.
#pragma once

#include "aperture/core/detail/spline.hpp"
#include "aperture/sar/pulses.hpp"

namespace aperture::sar::detail {

/// Each call does one segment of a profile. A GPU thread's is short, so that its neighbours share its cache lines.
template <real T, class Space>
struct prefilter_segment {
  static constexpr int length = std::same_as<Space, device_memory> ? 8 : 256;

  image_view<const complex<T>, Space> samples;  // aligned to a whole complex number
  image_view<complex<T>, Space> coefficients;
  bool periodic;

  APERTURE_INLINE void operator()(index_t segment, index_t pulse) const {
    const complex<T>* row = samples.row(pulse);
    const auto count = static_cast<int>(samples.width());
    const auto first = static_cast<int>(segment) * length;
    const auto inner_sample = [&](int i) APERTURE_INLINE_LAMBDA { return load_aligned(row + first + i); };
    const auto edge_sample = [&](int i) APERTURE_INLINE_LAMBDA {
      return load_aligned(row + (periodic ? wrap_index(first + i, count) : mirror_index(first + i, count)));
    };

    complex<T> found[length];
    if (first >= spline_reach<T> && first + length + spline_reach<T> <= count) {
      cubic_spline_coefficients(inner_sample, found);
    } else {
      cubic_spline_coefficients(edge_sample, found);
    }
    APERTURE_UNROLL
    for (int i = 0; i < length; ++i) {
      if (first + i < count) store_aligned(&coefficients(first + i, pulse), found[i]);
    }
  }
};

}  // namespace aperture::sar::detail
