// Weights that make a window follow the aperture, where the pulses are unevenly spaced or out of order.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "aperture/fourier/window.hpp"
#include "aperture/sar/detail/weights/aperture_axis.hpp"

namespace aperture::sar {

enum class aperture_shape : unsigned char {
  /// A track whose pulses are in order, and whose speed is constant to 1%.
  even,
  /// Any other track with two ends.
  uneven,
  /// A track that goes all the way round, to within 10 degrees.
  closed,
  /// Positions that cover an area, as in a raster scan.
  two_dimensional,
};

struct aperture_weights {
  aperture_shape shape = aperture_shape::even;
  /// One for each `pulse::weight`. They hold the window, so use them with no `pulse_window`.
  std::vector<double> weights;
};

/// Gives the geometry of pulses [first, first + count) of a collection.
using geometry_reader = std::function<pulse_geometry(index_t first, index_t count)>;

namespace detail {

/// Whether successive points, and points a 64th of the track apart, are all about equally far from each other. Those
/// that are not finite are passed over.
class even_speed_test {
 public:
  explicit even_speed_test(index_t count)
      : recent_(static_cast<std::size_t>(count / 64 + 1), {not_a_number<double>()}) {}

  void add(const vec3& point) {
    const vec3 last = recent_[(next_ + recent_.size() - 1) % recent_.size()];
    steps_.include({length(point - last), 0, 0});
    strides_.include({length(point - std::exchange(recent_[next_], point)), 0, 0});
    next_ = (next_ + 1) % recent_.size();
  }

  [[nodiscard]] bool passed() const {
    return steps_.half_size().x <= 0.1 * steps_.middle().x && strides_.half_size().x <= 0.01 * strides_.middle().x;
  }

 private:
  std::vector<vec3> recent_;
  std::size_t next_ = 0;
  coordinate_limits steps_;
  coordinate_limits strides_;
};

/// Replaces each pulse's place along the aperture by the length of aperture that it stands for, times `taper(share)`,
/// where the share runs from 0 to 1. `order` lists the pulses by place.
template <class Taper>
void weigh_by_density(std::vector<double>& places, std::span<const std::uint32_t> order, const Taper& taper) {
  const double first = places[order.front()];
  const double span = places[order.back()] - first;
  const double mean_step = span / static_cast<double>(order.size() - 1);

  // Pulses that nearly coincide, as when the antenna hovers or returns, share one cell equally.
  std::vector<std::uint32_t> starts;
  for (std::uint32_t i = 0; i < order.size(); ++i) {
    if (starts.empty() || places[order[i]] - places[order[starts.back()]] > mean_step / 2) starts.push_back(i);
  }
  starts.push_back(static_cast<std::uint32_t>(order.size()));
  const auto center = [&](std::size_t cell) {
    return (places[order[starts[cell]]] + places[order[starts[cell + 1] - 1]]) / 2;
  };
  std::vector<float> steps(starts.size() - 2);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = static_cast<float>((center(i + 1) - center(i)) / mean_step);

  // A step far longer than its neighbours is a gap, which the pulses beside it cannot fill.
  const auto usual_step = [&](std::size_t i) -> double {
    constexpr std::size_t reach = 4;
    if (steps.empty()) return 1;
    i = std::min(i, steps.size() - 1);
    std::vector<double> around(&steps[i - std::min(i, reach)], steps.data() + std::min(i + reach + 1, steps.size()));
    std::sort(around.data(), around.data() + around.size());
    const double median = around[(around.size() - 1) / 2];
    return steps[i] > 3.5 * median ? median : steps[i];
  };
  double before = usual_step(0);
  for (std::size_t cell = 0; cell + 1 < starts.size(); ++cell) {
    const double after = usual_step(cell);
    const double each = (before + after) / 2 / (starts[cell + 1] - starts[cell]);
    for (std::uint32_t i = starts[cell]; i < starts[cell + 1]; ++i)
      places[order[i]] = each * taper((places[order[i]] - first) / span);
    before = after;
  }
}

/// Angles start afresh after their widest gap. Returns that gap.
APERTURE_IF_CALLED
double open_at_widest_gap(std::vector<double>& angles, std::vector<std::uint32_t>& order) {
  const auto gap_before = [&](std::size_t i) {
    return i == 0 ? angles[order.front()] + 2 * pi - angles[order.back()] : angles[order[i]] - angles[order[i - 1]];
  };
  std::size_t widest = 0;
  for (std::size_t i = 1; i < order.size(); ++i) widest = gap_before(i) > gap_before(widest) ? i : widest;
  const double gap = gap_before(widest);
  for (std::size_t i = 0; i < widest; ++i) angles[order[i]] += 2 * pi;
  std::rotate(order.data(), order.data() + widest, order.data() + order.size());
  return gap;
}

}  // namespace detail

/// The weight of each of `pulses` pulses, for a scene around `center`. It holds about 24 bytes for each.
///
/// | shape             | weight                                                                               |
/// |-------------------|--------------------------------------------------------------------------------------|
/// | `even`            | the window by the pulse's number, exactly as `pulse_window` gives it                 |
/// | `uneven`          | the window by the place along the aperture, times the length that the pulse stands for |
/// | `closed`          | that length alone                                                                    |
/// | `two_dimensional` | 1                                                                                    |
///
/// With no `taper` the window is the default one. A `taper` that is given applies to the last two shapes too, by the
/// pulse's number. Throws `argument_error` for a bad window or count, or a centre that is not finite.
APERTURE_IF_CALLED
aperture_weights find_weights(index_t pulses, const geometry_reader& read, const vec3& center,
                              const std::optional<window>& taper = std::nullopt) {
  using enum aperture_shape;
  detail::require(pulses >= 0 && pulses <= INT32_MAX, "weights: there are ", pulses, " pulses, but must be from 0 to ",
                  INT32_MAX);
  detail::require(detail::is_finite(center), "weights: the centre ", center, " is not finite");
  const window shape = taper.value_or(window{});
  const window_weights by_number(shape, pulses);
  std::vector<detail::antenna_pair> sample;
  for (const index_t which : detail::spread_sample(pulses, 1024))
    sample.push_back(detail::antennas_of(read(which, 1), 0));
  const detail::aperture_axis axis({sample.data(), sample.size()}, center);

  std::vector<double> weights(static_cast<std::size_t>(pulses));  // At first they are places along the aperture.
  std::vector<std::uint32_t> order;
  order.reserve(weights.size());
  detail::even_speed_test speed(pulses);
  for (std::uint32_t n = 0; n < weights.size();) {
    const pulse_geometry block = read(n, std::min<index_t>(1024, pulses - n));
    detail::require(std::ssize(block.pulses) == std::min<index_t>(1024, pulses - n), "weights: the reader gave ",
                    block.pulses.size(), " pulses from ", n);
    for (std::size_t i = 0; i < block.pulses.size(); ++i, ++n) {
      const detail::antenna_pair antennas = detail::antennas_of(block, i);
      speed.add(antennas.midpoint());
      const double place = axis.place_of(antennas);
      if (detail::is_finite(place)) order.push_back(n), weights[n] = place;
    }
  }
  std::sort(order.data(), order.data() + order.size(), [&](std::uint32_t a, std::uint32_t b) {
    return weights[a] != weights[b] ? weights[a] < weights[b] : a < b;
  });
  const bool has_length = order.size() >= 3 && weights[order.back()] > weights[order.front()];
  const bool is_closed =
      has_length && axis.is_arc() &&
      detail::open_at_widest_gap(weights, order) <
          std::max(detail::pi / 18, std::min(3 * detail::pi / static_cast<double>(order.size()), 1.));
  const bool in_order =
      std::is_sorted(order.begin(), order.end()) || std::is_sorted(order.begin(), order.end(), std::greater{});
  const aperture_shape found = axis.is_area()                                ? two_dimensional
                               : is_closed                                   ? closed
                               : !has_length || (in_order && speed.passed()) ? even
                                                                             : uneven;

  if (found == uneven) {
    const std::vector<double> cosines = detail::cosines_of(shape);
    const auto count = static_cast<double>(order.size());
    const double whole_angle = 2 * detail::pi * (count - 1) / (count - detail::period_shortening(shape.shape));
    detail::weigh_by_density(weights, order, [&](double share) {
      double sum = 0;
      for (double m = 0; const double cosine : cosines) sum += cosine * std::cos(m++ * whole_angle * (share - 0.5));
      return sum;
    });
    return {found, std::move(weights)};
  }
  if (found == closed && !speed.passed()) {
    detail::weigh_by_density(weights, order, [](double /*share*/) { return 1.; });
  } else {
    std::fill(weights.begin(), weights.end(), 1);
  }
  for (index_t n = 0; n < pulses && (found == even || taper); ++n) weights[static_cast<std::size_t>(n)] *= by_number(n);
  return {found, std::move(weights)};
}

/// The same for pulses that are in memory. `receivers` is as in `pulse_block`.
APERTURE_IF_CALLED
aperture_weights find_weights(std::span<const pulse> pulses, const vec3& center,
                              const std::optional<window>& taper = std::nullopt, std::span<const vec3> receivers = {}) {
  detail::require_one_each("receivers", receivers, pulses.size());
  const auto read = [&](index_t first, index_t count) {
    return detail::geometry_of(pulses, receivers, {}, first, count);
  };
  return find_weights(std::ssize(pulses), read, center, taper);
}

}  // namespace aperture::sar
