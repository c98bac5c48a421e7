// Measures FFBP's error. Its bound assumes that the scene is about equally bright inside and outside the image. A far
// brighter target just outside leaks in, by an amount that only the data can tell.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/sar/detail/backprojection/job.hpp"
#include "aperture/sar/detail/ffbp/error_budget.hpp"

namespace aperture::sar::detail {

/// A Fibonacci lattice of pixels. It leaves no wide gap along any direction, so a line of constant range meets it.
struct pixel_sample {
  extent image;
  index_t count =
      smaller(image.area(), smaller<index_t>(larger<index_t>(larger(image.width, image.height) / 2, 512), 2048));

  APERTURE_INLINE pixel_index operator[](index_t which) const {
    const double golden = (static_cast<double>(which) + 0.5) * 0.6180339887498949;
    return {(2 * which + 1) * image.width / (2 * count),
            static_cast<index_t>((golden - ::floor(golden)) * static_cast<double>(image.height))};
  }
};

/// The direct sum at a sampled pixel, over every `parts`th pulse.
template <real T>
struct sum_at_sample {
  pixel_grid grid;
  pixel_sample sample;
  image_view<const complex<T>, host_memory> bins;  // in the executor's memory, whichever that is
  bool periodic;
  range_shift<T> shift;
  const projection_pulse* pulses;
  general_terms<T> terms;
  int parts;
  complex<double>* sums;

  APERTURE_INLINE void operator()(index_t which, index_t part) const {
    const dwell lit = grid.dwells == nullptr ? dwell{} : grid.clamped_dwell(sample[which].column, sample[which].row);
    const vec3 point = grid.position(sample[which].column, sample[which].row);
    const auto count = static_cast<int>(bins.width());
    complex<double> sum{};
    for (auto pulse = static_cast<int>(part); pulse < bins.height() && is_finite(point); pulse += parts) {
      const T weight = grid.dwells == nullptr ? T{1} : terms.weight(pulse, lit);
      if (weight == 0) continue;
      const double beyond_reference =
          pulses[pulse].range_to(point, terms.receiver_of(pulse)) - pulses[pulse].reference_range;
      const double bin = pulses[pulse].bin_at(beyond_reference);
      const bool is_inside = bin >= 0 && (periodic ? bin < count : bin <= count - 1);
      if (!is_inside) continue;
      const auto interval = static_cast<int>(bin);
      T taps[shift_taps];
      shift.find_taps(static_cast<T>(bin - interval - 0.5), taps);
      complex<T> value{};
      for (int tap = 0; tap < shift_taps; ++tap) {
        int at = interval - shift_taps_before + tap;
        if (at < 0 || at >= count) at = periodic ? wrap_index(at, count) : mirror_index(at, count);
        value = multiply_add(bins(at, pulse), taps[tap], value);
      }
      sum = sum + complex_cast<double>(value * weight *
                                       phasor(wrapped_radians<T>(beyond_reference * pulses[pulse].cycles_per_metre)));
    }
    sums[part * sample.count + which] = sums[part * sample.count + which] + sum;
  }
};

/// Row 0 of `results` gets each sampled pixel's squared error. The other rows get partial sums of the image's energy.
template <real T, class Space>
struct compare_at_sample {
  pixel_sample sample;
  image_view<const complex<T>, Space> image;
  int parts;
  const complex<double>* sums;
  image_view<double, Space> results;

  APERTURE_INLINE void operator()(index_t which, index_t row) const {
    const auto power = [](const complex<double>& value) { return is_finite(value) ? norm(value) : 0; };
    double total = 0;
    if (row == 0) {
      complex<double> miss = complex_cast<double>(image(sample[which].column, sample[which].row));
      for (int part = 0; part < parts; ++part) miss = miss - sums[part * sample.count + which];
      total = power(miss);
    }
    const index_t rows_each = divide_up(image.height(), results.height() - 1);
    for (index_t y = (row - 1) * rows_each; row > 0 && y < smaller(row * rows_each, image.height()); ++y) {
      for (index_t x = which; x < image.width(); x += sample.count) total += power(complex_cast<double>(image(x, y)));
    }
    results(which, row) = total;
  }
};

/// Leaves only two rows for the host to fetch.
template <class Space>
struct fold_energies {
  image_view<double, Space> results;

  APERTURE_INLINE void operator()(index_t which, index_t /*y*/) const {
    double total = 0;
    for (index_t row = 1; row < results.height(); ++row) total += results(which, row);
    results(which, 1) = total;
  }
};

/// Keeps the direct sums of a sample of the pixels, over any number of calls.
template <real T, executor Executor>
class APERTURE_HIDDEN error_check {
  using space = memory_space_of<Executor>;

 public:
  /// A GPU needs many threads for each pixel. It takes a small share of `scratch_bytes`.
  error_check(const Executor& where, const pixel_grid& grid, index_t scratch_bytes)
      : where_(where),
        grid_(grid),
        sample_{grid.size()},
        parts_(static_cast<int>(
            std::clamp<index_t>(scratch_bytes >> 21, 2, std::same_as<space, device_memory> ? 128 : 32))),
        sums_(where, {sample_.count, parts_}),
        results_(where, {sample_.count, 1 + parts_ / 2}) {}

  void clear() { backend<space>::clear(where_, sums_.data(), sums_.bytes()); }

  /// `pulses` and `terms` are in the executor's memory. `band` describes the profiles.
  void add(const image_view<const complex<T>, space>& bins, bool periodic, const shift_task& band,
           const projection_pulse* pulses, const general_terms<T>& terms) {
    const sum_at_sample<T> sum{grid_,    sample_,          {bins.data(), bins.size(), bins.pitch()},
                               periodic, band.design<T>(), pulses,
                               terms,    parts_,           sums_.data()};
    backend<space>::for_each(where_, sums_.size(), sum, 64 * bins.height() / parts_);
  }

  /// Against the sums so far. It waits for the executor. The image's energy is summed whole, because a sample would
  /// miss the few pixels that hold most of it.
  measured_error measure(const image_view<const complex<T>, space>& formed) {
    backend<space>::for_each(where_, results_.size(),
                             compare_at_sample<T, space>{sample_, formed, parts_, sums_.data(), results_.view()},
                             64 + formed.size().area() / results_.size().area());
    backend<space>::for_each(where_, {sample_.count, 1}, fold_energies<space>{results_.view()}, results_.height());
    const auto found = copy_to_host(where_, results_.view().rows(0, 2));
    const double* energies = found.data() + sample_.count;
    const double sampled = std::accumulate(found.data(), energies, 0.);
    const double error = sampled * static_cast<double>(formed.size().area()) / static_cast<double>(sample_.count);
    // A sample can read low, and the more so the fewer of its pixels hold the error. This allows four standard errors.
    const double spread = std::sqrt(std::inner_product(found.data(), energies, found.data(), 0.)) / sampled;
    return {error, std::accumulate(energies, energies + sample_.count, 0.), error > 0 ? error * (1 + 4 * spread) : 0};
  }

  [[nodiscard]] index_t bytes() const { return sums_.bytes() + results_.bytes(); }

 private:
  Executor where_;
  pixel_grid grid_;
  pixel_sample sample_;
  int parts_;
  image<complex<double>, space> sums_;
  image<double, space> results_;
};

}  // namespace aperture::sar::detail
