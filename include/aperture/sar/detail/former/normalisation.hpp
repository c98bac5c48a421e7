// The last step of forming an image: each pixel is divided by the weights of the pulses that it took.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/fourier/detail/window_series.hpp"
#include "aperture/sar/detail/backprojection/job.hpp"

namespace aperture::sar::detail {

template <real T, class Space>
struct scale_pixel {
  image_view<complex<T>, Space> image;
  T factor;

  APERTURE_INLINE void operator()(index_t x, index_t y) const { image(x, y) = image(x, y) * factor; }
};

/// The intervals of consecutive pulses that were not left out, in order.
APERTURE_IF_CALLED
std::vector<pulse_range> intervals_kept(std::span<const std::uint8_t> left_out) {
  std::vector<pulse_range> intervals;
  for (int pulse = 0; const std::uint8_t missing : left_out) {
    if (missing == 0 && (intervals.empty() || intervals.back().end != pulse)) intervals.push_back({pulse, pulse});
    ++pulse;
    if (missing == 0) intervals.back().end = pulse;
  }
  return intervals;
}

template <real T, class Space>
struct scale_by_dwell {
  image_view<complex<T>, Space> image;
  pixel_grid grid;
  window_series<double> window;
  const pulse_range* intervals;
  int interval_count;
  const double* weight_before;  // the sum of `pulse::weight` before each pulse, or null if all are 1

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const dwell own = grid.clamped_dwell(x, y);
    const index_t first = own.first;
    double weight = 0;
    for (int which = first_interval_after(own.first);
         which < interval_count && intervals[which].first - first < own.count; ++which) {
      weight += weight_of(own, larger(intervals[which].first - first, index_t{0}),
                          smaller<index_t>(intervals[which].end - first, own.count));
    }
    image(x, y) = image(x, y) * static_cast<T>(weight == 0 ? 0 : 1 / weight);
  }

 private:
  /// Over pulses [first, end) of a dwell. Pulses' own weights are taken as constant over each 64th of it.
  [[nodiscard]] APERTURE_INLINE double weight_of(const dwell& own, index_t first, index_t end) const {
    if (weight_before == nullptr && end - first == own.count) return window.total(own.count);
    if (weight_before == nullptr) return window.sum(first, end, own.count);
    double total = 0;
    for (const index_t step = divide_up(own.count, 64); first < end; first += step) {
      const index_t stop = smaller(first + step, end);
      const double weight = weight_before[own.first + stop] - weight_before[own.first + first];
      total += window.sum(first, stop, own.count) * weight / static_cast<double>(stop - first);
    }
    return total;
  }

  [[nodiscard]] APERTURE_INLINE int first_interval_after(int pulse) const {
    int low = 0;
    for (int high = interval_count; low < high;) {
      const int middle = (low + high) / 2;
      if (intervals[middle].end > pulse) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

/// `weight_before` is the running sum of the pulses' own weights, or empty if all are 1. Waits for the executor.
template <executor Executor, real T, class Space>
APERTURE_HIDDEN void scale_by_dwells(const Executor& where, const image_view<complex<T>, Space>& sums,
                                     const pixel_grid& grid, const window& taper,
                                     std::span<const std::uint8_t> left_out, std::span<const double> weight_before) {
  scratch_pool<Space> scratch(where, scratch_life::call);
  const std::vector<pulse_range> kept = intervals_kept(left_out);
  const auto intervals = scratch.template upload<pulse_range>(where, kept);
  const bool weighted = std::adjacent_find(weight_before.begin(), weight_before.end(),
                                           [](double a, double b) { return b != a + 1; }) != weight_before.end();
  const auto weights =
      scratch.template upload<double>(where, {weight_before.data(), weighted ? weight_before.size() : 0});
  backend<Space>::for_each(where, sums.size(),
                           scale_by_dwell<T, Space>{sums, grid, window_series<double>(taper), intervals.get(),
                                                    static_cast<int>(kept.size()), weights.get()},
                           100);
  where.wait();
}

}  // namespace aperture::sar::detail
