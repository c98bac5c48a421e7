// Range compression: pulses to range profiles.
#pragma once

#include "aperture/sar/detail/range_compression/launch.hpp"

namespace aperture::sar {

APERTURE_BEGIN_PLAN

/// A plan that windows, pads, compensates and transforms pulses. Move-only; it serves one thread at a time.
/// With K samples s[k] to a pulse, N bins, and fc the frequency of sample floor(K / 2):
///
///     profile(d) = w / (sum w  sum v)  sum over k of  v[k] s[k] exp(-sign j 4 pi (f[k] - fc) d / c)
///     d          = (bin - floor(N / 2)) c / (2 N |frequency_step|)
///
/// w and v are the pulse and range windows, so backprojection gives a point target its own amplitude. Where the
/// reference range is 0 or the samples are real, bin 0 is at d = 0 instead.
template <real T, executor Executor>
class range_compressor {
 public:
  using memory_space = memory_space_of<Executor>;

  /// Throws `argument_error` for an option that is out of range, and `memory_error` if the profiles do not fit.
  APERTURE_HIDDEN range_compressor(const Executor& where, const compression_options& options)
      : engine_(detail::backend<memory_space>::portable(where), options, options.pulses, options.pulses) {
    [[maybe_unused]] const window_weights checked(options.pulse_window, options.pulses);
  }

  /// Takes `collection` as a whole: the pulse window spans it. The result points into the plan, and lasts until the
  /// next call. A pulse with a sample or a number that is not finite gets a profile of zeros, and is left out of
  /// sum w. On the GPU it only enqueues.
  ///
  /// Throws `argument_error` if the shapes disagree, there are too many pulses, or a frequency step is 0.
  APERTURE_HIDDEN range_profiles<T, memory_space> compress(const pulse_block<T, memory_space>& collection) {
    const compression_options& options = engine_.options();
    const index_t count = std::ssize(collection.pulses);
    detail::require_valid(collection, options.samples_per_pulse, 0);
    detail::require(count <= options.pulses, "range compression: there are ", count, " pulses, but the plan is for ",
                    options.pulses);
    engine_.clear_tally();
    return engine_.compress(collection, window_weights(options.pulse_window, count), 0, true);
  }

  /// How many pulses the last call left out. Waits for the executor.
  [[nodiscard]] index_t pulses_left_out() const { return engine_.tally().left_out; }

  /// The memory that the plan holds.
  [[nodiscard]] index_t bytes() const { return engine_.bytes(); }

 private:
  detail::compression_engine<T, Executor> engine_;
};

APERTURE_END_PLAN

/// A `range_compressor` in precision `T`.
template <real T, executor Executor>
APERTURE_HIDDEN range_compressor<T, Executor> make_range_compressor(const Executor& where,
                                                                    const compression_options& options) {
  return {where, options};
}

}  // namespace aperture::sar
