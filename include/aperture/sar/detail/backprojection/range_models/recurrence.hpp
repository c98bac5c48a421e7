// `range_model::recurrence`: a plane in the far field, with no sine or cosine for each pixel.
//
// The phasor of a linear phase b y obeys the Chebyshev recurrence z(y + 2) = 2 cos(2 b) z(y) - z(y - 2), which is two
// multiply-adds. The quadratic and cubic phase, the `curve`, hardly changes from pulse to pulse, so it is factored out
// of the sum. The sums are kept in a rotating frame, which is updated only when the curve has drifted past a limit.
#pragma once

#include "aperture/sar/detail/backprojection/range_models/polynomial.hpp"

namespace aperture::sar::detail {

template <class V, int Pixels>
class recurrence_model : public line_model<V, Pixels> {
  using T = scalar_of<V>;
  static constexpr T last_row = Pixels - 1;

  /// second y^2 + third y^3, in radians.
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

 public:
  template <class Profile>
  APERTURE_INLINE void add(const tile_pulse<T>& pulse, const Profile& profile) {
    const auto series = this->expand(pulse);
    // z(1) and z(-1) come from one phasor: the recurrence would amplify any difference between their roundings.
    const complex<V> center = phasor(series.phase.constant);
    const complex<V> step = phasor(series.phase.first);
    follow({series.phase.second, series.phase.third});

    const V twice_cosine = multiply_add(step.im * V(-4), step.im, V(2));
    const auto next = [&](const complex<V>& one_back, const complex<V>& two_back) APERTURE_INLINE_LAMBDA {
      return multiply_add(one_back, twice_cosine, complex<V>{-two_back.re, -two_back.im});
    };
    pair_of<complex<V>> now{center * step, center * conj(step)};
    pair_of<complex<V>> last{now.below, now.above};
    this->template add_pairs<(recurrence_has_cubic_bins<T> ? 3 : 2)>(
        series.bin, profile, [&](T /*y*/) APERTURE_INLINE_LAMBDA {
          pair_of<complex<V>> ready = now;
          now = {next(now.above, last.above), next(now.below, last.below)};
          last = ready;
          return ready;
        });
  }

  APERTURE_INLINE void finish() { reframe({V(0), V(0)}); }

 private:
  /// The new frame is set ahead of the drift, so it lasts nearly twice as long and the error is centred on zero.
  APERTURE_INLINE void follow(const curve& now) {
    const curve drift = now - frame_;
    if (!any_above(drift.size_at_end(), static_cast<T>(drift_limit<T>))) return;
    const V lead(static_cast<T>(0.9 * drift_limit<T>) / (last_row * last_row));
    reframe({now.second + larger(-lead, smaller(drift.second, lead)), now.third});
  }

  APERTURE_INLINE void reframe(const curve& frame) {
    const curve rotation = frame_ - frame;
    frame_ = frame;
    const auto half_angle = [&](int member) APERTURE_INLINE_LAMBDA {
      const T y = static_cast<T>(2 * member) - last_row;
      return multiply_add(rotation.third, V(y * y * y / 2), rotation.second * V(y * y / 2));
    };
    if (any_above(rotation.size_at_end(), static_cast<T>(shear_limit<T>))) {
      APERTURE_UNROLL
      for (int member = 0; member < Pixels; ++member) {
        this->sums[member] = this->sums[member] * precise_phasor(half_angle(member) * V(2));
      }
      return;
    }
    // A small rotation as three shears, which keep the magnitude however often they are repeated.
    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) {
      const V shear = half_angle(member);
      complex<V> sum = this->sums[member];
      sum.re = multiply_add(-shear, sum.im, sum.re);
      sum.im = multiply_add(shear + shear, sum.re, sum.im);
      sum.re = multiply_add(-shear, sum.im, sum.re);
      this->sums[member] = sum;
    }
  }

  curve frame_{V(0), V(0)};
};

}  // namespace aperture::sar::detail
