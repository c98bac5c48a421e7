// The whole chain as one object: pulses in, block by block, and an image out.
#pragma once

#include <memory>
#include <utility>

#include "aperture/sar/detail/former/launch.hpp"

namespace aperture::sar {

/// Range compression and backprojection of a collection of any length, in bounded memory. On the GPU, one block of
/// samples is transferred while the one before it is projected. Move-only; it serves one thread at a time.
///
///     image(p) = sum over n, k of  w[n] v[k] s[n][k] exp(-sign j 4 pi f[k] d / c) / (sum w  sum v)
///     d        = |position - p| - reference_range
///
/// With receivers, the distance is half the sum of the two legs. With bands, each pulse has its own v. On a `stripmap`,
/// each pixel has its own w, which spans its dwell. The result does not depend on how the pulses are shared among the
/// calls to `add`.
///
/// If the work itself fails, as for want of memory, the sums are incomplete, and every later call throws `error`. If
/// `on_progress` throws, `finish` still gives the image of the pulses that it reports.
template <real T, executor Executor>
class image_former {
 public:
  using memory_space = memory_space_of<Executor>;

  /// `grid` is a `plane`, `terrain`, `points` or `stripmap`; the last needs `options.pulses`. Throws `argument_error`
  /// for a bad grid or an option that is out of range, and `memory_error` if the image and a block do not fit.
  template <class Grid>
  APERTURE_HIDDEN image_former(const Executor& where, const Grid& grid, const compression_options& options,
                               streaming_options streaming = {})
      : engine_(make_engine({}, detail::backend<memory_space>::portable(where), {where, grid}, options,
                            std::move(streaming))),
        size_(engine_->size()) {}

  /// Takes the next pulses, whose samples are in host memory or the executor's. Host data is consumed before it
  /// returns, so it may wait for earlier blocks. Returns false once cancelled, and then takes no more.
  ///
  /// Throws `argument_error`, and takes none of the block, if the shapes disagree, a frequency step is 0, or there
  /// are more pulses than `compression_options::pulses`.
  template <detail::reachable_from<Executor> Space>
  APERTURE_HIDDEN bool add(const pulse_block<T, Space>& block) {
    return engine_->add(block);
  }

  /// Writes the image, to host memory or the executor's, and waits. With no usable pulse it is zero. The former is
  /// then ready for another collection. Throws `argument_error` if the image is not of the grid's size.
  template <image_like Image>
  formation_report finish(Image&& image) {
    detail::require_shape("image former: the image", as_view(image), size());
    return engine_->finish([&](const Executor& where, const sums& formed) { aperture::copy(where, formed, image); });
  }

  [[nodiscard]] extent size() const { return size_; }

  /// The executor's memory that the former holds, with the most scratch that a block has needed so far.
  [[nodiscard]] index_t bytes() const { return engine_ ? engine_->bytes() : 0; }

 private:
  using engine = std::unique_ptr<detail::formation<T, Executor>>;
  using sums = image_view<const complex<T>, memory_space>;

  static engine make_engine(detail::in_this_library, const Executor& where, detail::owned_grid<memory_space> grid,
                            const compression_options& options, streaming_options streaming);

  engine engine_;
  extent size_;
};

// It is defined outside its class so that `extern template` keeps the kernels out of a user's file.
template <real T, executor Executor>
auto image_former<T, Executor>::make_engine(detail::in_this_library /*binding*/, const Executor& where,
                                            detail::owned_grid<memory_space> grid, const compression_options& options,
                                            streaming_options streaming) -> engine {
  return engine(new detail::formation_engine<T, Executor>(where, std::move(grid), options, std::move(streaming)));
}

/// An `image_former` in precision `T`.
template <real T, executor Executor, class Grid>
APERTURE_HIDDEN image_former<T, Executor> make_image_former(const Executor& where, const Grid& grid,
                                                            const compression_options& options,
                                                            streaming_options streaming = {}) {
  return {where, grid, options, std::move(streaming)};
}

}  // namespace aperture::sar
