// `range_model::general`: the exact model, extended to bistatic pulses and to a dwell for each pixel (stripmap).
#pragma once

#include "aperture/sar/detail/backprojection/range_models/offsets.hpp"

namespace aperture::sar::detail {

template <real T>
struct general_pulse {
  tile_pulse<T> legs[2];  // A pixel's bin and phase are the sums of theirs.
  int number;
};

template <class V, int Pixels>
class general_model : public offset_model<V, range_model::exact, Pixels> {
  using T = scalar_of<V>;

 public:
  APERTURE_INLINE void take_dwells(const pixel_grid& grid, const tile_shape& shape, pixel_index corner,
                                   int first_thread, const general_terms<T>& terms) {
    has_dwells_ = grid.dwells != nullptr;
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      APERTURE_UNROLL
      for (int member = 0; member < Pixels; ++member) {
        const pixel_index pixel = corner + shape.place(first_thread + lane, member);
        const dwell own = has_dwells_ ? grid.clamped_dwell(pixel.column, pixel.row) : dwell{};
        const double half = 0.5 * (own.count - 1);
        set_lane(dwells_[member].middle, lane,
                 static_cast<T>(half + own.first - static_cast<double>(terms.first_pulse)));
        set_lane(dwells_[member].reach, lane, static_cast<T>(own.count > 0 ? half + 1 : 0));
        set_lane(dwells_[member].step, lane, static_cast<T>(own.count > 0 ? terms.window.step(own.count) : 0));
      }
    }
  }

  template <class Profile>
  APERTURE_INLINE void add(const general_pulse<T>& pulse, const Profile& profile, const general_terms<T>& terms) {
    V weights[Pixels];
    V bins[Pixels];
    V phases[Pixels];
    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) {
      weights[member] = V(1);
      bins[member] = phases[member] = V(0);
    }
    if (has_dwells_) weigh(V(static_cast<T>(pulse.number)), terms, weights);

    APERTURE_UNROLL_BY(1)
    for (int leg = 0; leg < (terms.receivers == nullptr ? 1 : 2); ++leg) {
      this->locate(tile_pulse<T>(pulse.legs[leg]),
                   [&](int member, const V& bin, const V& phase) APERTURE_INLINE_LAMBDA {
                     bins[member] = bins[member] + bin;
                     phases[member] = phases[member] + phase;
                   });
    }
    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) {
      this->sums[member] =
          multiply_add(profile(bins[member]).value(), phasor(phases[member]) * weights[member], this->sums[member]);
    }
  }

 private:
  /// In pulses. `middle` and `reach` are multiples of 0.5, so `float` holds them exactly.
  struct pixel_dwell {
    V middle;
    V reach;  // to the first pulse that does not light it
    V step;   // of the window's angle
  };

  /// `general_terms::weight`, with no branch.
  APERTURE_INLINE void weigh(const V& number, const general_terms<T>& terms, V (&weights)[Pixels]) const {
    const V cut(terms.is_merged() ? 0 : 1);
    const V beyond_reach(terms.is_merged() ? 0x1p22F : 0);
    const auto distance = [&](int member) APERTURE_INLINE_LAMBDA {
      return smaller(absolute(number - dwells_[member].middle), dwells_[member].reach + beyond_reach);
    };
    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member) weights[member] = distance(member) * dwells_[member].step;
    terms.window.weigh(weights);
    APERTURE_UNROLL
    for (int member = 0; member < Pixels; ++member)
      weights[member] = weights[member] * smaller(multiply_add(-cut, distance(member), dwells_[member].reach), V(1));
  }

  pixel_dwell dwells_[Pixels];
  bool has_dwells_;
};

}  // namespace aperture::sar::detail
