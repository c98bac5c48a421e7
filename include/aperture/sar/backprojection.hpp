// Backprojection: range profiles to an image.
#pragma once

#include <memory>

#include "aperture/sar/detail/backprojection/projector.hpp"
#include "aperture/sar/formation_options.hpp"
#include "aperture/sar/grids.hpp"
#include "aperture/sar/pulses.hpp"

#if !APERTURE_SAR_IS_COMPILED
#include "aperture/sar/detail/ffbp/projector.hpp"
#endif

namespace aperture::sar {

namespace detail {
template <real T, executor Executor>
struct projector_factory;
}  // namespace detail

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
  APERTURE_HIDDEN backprojector(const Executor& where, const Grid& grid)
      : engine_(make_engine({}, detail::backend<memory_space>::portable(where), {where, grid})),
        size_(engine_->grid().size()) {}

  /// On the GPU it only enqueues, and the profiles' geometry is consumed before it returns. Profiles of plain samples
  /// get the B-spline's prefilter for cubic interpolation, in scratch memory. A bin that is not finite reaches the
  /// pixels that read it. The first call with receivers inspects a grid's arrays again, and waits.
  /// So does the first factorised one, and any that verifies its error.
  ///
  /// Throws `argument_error` if the shapes disagree, the image overlaps the profiles, a bin spacing is 0, an option is
  /// out of range, or the profiles were compensated for another interpolator.
  template <image_of<complex<T>, memory_space> Image>
  backprojection_report project(const range_profiles<T, memory_space>& profiles, Image&& image,
                                const backprojection_options& options = {}) {
    return engine_->project(profiles, as_view(image), options, {});
  }

  [[nodiscard]] extent size() const { return size_; }

  /// The memory that the plan holds, with the most scratch that a call has needed so far.
  [[nodiscard]] index_t bytes() const { return engine_ ? engine_->bytes() : 0; }

 private:
  friend detail::projector_factory<T, Executor>;
  using engine = std::unique_ptr<detail::projector<T, memory_space>>;

  static engine make_engine(detail::in_this_library, const Executor& where, detail::owned_grid<memory_space> grid);

  engine engine_;
  extent size_;
};

// It is defined outside its class so that `extern template` keeps the kernels out of a user's file.
template <real T, executor Executor>
auto backprojector<T, Executor>::make_engine(detail::in_this_library /*binding*/, const Executor& where,
                                             detail::owned_grid<memory_space> grid) -> engine {
  if constexpr (std::same_as<typename Executor::tuning_type, tuning<>>) {
    return detail::make_projector<T>(where, std::move(grid));
  } else {
    return engine(new detail::projector_on<T, Executor>(where, std::move(grid)));
  }
}

namespace detail {

/// For the engines that are built on a projector.
template <real T, executor Executor>
struct projector_factory {
  APERTURE_HIDDEN static auto make(const Executor& where, owned_grid<memory_space_of<Executor>> grid) {
    return backprojector<T, Executor>::make_engine({}, where, std::move(grid));
  }
};

}  // namespace detail

/// A `backprojector` in precision `T`.
template <real T, executor Executor, class Grid>
APERTURE_HIDDEN backprojector<T, Executor> make_backprojector(const Executor& where, const Grid& grid) {
  return {where, grid};
}

}  // namespace aperture::sar
