// A window for kernels, where each pulse or pixel has its own length.
#pragma once

#include <algorithm>

#include "aperture/fourier/window.hpp"

namespace aperture::detail {

/// The weights of `window_weights`, as the sum over m of cosines[m] cos(m angle).
template <real T>
class window_series {
 public:
  static constexpr int most_terms = 16;

  /// No window.
  window_series() = default;

  /// Throws `argument_error` as `window_weights` does, and for an `nbar` over `most_terms`.
  explicit window_series(const window& kind) : shortening_(period_shortening(kind.shape)) {
    const std::vector<double> all = cosines_of(kind);
    require(all.size() <= most_terms, "window: nbar is ", kind.nbar, ", but can be at most ", int{most_terms},
            " where each pulse or pixel has a window of its own");
    terms_ = static_cast<int>(all.size());
    std::ranges::transform(all, cosines_, [](double one) { return static_cast<T>(one); });
  }

  [[nodiscard]] int terms() const { return terms_; }

  /// The angle from one of `count` points to the next. It is 0 at their middle.
  [[nodiscard]] APERTURE_INLINE double step(index_t count) const {
    return 2 * pi / static_cast<double>(larger(count - shortening_, index_t{1}));
  }

  /// Replaces each angle by its weight, by Clenshaw's recurrence. One loop over the terms serves them all.
  template <class V, int Count>
  APERTURE_INLINE void weigh(V (&values)[Count]) const {
    V next[Count];
    V after[Count];
    APERTURE_UNROLL
    for (int i = 0; i < Count; ++i) {
      values[i] = phasor(values[i]).re;
      next[i] = after[i] = V(0);
    }
    APERTURE_UNROLL_BY(1)
    for (int m = terms_ - 1; m > 0; --m) {
      APERTURE_UNROLL
      for (int i = 0; i < Count; ++i) {
        const V now = multiply_add(values[i] + values[i], next[i], V(cosines_[m]) - after[i]);
        after[i] = next[i];
        next[i] = now;
      }
    }
    APERTURE_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = multiply_add(values[i], next[i], V(cosines_[0]) - after[i]);
  }

  [[nodiscard]] APERTURE_INLINE T weight(index_t point, index_t count) const {
    T value[] = {static_cast<T>((static_cast<double>(point) - middle_of(count)) * step(count))};
    weigh(value);
    return value[0];
  }

  /// The sum of the weights of points [first, end) of `count`. Each cosine's is a Dirichlet kernel.
  [[nodiscard]] APERTURE_INLINE double sum(index_t first, index_t end, index_t count) const {
    const auto points = static_cast<double>(end - first);
    const double start = static_cast<double>(first) - middle_of(count);
    double total = cosines_[0] * points;
    for (int m = 1; m < terms_; ++m) {
      const double angle = m * step(count);
      const bool whole_turns = m % larger(count - shortening_, index_t{1}) == 0;
      total += cosines_[m] *
               (whole_turns ? points * ::cos(angle * start)
                            : ::sin(points * angle / 2) / ::sin(angle / 2) * ::cos(angle * (start + (points - 1) / 2)));
    }
    return total;
  }

  /// The sum of them all. Over a whole period each cosine adds up to 0.
  [[nodiscard]] APERTURE_INLINE double total(index_t count) const {
    return shortening_ == 0 && count >= terms_ ? cosines_[0] * static_cast<double>(count) : sum(0, count, count);
  }

 private:
  static APERTURE_INLINE double middle_of(index_t count) { return 0.5 * static_cast<double>(count - 1); }

  int shortening_ = 0;
  int terms_ = 1;
  T cosines_[most_terms] = {1};
};

}  // namespace aperture::detail
