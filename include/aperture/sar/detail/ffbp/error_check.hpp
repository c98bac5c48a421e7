// Measures FFBP's error. Its bound assumes that the scene is about equally bright inside and outside the image. A far
// brighter target just outside leaks in, by an amount that only the data can tell.
#pragma once

#include <optional>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/sar/detail/backprojection/job.hpp"
#include "aperture/sar/detail/ffbp/range_shift.hpp"

namespace aperture::sar::detail {

/// A Fibonacci lattice of pixels. It leaves no wide gap along any direction, so a line of constant range meets it.
struct pixel_sample {
  extent image;
  index_t count =
      smaller(image.area(), smaller<index_t>(larger<index_t>(larger(image.width, image.height), 512), 4096));

  APERTURE_INLINE pixel_index operator[](index_t which) const {
    const double golden = (static_cast<double>(which) + 0.5) * 0.6180339887498949;
    return {(2 * which + 1) * image.width / (2 * count),
            static_cast<index_t>((golden - ::floor(golden)) * static_cast<double>(image.height))};
  }
};

/// The direct sum at a sampled pixel, over every `parts`th pulse.
template <real T>
struct sum_at_sample {
  static constexpr int parts = 32;

  pixel_grid grid;
  pixel_sample sample;
  image_view<const complex<T>, host_memory> bins;  // in the executor's memory, whichever that is
  bool periodic;
  range_shift<T> shift;
  const projection_pulse* pulses;
  complex<double>* sums;

  APERTURE_INLINE void operator()(index_t which, index_t part) const {
    const vec3 point = grid.position(sample[which].column, sample[which].row);
    const auto count = static_cast<int>(bins.width());
    complex<double> sum{};
    for (index_t pulse = part; pulse < bins.height(); pulse += parts) {
      const double beyond_reference = length(point - pulses[pulse].position) - pulses[pulse].reference_range;
      const double bin = pulses[pulse].bin_at(beyond_reference);
      if (!(bin >= 0 && (periodic ? bin < count : bin <= count - 1))) continue;
      const auto interval = static_cast<int>(bin);
      T taps[shift_taps];
      shift.find_taps(static_cast<T>(bin - interval - 0.5), taps);
      complex<T> value{};
      for (int tap = 0; tap < shift_taps; ++tap) {
        int at = interval - shift_taps_before + tap;
        if (at < 0 || at >= count) at = periodic ? wrap_index(at, count) : mirror_index(at, count);
        value = multiply_add(bins(at, pulse), taps[tap], value);
      }
      sum = sum +
            complex_cast<double>(value * phasor(wrapped_radians<T>(beyond_reference * pulses[pulse].cycles_per_metre)));
    }
    sums[part * sample.count + which] = sums[part * sample.count + which] + sum;
  }
};

/// Row 0 of `results` gets each sampled pixel's squared error. The other rows get partial sums of the image's energy.
template <real T, class Space>
struct compare_at_sample {
  pixel_sample sample;
  image_view<const complex<T>, Space> image;
  const complex<double>* sums;
  image_view<double, Space> results;

  APERTURE_INLINE void operator()(index_t which, index_t row) const {
    const auto power = [](const complex<double>& value) { return is_finite(value) ? norm(value) : 0; };
    double total = 0;
    if (row == 0) {
      complex<double> miss = complex_cast<double>(image(sample[which].column, sample[which].row));
      for (int part = 0; part < sum_at_sample<T>::parts; ++part) miss = miss - sums[part * sample.count + which];
      total = power(miss);
    }
    const index_t rows_each = divide_up(image.height(), results.height() - 1);
    for (index_t y = (row - 1) * rows_each; row > 0 && y < smaller(row * rows_each, image.height()); ++y) {
      for (index_t x = which; x < image.width(); x += sample.count) total += power(complex_cast<double>(image(x, y)));
    }
    results(which, row) = total;
  }
};

/// Keeps the direct sums of a sample of the pixels, over any number of calls.
template <real T, executor Executor>
class APERTURE_HIDDEN error_check {
  using space = memory_space_of<Executor>;

 public:
  error_check(const Executor& where, const pixel_grid& grid)
      : where_(where),
        grid_(grid),
        sample_{grid.size()},
        sums_(where, {sample_.count, sum_at_sample<T>::parts}),
        results_(where, {sample_.count, 17}) {}

  void clear() { backend<space>::clear(where_, sums_.data(), sums_.bytes()); }

  /// `pulses` is in the executor's memory. `band` describes the profiles, as for FFBP's first level.
  void add(const image_view<const complex<T>, space>& bins, bool periodic, const shift_task& band,
           const projection_pulse* pulses) {
    const sum_at_sample<T> sum{
        grid_, sample_, {bins.data(), bins.size(), bins.pitch()}, periodic, band.design<T>(), pulses, sums_.data()};
    backend<space>::for_each(where_, sums_.size(), sum, 2 * bins.height());
  }

  /// Against the sums so far. It waits for the executor. The image's energy is summed whole, because a sample would
  /// miss the few pixels that hold most of it.
  double error_db(const image_view<const complex<T>, space>& formed) {
    backend<space>::for_each(where_, results_.size(),
                             compare_at_sample<T, space>{sample_, formed, sums_.data(), results_.view()},
                             64 + formed.size().area() / results_.size().area());
    const auto found = copy_to_host(where_, results_);
    const double* energies = found.data() + sample_.count;
    const double error = std::accumulate(found.data(), energies, 0.) / static_cast<double>(sample_.count);
    const double energy =
        std::accumulate(energies, found.data() + found.size().area(), 0.) / static_cast<double>(formed.size().area());
    constexpr double least_ratio = 1e-30;
    return 10 * std::log10(energy > 0 ? std::max(error / energy, least_ratio) : error > 0 ? 1 : least_ratio);
  }

  [[nodiscard]] index_t bytes() const { return sums_.bytes() + results_.bytes(); }

 private:
  Executor where_;
  pixel_grid grid_;
  pixel_sample sample_;
  image<complex<double>, space> sums_;
  image<double, space> results_;
};

/// The accuracy to ask for next, after `asked_db` gave `measured_db`; or nothing if that will do. A sample can read a
/// little low, so it must be within `wanted_db` by a margin.
inline std::optional<double> tighter_accuracy(double wanted_db, double asked_db, double measured_db) {
  constexpr double margin_db = 2;
  if (measured_db <= wanted_db - margin_db) return std::nullopt;
  return std::max(asked_db - (measured_db - wanted_db) - 3 * margin_db, -200.);
}

}  // namespace aperture::sar::detail
