// Backprojection: range profiles to an image.
#pragma once

#include <optional>

#include "aperture/core/cpu.hpp"
#include "aperture/sar/detail/factorized/engine.hpp"
#include "aperture/sar/detail/projection_engine.hpp"
#include "aperture/sar/detail/usable_geometry.hpp"
#include "aperture/sar/grids.hpp"
#include "aperture/sar/method.hpp"
#include "aperture/sar/pulses.hpp"
#include "aperture/sar/tuning.hpp"

namespace aperture::sar {

struct backprojection_options {
  aperture::interpolation interpolation = interpolation::cubic;
  /// Add to what the image holds, instead of replacing it.
  bool accumulate = false;
  /// For a `stripmap`: the first profile's number in the collection, and the window across each pixel's dwell.
  index_t first_pulse = 0;
  window dwell_window{window_shape::none};
  /// The most scratch memory in which a small image's pulses may be shared out, to fill the processor.
  index_t split_bytes = index_t{128} << 20;
  projection_method method = projection_method::direct;
  factorization_options factorization{};
};

struct backprojection_report {
  /// Pulses whose geometry held a NaN or an infinity.
  index_t pulses_left_out = 0;
  /// The model that was chosen, and an estimate of the share of the work that it left to `range_model::direct`.
  range_model model = range_model::direct;
  double direct_share = 0;
  /// With `projection_method::factorized`: the pulses that went that way, and why any others did not.
  index_t pulses_factorized = 0;
  fallback_reason fallback = fallback_reason::none;
  /// The most times that they were merged.
  int levels = 0;
};

namespace detail {

inline void require_valid(projection_method method, const factorization_options& options) {
  require(method == projection_method::direct || method == projection_method::factorized, "method is ",
          static_cast<int>(method), ", but must be direct or factorized");
  require(options.accuracy_db >= -200 && options.accuracy_db <= -10, "accuracy_db is ", options.accuracy_db,
          ", but must be from -200 to -10");
  require(options.scratch_bytes >= 0, "scratch_bytes is ", options.scratch_bytes, ", but must not be negative");
}

template <real T, executor Executor>
class autofocus_engine;

}  // namespace detail

template <real T, executor Executor>
class image_former;

/// A plan that projects profiles onto one grid. Move-only; it serves one thread at a time.
///
///     image(p) = sum over pulses of  interpolate(profile, d) exp(-sign j 4 pi carrier d / c)
///     d        = |position - p| - reference_range
///
/// With receivers, the distance is half the sum of the two legs. On a `stripmap`, each term is weighted by the pixel's
/// own window.
/// A pulse adds nothing to a pixel whose d is outside its profile. For any geometry the error against that sum is
/// under -75 dB in `float`. In `double` it is under -150 dB, plus the rounding of the ranges themselves.
template <real T, executor Executor>
class backprojector {
 public:
  using memory_space = memory_space_of<Executor>;

  /// `grid` is a `plane`, `terrain`, `points` or `stripmap`. Arrays are copied and inspected, which waits for the
  /// executor. Throws `argument_error` for a grid that is not finite or whose arrays differ in size.
  template <class Grid>
  backprojector(const Executor& where, const Grid& grid) : engine_(where, grid) {}

  /// On the GPU it only enqueues, and the profiles' geometry is consumed before it returns. Profiles of plain samples
  /// get the B-spline's prefilter for cubic interpolation, in scratch memory. A bin that is not finite reaches the
  /// pixels that read it. The first call with receivers inspects a grid's arrays again, and waits.
  /// So does the first factorised one.
  ///
  /// Throws `argument_error` if the shapes disagree, the image overlaps the profiles, a bin spacing is 0, an option is
  /// out of range, or the profiles were compensated for another interpolator.
  template <image_of<complex<T>, memory_space> Image>
  backprojection_report project(const range_profiles<T, memory_space>& profiles, Image&& image,
                                const backprojection_options& options = {}) {
    return project_onto(profiles, as_view(image), options);
  }

  [[nodiscard]] extent size() const { return engine_.size(); }

  /// The memory that the plan holds, with the most scratch that a call has needed so far.
  [[nodiscard]] index_t bytes() const { return engine_.bytes(); }

 private:
  template <real, executor>
  friend class image_former;
  friend class detail::autofocus_engine<T, Executor>;
  using request = typename detail::projection_engine<T, Executor>::request;

  backprojection_report project_onto(const range_profiles<T, memory_space>& profiles,
                                     const image_view<complex<T>, memory_space>& target,
                                     const backprojection_options& options);

  /// Returns whether it has done the work. Other tunings would only add to the time to compile.
  bool factorize(const request& work, const range_profiles<T, memory_space>& profiles,
                 const factorization_options& options, backprojection_report& report) {
    report.fallback = fallback_reason::tuning;
    if constexpr (std::same_as<typename Executor::tuning_type, tuning<>>) {
      const bool has_dwells = engine_.grid().dwells != nullptr;
      report.fallback = has_dwells ? fallback_reason::stripmap : fallback_reason::bistatic;
      if (has_dwells || !profiles.receivers.empty()) return false;
      if (!cells_) cells_.emplace(engine_.where(), engine_.grid(), engine_.smallest_part());
      const int sinc_power = profiles.compensated_for ? work.degree + 1 : 0;
      const detail::factorized_outcome done = detail::factorized_engine<T, Executor>(engine_, *cells_)
                                                  .project(work, profiles.upsample, sinc_power, options);
      report.model = done.model;
      report.pulses_factorized = done.pulses_factorized;
      report.fallback = done.fallback;
      report.levels = done.levels;
      return true;
    }
    return false;
  }

  void check(const range_profiles<T, memory_space>& profiles, const image_view<complex<T>, memory_space>& image,
             const backprojection_options& options) const {
    using detail::require;
    detail::require_valid(profiles.sign);
    detail::require_valid(options.method, options.factorization);
    require(options.split_bytes >= 0, "backprojection: split_bytes is ", options.split_bytes,
            ", but must not be negative");
    require(profiles.upsample >= 1, "backprojection: the profiles' upsample is ", profiles.upsample,
            ", but must be at least 1");
    detail::require_shape("backprojection: the image", image, size());
    detail::require_shape("backprojection: the array of bins (bins x pulses)", profiles.bins,
                          {profiles.bins.width(), std::ssize(profiles.geometry)});
    detail::require_one_each("receivers", profiles.receivers, profiles.geometry.size());
    require(options.first_pulse >= 0 && options.first_pulse <= INT32_MAX, "backprojection: first_pulse is ",
            options.first_pulse, ", but must be from 0 to ", INT32_MAX);
    require(profiles.bins.width() <= detail::most_bins, "backprojection: a profile has ", profiles.bins.width(),
            " bins, but at most ", detail::most_bins, " are possible");
    require(!detail::may_overlap(profiles.bins, image), "backprojection: the image overlaps the profiles");
    require(profiles.compensated_for.value_or(options.interpolation) == options.interpolation,
            "backprojection: interpolation is ", options.interpolation == interpolation::cubic ? "cubic" : "linear",
            ", but the profiles were compensated for the other interpolator");
  }

  detail::projection_engine<T, Executor> engine_;
  std::optional<detail::cell_boxes> cells_;  // measured by the first factorised call
};

// It is defined outside its class so that `extern template` keeps the kernels out of a user's file.
template <real T, executor Executor>
backprojection_report backprojector<T, Executor>::project_onto(const range_profiles<T, memory_space>& profiles,
                                                               const image_view<complex<T>, memory_space>& target,
                                                               const backprojection_options& options) {
  const int degree = detail::degree_of(options.interpolation);
  check(profiles, target, options);

  const auto window =
      engine_.grid().dwells == nullptr ? detail::window_series<T>{} : detail::window_series<T>(options.dwell_window);

  const detail::usable_geometry geometry(profiles.geometry, profiles.receivers, profiles.sign);
  backprojection_report report{.pulses_left_out = geometry.left_out};
  if (target.empty() || profiles.bins.empty()) {
    if (!options.accumulate) aperture::fill(engine_.where(), target, complex<T>{});
    return report;
  }
  const request work{.bins = profiles.bins,
                     .geometry = {geometry.pulses, geometry.receivers, options.first_pulse},
                     .degree = degree,
                     .periodic = profiles.periodic,
                     .prefilter = degree == 3 && !profiles.compensated_for,
                     .image = target,
                     .accumulate = options.accumulate,
                     .dwell_window = window,
                     .split_bytes = options.split_bytes};
  if (options.method == projection_method::factorized && factorize(work, profiles, options.factorization, report))
    return report;
  const detail::projection_plan plan = engine_.project(work);
  report.model = plan.shape.model;
  report.direct_share = plan.expected.direct_share;
  return report;
}

/// A `backprojector` in precision `T`.
template <real T, executor Executor, class Grid>
backprojector<T, Executor> make_backprojector(const Executor& where, const Grid& grid) {
  return {where, grid};
}

}  // namespace aperture::sar
