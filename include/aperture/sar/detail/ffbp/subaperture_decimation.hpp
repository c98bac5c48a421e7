// Subaperture decimation: the few pulses that can stand for many, as seen from one subimage.
//
// Demodulate each pulse to the subimage's centre. A pixel at q from that centre then has the phase k u . q for a pulse
// that looks along u, and that changes slowly from pulse to pulse. So within a subaperture, for every q and k,
//
//     exp(j k u[n] . q)  =  sum over m of  weight[n][m] exp(j k u[kept m] . q)  +  a small error
//
// and pulse n can be added to the kept pulses with the same weights. This is a low-pass filter and decimation in
// azimuth, whose taps are fitted to the real track by least squares. It needs no even spacing and no overlap between
// subapertures, and the fit gives its own error.
//
// For a bistatic pulse u is the mean of the two legs' directions. On a stripmap the left side has each pixel's window
// as a factor, which is a few slow cosines of n, and so is one more axis of q.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "aperture/core/cpu.hpp"
#include "aperture/sar/detail/backprojection/tile_bounds.hpp"

namespace aperture::sar::detail {

/// A subaperture keeps at most this many pulses, whose sums fill a GPU thread's registers.
inline constexpr int most_kept = 16;

template <real T>
struct alignas(16) merge_weights {
  T to_kept[most_kept];
};

/// Pulses [first, first + count) of one level become [first_kept, first_kept + kept) of the next.
struct subaperture {
  int first;
  int count;
  int first_kept;
  int kept;
};

/// A pulse's antennas, in the scene's frame, and its place among those of a pass.
struct aperture_point {
  vec3 legs[2];
  int number;
};

/// The subimages that share one set of weights, in the scene's frame.
struct subimage_family {
  coordinate_limits scene;
  vec3 half_size;     // of a subimage
  double wavenumber;  // the highest, in radians for each metre of range
  /// An antenna that stands still adds the same phase to every pulse, however near it is, and is not among these.
  int moving_legs = 1;
  double leg_share = 1;       // of the range
  double window_radians = 0;  // the most that a stripmap's window turns from one pulse to the next

  static constexpr int views = 5;

  /// The subimage centres that represent all: the corners, and the one nearest the antenna, where the look angle
  /// changes fastest.
  [[nodiscard]] vec3 center(int view, const vec3& antenna) const {
    const vec3 reach = each_larger(scene.half_size() - half_size, {});
    const vec3 middle = scene.middle();
    if (view == 4) return each_larger(middle - reach, each_smaller(antenna, middle + reach));
    const double east = view % 2 == 0 ? 1 : -1;
    const double north = view < 2 ? 1 : -1;
    return middle + vec3{east * reach.x, north * reach.y, east * north * reach.z};
  }
};

/// Fits one subaperture by pivoted Cholesky factorisation of the pulses' correlation matrix. Each pivot is the pulse
/// with the largest residual, and what remains on the diagonal is each pulse's squared error.
class subaperture_fit {
 public:
  subaperture_fit(const subimage_family& family, double tolerance, bool wide_vectors)
      : family_(family), tolerance_(tolerance), wide_vectors_(wide_vectors) {}

  /// Returns whether every pulse is within the tolerance. Only then are there weights.
  bool fit(std::span<const aperture_point> antennas) {
    antennas_ = antennas;
    stride_ = round_up(antennas.size(), 4);
    table_.resize(stride_ * rows);
    run_vectorised(wide_vectors_, *this, this);
    return error_ <= tolerance_;
  }

  [[nodiscard]] double error() const { return error_; }
  [[nodiscard]] int kept_count() const { return kept_count_; }
  [[nodiscard]] std::size_t kept(int which) const { return kept_[which]; }
  [[nodiscard]] double weight(std::size_t pulse, int which) const {
    return table_[static_cast<std::size_t>(factor_row + which) * stride_ + pulse];
  }

  template <int VectorBytes>
  static void run(subaperture_fit* self) {
    self->factorise<pack<double, VectorBytes>>();
  }

 private:
  // The table has a column for each pulse. A phase is followed by its cosine and sine.
  static constexpr int error_row = 0;
  static constexpr int antenna_row = 1;
  static constexpr int number_row = antenna_row + 6;
  static constexpr int factor_row = number_row + 1;
  static constexpr int phase_row = factor_row + most_kept;
  static constexpr int window_row = phase_row + subimage_family::views * 3 * 3;
  static constexpr int rows = window_row + 3;

  double* row(int which) { return table_.data() + static_cast<std::size_t>(which) * stride_; }
  double* phases(int view, int axis) { return row(phase_row + 3 * (3 * view + axis)); }
  [[nodiscard]] int axes() const { return family_.half_size.z > 1e-6 * length(family_.half_size) ? 3 : 2; }

  template <class V>
  void factorise() {
    for (std::size_t n = 0; n < stride_; ++n) {
      const aperture_point& point = antennas_[std::min(n, antennas_.size() - 1)];
      row(error_row)[n] = 1;
      row(number_row)[n] = point.number - antennas_[0].number;
      for (int leg = 0; leg < family_.moving_legs; ++leg) {
        row(antenna_row + 3 * leg)[n] = point.legs[leg].x;
        row(antenna_row + 3 * leg + 1)[n] = point.legs[leg].y;
        row(antenna_row + 3 * leg + 2)[n] = point.legs[leg].z;
      }
    }
    for (std::size_t n = 0; n < stride_ && family_.window_radians > 0; n += lane_count<V>)
      store_phase(row(window_row) + n, load_lanes<V>(row(number_row) + n) * V(family_.window_radians));
    for (int view = 0; view < subimage_family::views; ++view) find_phases<V>(view);

    for (kept_count_ = 0;; ++kept_count_) {
      const double* worst = std::max_element(row(error_row), row(error_row) + antennas_.size());
      error_ = *worst;
      if (error_ <= tolerance_ || kept_count_ == most_kept) break;
      kept_[kept_count_] = static_cast<std::size_t>(worst - row(error_row));
      add_column<V>(kept_count_);
    }
    if (error_ <= tolerance_) solve_for_weights<V>();
  }

  /// The phase at the middle of each face of the subimage's box, less that of the subaperture's middle pulse.
  template <class V>
  void find_phases(int view) {
    const aperture_point& middle = antennas_[antennas_.size() / 2];
    const vec3 center = family_.center(view, middle.legs[0]);
    const double centers[] = {center.x, center.y, center.z};
    for (int leg = 0; leg < family_.moving_legs; ++leg) {
      const double range = length(center - middle.legs[leg]);
      const vec3 look = (center - middle.legs[leg]) * (1 / range);
      // The look angle changes faster at the subimage's near edge than at its centre.
      const vec3 scale =
          family_.half_size * (family_.leg_share * family_.wavenumber * range / (range - length(family_.half_size)));
      const double looks[] = {look.x, look.y, look.z};
      const double scales[] = {scale.x, scale.y, scale.z};

      for (std::size_t n = 0; n < stride_; n += lane_count<V>) {
        V sight[3];
        for (int axis = 0; axis < 3; ++axis)
          sight[axis] = V(centers[axis]) - load_lanes<V>(row(antenna_row + 3 * leg + axis) + n);
        const V inverse_range = inverse_root(sight[0] * sight[0] + sight[1] * sight[1] + sight[2] * sight[2]);
        for (int axis = 0; axis < axes(); ++axis) {
          const V before = leg == 0 ? V(0) : load_lanes<V>(phases(view, axis) + n);
          store_phase(phases(view, axis) + n,
                      multiply_add(sight[axis] * inverse_range - V(looks[axis]), V(scales[axis]), before));
        }
      }
    }
  }

  template <class V>
  void store_phase(double* to, const V& phase) const {
    const complex<V> rotation = precise_phasor(phase);
    store_lanes(to, phase);
    store_lanes(to + stride_, rotation.re);
    store_lanes(to + 2 * stride_, rotation.im);
  }

  /// The mean of cos(difference of two pulses' phases) over the box and the views. Along each axis it is a sinc, and a
  /// cosine that gives the faces a weight of their own, so that the error does not rise there as a seam.
  template <class V>
  V correlation(std::size_t n, std::size_t other) {
    constexpr double on_faces = 0.15;
    constexpr double tiny = 1e-10;  // takes the sinc through 0 / 0 with no branch
    const auto times_axis = [&](const double* phase, V& above, V& below) APERTURE_INLINE_LAMBDA {
      const complex<V> mine{load_lanes<V>(phase + stride_ + n), load_lanes<V>(phase + 2 * stride_ + n)};
      const complex<V> rotation = mine * complex<V>{V(phase[stride_ + other]), V(-phase[2 * stride_ + other])};
      const V x = load_lanes<V>(phase + n) - V(phase[other]);
      const V square = multiply_add(x, x, V(tiny));
      above = above * (V(1 - on_faces) * multiply_add(rotation.im, x, V(tiny)) + V(on_faces) * rotation.re * square);
      below = below * square;
    };
    V window_above(1);
    V window_below(1);
    if (family_.window_radians > 0) times_axis(row(window_row), window_above, window_below);
    V sum(0);
    for (int view = 0; view < subimage_family::views; ++view) {
      V above = window_above;
      V below = window_below;
      for (int axis = 0; axis < axes(); ++axis) times_axis(phases(view, axis), above, below);
      sum = sum + quotient(above, below);
    }
    return sum * V(1. / subimage_family::views);
  }

  template <class V>
  void add_column(int column) {
    const std::size_t pivot = kept_[column];
    const V scale(1 / std::sqrt(error_));
    for (std::size_t n = 0; n < stride_; n += lane_count<V>) {
      V factor = correlation<V>(n, pivot);
      for (int earlier = factor_row; earlier < factor_row + column; ++earlier)
        factor = multiply_add(load_lanes<V>(row(earlier) + n), V(-row(earlier)[pivot]), factor);
      factor = factor * scale;
      store_lanes(row(factor_row + column) + n, factor);
      store_lanes(row(error_row) + n, multiply_add(-factor, factor, load_lanes<V>(row(error_row) + n)));
    }
  }

  /// Back substitution, in place.
  template <class V>
  void solve_for_weights() {
    for (int column = kept_count_ - 1; column >= 0; --column) {
      double* own = row(factor_row + column);
      double at_kept[most_kept];
      for (int later = column; later < kept_count_; ++later) at_kept[later] = own[kept_[later]];
      const V scale(1 / at_kept[column]);
      for (std::size_t n = 0; n < stride_; n += lane_count<V>) {
        V weight = load_lanes<V>(own + n);
        for (int later = column + 1; later < kept_count_; ++later)
          weight = multiply_add(load_lanes<V>(row(factor_row + later) + n), V(-at_kept[later]), weight);
        store_lanes(own + n, weight * scale);
      }
    }
  }

  subimage_family family_;
  double tolerance_;
  bool wide_vectors_;
  std::span<const aperture_point> antennas_;
  std::size_t stride_ = 0;
  std::vector<double> table_;
  double error_ = 0;
  int kept_count_ = 0;
  std::size_t kept_[most_kept]{};
};

/// The weights of each pulse, in the image's precision. The fit's threads round them, while the GPU waits.
using weight_table = std::variant<std::unique_ptr<merge_weights<float>[]>, std::unique_ptr<merge_weights<double>[]>>;

template <real T>
weight_table make_weight_table(std::size_t pulses) {
  return std::make_unique_for_overwrite<merge_weights<T>[]>(pulses);
}

/// How a list of pulses is merged into a shorter one.
struct subaperture_decimation {
  std::vector<subaperture> subapertures;
  weight_table weights;
  std::vector<int> kept;  // their places in the list, in order

  /// Cuts the track into subapertures that are as long as the tolerance allows. `first_guess` is such a length. A long
  /// track is fitted in segments, on several threads; their count follows from the track alone. Each cut keeps a few
  /// more pulses, which costs most on the last level.
  static APERTURE_OUT_OF_LINE subaperture_decimation of(std::span<const aperture_point> antennas,
                                                        const subimage_family& family, double tolerance,
                                                        double first_guess, bool is_last, weight_table room,
                                                        const cpu& host) {
    const auto total = std::ssize(antennas);
    const double shortest_segment = std::max(512., (is_last ? 16 : 3) * first_guess);
    const auto count = static_cast<index_t>(std::clamp(static_cast<double>(total) / shortest_segment, 1., 16.));
    subaperture_decimation all;
    all.weights = std::move(room);
    std::vector<subaperture_decimation> segments(static_cast<std::size_t>(count));
    parallel_for(host.thread_count(), count, [&](index_t which, int /*worker*/) {
      subaperture_fit trial(family, tolerance, host.wide_vectors);
      segments[static_cast<std::size_t>(which)].fit(trial, part_of(antennas, 0, (which + 1) * total / count),
                                                    static_cast<std::size_t>(which * total / count), tolerance,
                                                    first_guess, all.weights);
    });
    for (const subaperture_decimation& segment : segments) {
      for (const subaperture& one : segment.subapertures)
        all.subapertures.push_back(
            {one.first, one.count, static_cast<int>(all.kept.size()) + one.first_kept, one.kept});
      all.kept.insert(all.kept.end(), segment.kept.begin(), segment.kept.end());
    }
    return all;
  }

 private:
  /// Fits the pulses from `first` on.
  void fit(subaperture_fit& trial, std::span<const aperture_point> antennas, std::size_t first, double tolerance,
           double guess, weight_table& table) {
    constexpr double longest_subaperture = 4096;
    while (first < antennas.size()) {
      const std::size_t count = std::min(
          antennas.size() - first, static_cast<std::size_t>(std::clamp<double>(guess, most_kept, longest_subaperture)));
      const bool fits = trial.fit(antennas.subspan(first, count));
      if (fits) {
        std::visit([&](auto& all) { append(trial, static_cast<int>(first), std::span(all.get() + first, count)); },
                   table);
        first += count;
      }
      // The error rises by about 1 dB for each 1% of length. The next guess aims 3 dB under the tolerance.
      const double spare = static_cast<double>(most_kept - 4) / std::max(trial.kept_count() - 4, 3);
      const double room = std::pow(0.5 * tolerance / std::max(trial.error(), 0.1 * tolerance), 1. / 24);
      guess = static_cast<double>(count) * (fits ? spare * room : std::min(room, 0.95));
    }
  }

  template <real T>
  void append(const subaperture_fit& fit, int first, std::span<merge_weights<T>> own) {
    subapertures.push_back({first, static_cast<int>(own.size()), static_cast<int>(kept.size()), fit.kept_count()});
    std::fill(own.begin(), own.end(), merge_weights<T>{});
    // The fit found the kept pulses in pivot order. They are stored in the order of the track.
    for (int which = 0; which < fit.kept_count(); ++which) {
      int place = 0;
      for (int other = 0; other < fit.kept_count(); ++other) place += fit.kept(other) < fit.kept(which) ? 1 : 0;
      for (std::size_t n = 0; n < own.size(); ++n) own[n].to_kept[place] = static_cast<T>(fit.weight(n, which));
      kept.push_back(first + static_cast<int>(fit.kept(which)));
    }
    std::sort(kept.end() - fit.kept_count(), kept.end());
  }
};

}  // namespace aperture::sar::detail
