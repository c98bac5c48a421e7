// `range_model::polynomial`, and what the recurrence shares with it. On a plane a thread tile is one column, at rows y
// = +-1, +-3, ... from an anchor at its middle.
//
// Along that line the range is a power series in y, and the pixels at +y and -y share its even and its odd part.
#pragma once

#include "aperture/sar/detail/backprojection/tile_pulse.hpp"

namespace aperture::sar::detail {

/// A value for the pixel at +y, and one for the pixel at -y.
template <class Value>
struct pair_of {
  Value above;
  Value below;
};

/// A quartic in y. The compiler drops the terms that a model does not use.
template <class V>
struct power_series {
  V constant;
  V first;
  V second;
  V third;
  V fourth;

  template <int Degree>
  [[nodiscard]] APERTURE_INLINE pair_of<V> at(scalar_of<V> y) const {
    const V square(y * y);
    const V even = multiply_add(Degree >= 4 ? multiply_add(fourth, square, second) : second, square, constant);
    const V odd = Degree >= 3 ? multiply_add(third, square, first) : first;
    return {multiply_add(odd, V(y), even), multiply_add(odd, V(-y), even)};
  }
};

/// What the two models for a plane share: the anchor, the sums, and the series for the bin and the phase.
template <class V, int Pixels>
class line_model {
  using T = scalar_of<V>;

 public:
  APERTURE_INLINE void begin(const pixel_grid& /*grid*/, const tile_shape& shape, pixel_index /*corner*/,
                             const tile_bounds& /*tile*/, const tile_lattice& lattice, int first_thread) {
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      const pixel_index middle = shape.place(first_thread + lane, 0) + shape.to_middle() - shape.center();
      anchor_.place(lane, lattice, {static_cast<double>(middle.column), static_cast<double>(middle.row)});
    }
    row_step_squared_ = static_cast<T>(dot(lattice.step[1], lattice.step[1]));
    APERTURE_UNROLL
    for (complex<V>& sum : sums) sum = {V(0), V(0)};
  }

  complex<V> sums[Pixels];

 protected:
  struct expansion {
    power_series<V> bin;
    power_series<V> phase;
  };

  [[nodiscard]] APERTURE_INLINE expansion expand(const tile_pulse<T>& pulse) const {
    // Each term of the range follows from (r + c1 y + c2 y^2 + ...)^2 = r^2 + 2 r c1 y + |step|^2 y^2.
    const auto seen = anchor_.seen_by(pulse);
    const V extra_slope = anchor_.extra_slope(pulse, seen, 1);
    const V first = V(pulse.per_step[1].range) + extra_slope;
    const V second = multiply_add(-first, first, V(row_step_squared_)) * (seen.inverse_range * V(0.5));
    const V third = -first * second * seen.inverse_range;
    const V fourth = -multiply_add(first, third, second * second * V(0.5)) * seen.inverse_range;

    const V scale(pulse.bins_per_metre);
    const V wavenumber(pulse.wavenumber);
    return {{seen.bin, scale * first, scale * second, scale * third, V(0)},
            {seen.phase, multiply_add(wavenumber, extra_slope, V(pulse.per_step[1].phase)), wavenumber * second,
             wavenumber * third, wavenumber * fourth}};
  }

  /// Adds each pair of pixels, from the anchor outwards. `phasors(y)` is called in that order.
  template <int BinDegree, class Profile, class Phasors>
  APERTURE_INLINE void add_pairs(const power_series<V>& bin, const Profile& profile, const Phasors& phasors) {
    constexpr int half = Pixels / 2;
    const auto look_up = [&](int pair) APERTURE_INLINE_LAMBDA {
      const pair_of<V> at = bin.template at<BinDegree>(static_cast<T>(2 * pair + 1));
      return pair_of<decltype(profile(at.above))>{profile(at.above), profile(at.below)};
    };
    const auto add_pair = [&](int pair, const auto& samples) APERTURE_INLINE_LAMBDA {
      const pair_of<complex<V>> rotation = phasors(static_cast<T>(2 * pair + 1));
      sums[half + pair] = multiply_add(rotation.above, samples.above.value(), sums[half + pair]);
      sums[half - 1 - pair] = multiply_add(rotation.below, samples.below.value(), sums[half - 1 - pair]);
    };

    if constexpr (real<V>) {
      // Software pipelining: a GPU thread issues in order, so its look-ups go as far ahead of their use as its
      // registers allow.
      constexpr int spare_register_bytes = 120;
      constexpr int ahead = smaller<int>(half, spare_register_bytes / sizeof(look_up(0)));
      decltype(look_up(0)) queue[half];
      APERTURE_UNROLL
      for (int pair = -ahead; pair < half; ++pair) {
        if (pair + ahead < half) queue[pair + ahead] = look_up(pair + ahead);
        if (pair >= 0) add_pair(pair, queue[pair]);
      }
    } else {
      for (int pair = 0; pair < half; ++pair) add_pair(pair, look_up(pair));
    }
  }

 private:
  anchor<V, 2> anchor_;
  T row_step_squared_;
};

/// `range_model::polynomial`: a sine and a cosine of a quartic.
template <class V, int Pixels>
struct polynomial_model : line_model<V, Pixels> {
  template <class Profile>
  APERTURE_INLINE void add(const tile_pulse<scalar_of<V>>& pulse, const Profile& profile) {
    const auto series = this->expand(pulse);
    this->template add_pairs<3>(series.bin, profile, [&](scalar_of<V> y) APERTURE_INLINE_LAMBDA {
      const pair_of<V> phase = series.phase.template at<4>(y);
      return pair_of<complex<V>>{phasor(phase.above), phasor(phase.below)};
    });
  }

  APERTURE_INLINE void finish() {}
};

}  // namespace aperture::sar::detail
