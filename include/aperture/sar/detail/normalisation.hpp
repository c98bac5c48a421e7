// The last step of forming an image: each pixel is divided by the weights of the pulses that it took.
#pragma once

#include <span>
#include <vector>

#include "aperture/fourier/detail/window_series.hpp"
#include "aperture/sar/detail/job.hpp"

namespace aperture::sar::detail {

template <real T, class Space>
struct scale_pixel {
  image_view<complex<T>, Space> image;
  T factor;

  APERTURE_INLINE void operator()(index_t x, index_t y) const { image(x, y) = image(x, y) * factor; }
};

/// The runs of pulses that were not left out, in order.
inline std::vector<pulse_range> runs_kept(std::span<const std::uint8_t> left_out) {
  std::vector<pulse_range> runs;
  for (int pulse = 0; const std::uint8_t missing : left_out) {
    if (missing == 0 && (runs.empty() || runs.back().end != pulse)) runs.push_back({pulse, pulse});
    ++pulse;
    if (missing == 0) runs.back().end = pulse;
  }
  return runs;
}

template <real T, class Space>
struct scale_by_dwell {
  image_view<complex<T>, Space> image;
  pixel_grid grid;
  window_series<double> window;
  const pulse_range* runs;
  int run_count;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const dwell own = grid.clamped_dwell(x, y);
    const index_t first = own.first;
    double weight = 0;
    for (int run = first_run_after(own.first); run < run_count && runs[run].first - first < own.count; ++run) {
      weight += window.sum(larger(runs[run].first - first, index_t{0}),
                           smaller<index_t>(runs[run].end - first, own.count), own.count);
    }
    image(x, y) = image(x, y) * static_cast<T>(weight == 0 ? 0 : 1 / weight);
  }

 private:
  [[nodiscard]] APERTURE_INLINE int first_run_after(int pulse) const {
    int low = 0;
    for (int high = run_count; low < high;) {
      const int middle = (low + high) / 2;
      if (runs[middle].end > pulse) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

}  // namespace aperture::sar::detail
