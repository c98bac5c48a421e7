// A thread's pixels on a plane: one column, at rows y = +-1, +-3, ... from an anchor midway along it.
//
// Along that line the range is a power series in y, and the pixels at +y and -y share its even and its odd part.
#pragma once

#include "aperture/sar/detail/tile_pulse.hpp"

namespace aperture::sar::detail {

/// `Model` is `recurrence` or `polynomial`.
template <class V, range_model Model, int Pixels>
class line_run {
  using T = scalar_of<V>;
  static constexpr int half = Pixels / 2;
  static constexpr T last_row = Pixels - 1;

 public:
  APERTURE_INLINE void begin(const pixel_grid& /*grid*/, const tile_shape& shape, pixel_index /*corner*/,
                             const tile_bounds& /*tile*/, const tile_lattice& lattice, int first_thread) {
    const pixel_index to_anchor{-shape.tile().width / 2, Pixels - 1 - shape.tile().height / 2};
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      const pixel_index steps = shape.place(first_thread + lane, 0) + to_anchor;
      anchor_.place(lane, lattice, {static_cast<double>(steps.column), static_cast<double>(steps.row)});
    }
    row_step_squared_ = static_cast<T>(dot(lattice.step[1], lattice.step[1]));
    frame_ = {V(0), V(0)};
    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) sums_[member] = {V(0), V(0)};
  }

  /// `profile(bin)` interpolates the pulse's profile.
  template <class Profile>
  APERTURE_INLINE void add(const tile_pulse<T>& pulse, const Profile& profile) {
    // The range series, from squaring: (r + c1 y + c2 y^2 + ...)^2 = r^2 + 2 r c1 y + |step|^2 y^2.
    const auto seen = anchor_.seen_by(pulse);
    const V extra_slope = anchor_.extra_slope(pulse, seen, 1);
    const V first = V(pulse.per_step[1].range) + extra_slope;
    const V second = multiply_add(-first, first, V(row_step_squared_)) * (seen.inverse_range * V(0.5));
    const V third = -first * second * seen.inverse_range;

    const V scale(pulse.bins_per_metre);
    const V wavenumber(pulse.wavenumber);
    const series bin{seen.bin, scale * first, scale * second, scale * third};
    const series phase{seen.phase, multiply_add(wavenumber, extra_slope, V(pulse.per_step[1].phase)),
                       wavenumber * second, wavenumber * third};

    if constexpr (Model == range_model::recurrence) {
      add_by_recurrence(bin, phase, profile);
    } else {
      const V fourth = -multiply_add(first, third, second * second * V(0.5)) * seen.inverse_range;
      add_by_polynomial(bin, phase, wavenumber * fourth, profile);
    }
  }

  APERTURE_INLINE void finish() {
    if constexpr (Model == range_model::recurrence) reframe({V(0), V(0)});
  }

  [[nodiscard]] APERTURE_INLINE const complex<V>& sum(int member) const { return sums_[member]; }

 private:
  struct series {
    V constant;
    V first;
    V second;
    V third;
  };

  /// The terms of the phase beyond the linear one.
  struct curve {
    V second;
    V third;

    [[nodiscard]] APERTURE_INLINE V size_at_end() const {
      return multiply_add(absolute(third), V(last_row), absolute(second)) * V(last_row * last_row);
    }
    friend APERTURE_INLINE curve operator-(const curve& a, const curve& b) {
      return {a.second - b.second, a.third - b.third};
    }
  };

  /// Adds the pixels at +y and -y, given their phasors.
  template <bool CubicBins, class Profile>
  APERTURE_INLINE void add_pair(int pair, const series& bin, const Profile& profile, const complex<V>& above,
                                const complex<V>& below) {
    const auto y = static_cast<T>(2 * pair + 1);
    const V even = multiply_add(bin.second, V(y * y), bin.constant);
    const V odd = CubicBins ? multiply_add(bin.third, V(y * y), bin.first) : bin.first;
    sums_[half + pair] = multiply_add(profile(multiply_add(odd, V(y), even)), above, sums_[half + pair]);
    sums_[half - 1 - pair] = multiply_add(profile(multiply_add(odd, V(-y), even)), below, sums_[half - 1 - pair]);
  }

  template <class Profile>
  APERTURE_INLINE void add_by_polynomial(const series& bin, const series& phase, const V& fourth,
                                         const Profile& profile) {
    APERTURE_UNROLL
    for (int pair = 0; pair < half; ++pair) {
      const auto y = static_cast<T>(2 * pair + 1);
      const V even = multiply_add(multiply_add(fourth, V(y * y), phase.second), V(y * y), phase.constant);
      const V odd = multiply_add(phase.third, V(y * y), phase.first);
      add_pair<true>(pair, bin, profile, phasor(multiply_add(odd, V(y), even)), phasor(multiply_add(odd, V(-y), even)));
    }
  }

  /// A linear phase b y needs no sine or cosine: z(y + 2) = 2 cos(2 b) z(y) - z(y - 2), which is two multiply-adds.
  /// The rest of the phase, its curve, hardly changes from one pulse to the next. A factor that is common to the terms
  /// of a sum can be applied to the sum, so the sums are kept in a *frame* that is turned by the curve.
  template <class Profile>
  APERTURE_INLINE void add_by_recurrence(const series& bin, const series& phase, const Profile& profile) {
    follow_curve({phase.second, phase.third});

    const complex<V> center = phasor(phase.constant);
    const complex<V> step = phasor(phase.first);
    const V twice_cosine = multiply_add(step.im * V(-4), step.im, V(2));
    complex<V> above = center * step;
    complex<V> below = center * conj(step);
    complex<V> last_above = below;
    complex<V> last_below = above;
    const auto advance = [&](complex<V>& now, complex<V>& last) {
      const complex<V> next = multiply_add(now, twice_cosine, complex<V>{-last.re, -last.im});
      last = now;
      now = next;
    };
    APERTURE_UNROLL
    for (int pair = 0; pair < half; ++pair) {
      add_pair<recurrence_has_cubic_bins<T>>(pair, bin, profile, above, below);
      advance(above, last_above);
      advance(below, last_below);
    }
  }

  /// Moves the frame once the curve has drifted too far from it. The new frame leads the curve, which makes it last
  /// nearly twice as long and centres the error on zero.
  APERTURE_INLINE void follow_curve(const curve& now) {
    const curve drift = now - frame_;
    if (!any_above(drift.size_at_end(), static_cast<T>(drift_limit<T>))) return;
    const V lead(static_cast<T>(0.9 * drift_limit<T>) / (last_row * last_row));
    reframe({now.second + larger(-lead, smaller(drift.second, lead)), now.third});
  }

  APERTURE_INLINE void reframe(const curve& frame) {
    const curve turn = frame_ - frame;
    frame_ = frame;
    const auto half_angle = [&](int member) {
      const T y = static_cast<T>(2 * member) - last_row;
      return multiply_add(turn.third, V(y), turn.second) * V(y * y / 2);
    };
    if (any_above(turn.size_at_end(), static_cast<T>(shear_limit<T>))) {
      APERTURE_UNROLL
      for (int member = 0; member < Pixels; ++member) {
        sums_[member] = sums_[member] * precise_phasor(half_angle(member) * V(2));
      }
      return;
    }
    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) {  // Three shears, which keep the magnitude however often repeated.
      const V shear = half_angle(member);
      complex<V>& sum = sums_[member];
      sum.re = multiply_add(-shear, sum.im, sum.re);
      sum.im = multiply_add(shear + shear, sum.re, sum.im);
      sum.re = multiply_add(-shear, sum.im, sum.re);
    }
  }

  complex<V> sums_[Pixels];
  anchor<V, 2> anchor_;
  curve frame_;
  T row_step_squared_;
};

}  // namespace aperture::sar::detail
