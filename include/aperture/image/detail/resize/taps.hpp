// Resizing along one axis: which input pixels an output pixel depends on, and with what weights.
//
// A *rule* writes that down as a *record* of `record_bytes()` for each output pixel. Records never name a pixel outside
// the image, so the kernels have no border to test.
#pragma once

#include <cmath>

#include "aperture/core/detail/weights.hpp"
#include "aperture/core/pixel.hpp"

namespace aperture::detail {

/// Kahan's sum, which errs by a rounding or two however many terms it has.
struct long_sum {
  double total = 0;
  double excess = 0;

  APERTURE_INLINE void add(double term) {
    const double meant = term - excess;
    const double next = total + meant;
    excess = choose(is_finite(next), (next - total) - meant, 0.);
    total = next;
  }
};

struct resize_axis {
  int from;
  int to;
  interpolation filter;
  bool antialias;
  double scale = 1 / (static_cast<double>(to) / from);  // Rounded twice, as OpenCV's is.

  /// Where output pixel x lies among the input's. `float` would pick wrong pixels on a wide image.
  [[nodiscard]] APERTURE_INLINE floored<double> position(int x) const {
    return floor_of(rounded_product(x + 0.5, scale) - 0.5);
  }

  /// The input pixel that holds the point `halves` / 2 output pixels from the edge, moved on by `bias` / (2 to).
  [[nodiscard]] APERTURE_INLINE int pixel_at(index_t halves, index_t bias = 0) const {
    return static_cast<int>(static_cast<std::uint64_t>(halves * from + bias) / (2 * static_cast<std::uint64_t>(to)));
  }
};

/// Pixel `first`, and unless `weight` is 0 that share of the next.
template <class Weight>
struct APERTURE_MAY_ALIAS tap_pair {
  alignas(2 * sizeof(Weight)) int first;
  Weight weight;
};

/// For `nearest` and `linear` with no antialiasing. `Arithmetic` rounds the weight.
template <class Arithmetic>
struct pair_rule {
  using record = tap_pair<typename Arithmetic::weight>;

  resize_axis axis;

  [[nodiscard]] APERTURE_INLINE static int record_bytes() { return sizeof(record); }

  APERTURE_INLINE void write(int x, record& taps) const {
    if (axis.filter == interpolation::nearest) {
      taps = {axis.pixel_at(2 * index_t{x} + 1), 0};
      return;
    }
    const floored<double> position = axis.position(x);
    const auto first = static_cast<int>(position.whole);
    const bool between_pixels = first >= 0 && first < axis.from - 1;
    taps = {larger(first, 0), Arithmetic::weight_of(between_pixels ? position.fraction : 0)};
  }
};

/// `count` pixels from `first` on. Their weights follow the record in memory.
template <real T>
struct APERTURE_MAY_ALIAS tap_window {
  int first;
  int count;

  [[nodiscard]] APERTURE_INLINE T* weights() { return reinterpret_cast<T*>(this + 1); }
  [[nodiscard]] APERTURE_INLINE const T* weights() const { return reinterpret_cast<const T*>(this + 1); }
};

/// For every other filter. Windows move only forwards as x grows.
template <real T>
class window_rule {
 public:
  using record = tap_window<T>;

  APERTURE_HOST_DEVICE explicit window_rule(const resize_axis& axis)
      : axis_(axis), widening_(axis.antialias ? larger(axis.scale, 1.) : 1), step_(static_cast<T>(1 / widening_)) {
    const double span = is_box() ? larger(axis.scale, 1.) : 2 * radius_of(axis.filter) * widening_;
    most_taps_ = static_cast<int>(smaller<double>(::ceil(span) + 1, axis.from));
  }

  [[nodiscard]] int most_taps() const { return most_taps_; }

  /// An odd count of weights puts neighbouring records in different banks.
  [[nodiscard]] APERTURE_INLINE index_t record_bytes() const {
    return index_t{sizeof(record)} + (most_taps_ | 1) * index_t{sizeof(T)};
  }

  APERTURE_CALLED_ON_CPU void write(int x, record& taps) const {
    T* weights = taps.weights();
    const T scale = exact_quotient(T{1}, static_cast<T>(is_box() ? write_box(x, taps) : write_filter(x, taps)));
    const int count = taps.count;
    // A lone weight times its own reciprocal need not be 1.
    for (int k = 0; k < count; ++k) weights[k] = count == 1 ? 1 : weights[k] * scale;
  }

  /// Whether a record has so many costly weights that a block should share them out. Windows so long are summed in
  /// `double`.
  [[nodiscard]] APERTURE_INLINE bool is_wide() const
    requires(sizeof(T) == 8)
  {
    return axis_.antialias && !is_box() && most_taps_ > 32;
  }

  /// The same record of a wide rule, with the same bits. `shared` has room for one weight.
  template <int Threads, class Block>
  APERTURE_INLINE void write(Block block, int x, record& taps, std::byte* shared) const {
    T& scale = *reinterpret_cast<T*>(shared);
    const filter_span span = span_of(x);
    T* weights = taps.weights();
    for (const int thread : block) {
      for (int k = thread; k < span.count; k += Threads) weights[k] = weight_of(span, k);
    }
    block.barrier();  // One thread sums them, in order.
    for (const int thread : block) {
      if (thread != 0) continue;
      long_sum sum;
      APERTURE_UNROLL_BY(16)
      for (int k = 0; k < span.count; ++k) add_weight(sum, weights[k]);
      scale = exact_quotient(T{1}, static_cast<T>(sum.total));
      taps = {span.first, span.count};
    }
    block.barrier();  // They all need the scale.
    for (const int thread : block) {
      for (int k = thread; k < span.count; k += Threads) weights[k] = span.count == 1 ? 1 : weights[k] * scale;
    }
  }

 private:
  /// The pixels under the filter: [low, high), of which `count` from `first` on are in the image.
  struct filter_span {
    floored<double> position;
    index_t low;
    index_t high;
    int first;
    int count;
  };

  [[nodiscard]] APERTURE_INLINE filter_span span_of(int x) const {
    const floored<double> position = axis_.position(x);
    const double reach = rounded_product(static_cast<double>(radius_of(axis_.filter)), widening_);
    const index_t low = position.whole + floor_of(position.fraction - reach).whole + 1;
    const index_t high = position.whole - floor_of(-position.fraction - reach).whole;
    const auto first = static_cast<int>(larger(low, index_t{0}));
    return {position, low, high, first, static_cast<int>(smaller(high, index_t{axis_.from})) - first};
  }

  [[nodiscard]] APERTURE_INLINE T weight_of(const filter_span& span, int k) const {
    const int offset = span.first - static_cast<int>(span.position.whole) + k;
    const T distance = absolute(static_cast<T>(offset) - static_cast<T>(span.position.fraction));
    return weight_at(axis_.filter, rounded_product(distance, step_),
                     static_cast<T>(axis_.antialias ? smooth_keys : sharp_keys));
  }

  APERTURE_INLINE static void add_weight(long_sum& sum, T weight) {
    if constexpr (sizeof(T) == 8) {
      sum.add(weight);
    } else {
      sum.total += weight;
    }
  }

  [[nodiscard]] APERTURE_INLINE bool is_box() const {
    return axis_.filter == interpolation::area || axis_.filter == interpolation::nearest;
  }

  /// `area` weighs a pixel by its overlap, in units of 1 / `to`. Antialiased `nearest` takes the pixels whose centres
  /// are covered, all alike. Returns the sum of the weights.
  APERTURE_INLINE double write_box(int x, record& taps) const {
    const bool by_overlap = axis_.filter == interpolation::area;
    const bool single = !by_overlap && axis_.to > axis_.from;
    const index_t to = axis_.to;
    taps.first = axis_.pixel_at(2 * index_t{x}, by_overlap ? 0 : single ? axis_.from : to);
    taps.count = single ? 1 : axis_.pixel_at(2 * index_t{x} + 2, by_overlap ? 2 * to - 1 : to) - taps.first;
    const index_t start = index_t{x} * axis_.from;
    for (int k = 0; k < taps.count; ++k) {
      const index_t edge = (taps.first + k) * to;
      const index_t overlap = smaller(edge + to, start + axis_.from) - larger(edge, start);
      taps.weights()[k] = static_cast<T>(by_overlap ? static_cast<int>(overlap) : 1);
    }
    return by_overlap ? axis_.from : taps.count;
  }

  /// Taps beyond the edge go to the pixel at the edge or, with antialiasing, are dropped. Returns the sum of the rest.
  APERTURE_INLINE double write_filter(int x, record& taps) const {
    const filter_span span = span_of(x);
    taps = {span.first, span.count};
    const int begin = axis_.antialias ? 0 : static_cast<int>(span.low) - span.first;
    const int end = axis_.antialias ? span.count : static_cast<int>(span.high) - span.first;
    long_sum sum;
    T carried = 0;
    APERTURE_UNROLL_BY(1)
    for (int k = begin; k < end; ++k) {
      const T weight = weight_of(span, k);
      add_weight(sum, weight);
      carried += weight;
      taps.weights()[smaller(larger(k, 0), span.count - 1)] = carried;
      if (k >= 0 && k < span.count - 1) carried = 0;
    }
    return sum.total;
  }

  resize_axis axis_;
  double widening_;
  T step_;  // of the filter's argument, from one input pixel to the next
  int most_taps_;
};

}  // namespace aperture::detail
