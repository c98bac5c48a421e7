// The whole chain as one object: pulses in, block by block, and an image out.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "aperture/core/detail/inbox.hpp"
#include "aperture/sar/backprojection.hpp"
#include "aperture/sar/detail/block_size.hpp"
#include "aperture/sar/detail/compression_engine.hpp"
#include "aperture/sar/detail/normalisation.hpp"
#include "aperture/sar/detail/waiting_pulses.hpp"

namespace aperture::sar {

struct progress {
  /// Pulses whose work has finished.
  index_t pulses_done = 0;
  /// `compression_options::pulses`: 0 if the total is not known.
  index_t pulses_expected = 0;
};

struct streaming_options {
  /// Called on the caller's thread, from `add` and `finish`, as each block ends. Returning false cancels.
  std::function<bool(const progress&)> on_progress{};
  /// The pulses that are worked on together, which sets the memory used. 0 chooses by the sizes.
  index_t block_pulses = 0;
  /// As in `backprojection_options`.
  index_t split_bytes = backprojection_options{}.split_bytes;
  projection_method method = projection_method::direct;
  factorization_options factorization{};
};

struct formation_report {
  /// The pulses that were worked on, and how many of those held a NaN or an infinity and added nothing.
  index_t pulses = 0;
  index_t pulses_left_out = 0;
  /// Whether `on_progress` returned false. The image is then that of the first `pulses` pulses.
  bool cancelled = false;
  /// As in `backprojection_report`, over all the blocks.
  index_t pulses_factorized = 0;
  fallback_reason fallback = fallback_reason::none;
};

namespace detail {

template <real T, class Space>
index_t choose_block_pulses(const compression_options& options, const streaming_options& streaming, index_t pixels) {
  require(options.pulses >= 0, "pulses is ", options.pulses, ", but must not be negative");
  require(streaming.block_pulses >= 0, "block_pulses is ", streaming.block_pulses, ", but must not be negative");
  require(streaming.split_bytes >= 0, "split_bytes is ", streaming.split_bytes, ", but must not be negative");
  require_valid(streaming.method, streaming.factorization);
  const index_t usual =
      usual_block_pulses(options, pixels, sizeof(complex<T>), std::same_as<Space, device_memory>, streaming.method);
  if (streaming.block_pulses == 0) return usual;
  return options.pulses > 0 ? std::min(streaming.block_pulses, options.pulses) : streaming.block_pulses;
}

}  // namespace detail

/// Range compression and backprojection of a collection of any length, in bounded memory. On the GPU, one block of
/// samples is transferred while the one before it is projected. Move-only; it serves one thread at a time.
///
///     image(p) = sum over n, k of  w[n] v[k] s[n][k] exp(-sign j 4 pi f[k] d / c) / (sum w  sum v)
///     d        = |position - p| - reference_range
///
/// With receivers, the distance is half the sum of the two legs. With bands, each pulse has its own v. On a `stripmap`,
/// each pixel has its own w, which spans its dwell. The result does not depend on how the pulses are shared among the
/// calls to `add`.
template <real T, executor Executor>
class image_former {
 public:
  using memory_space = memory_space_of<Executor>;

  /// `grid` is a `plane`, `terrain`, `points` or `stripmap`; the last needs `options.pulses`. Throws `argument_error`
  /// for a bad grid or an option that is out of range, and `memory_error` if the image and a block do not fit.
  template <class Grid>
  image_former(const Executor& where, const Grid& grid, const compression_options& options,
               streaming_options streaming = {})
      : image_former(where, options, std::move(streaming), backprojector<T, Executor>(where, grid)) {}

  /// Takes the next pulses, whose samples are in host memory or the executor's. Host data is consumed before it
  /// returns, so it may wait for earlier blocks. Returns false once cancelled, and then takes no more.
  ///
  /// Throws `argument_error`, and takes none of the block, if the shapes disagree, a frequency step is 0, or there
  /// are more pulses than `compression_options::pulses`.
  template <detail::reachable_from<Executor> Space>
  bool add(const pulse_block<T, Space>& block) {
    const index_t count = std::ssize(block.pulses);
    const index_t taken = report_.pulses + waiting_.count();
    const index_t expected = compressor_.options().pulses;
    detail::require_valid(block, block_.width, taken);
    if (!block.bands.empty()) [[maybe_unused]]
      const detail::window_series<T> checked(compressor_.options().range_window);
    detail::require(expected == 0 || count <= expected - taken, "image former: ", taken + count,
                    " pulses are more than the ", expected, " that it was made for");

    for (index_t first = 0; first < count && !report_.cancelled;) {
      const index_t rows = std::min(count - first, block_.height - waiting_.count());
      slots_[0].samples.put(block.samples.rows(first, rows), waiting_.count());
      waiting_.append(block.part(first, rows));
      first += rows;
      if (waiting_.count() == block_.height) project_waiting();
    }
    return !report_.cancelled;
  }

  /// Writes the image, to host memory or the executor's, and waits. With no usable pulse it is zero. The former is
  /// then ready for another collection. Throws `argument_error` if the image is not of the grid's size.
  template <image_like Image>
  formation_report finish(Image&& image) {
    detail::require_shape("image former: the image", as_view(image), size());
    complete_sums();
    aperture::copy(where_, sums_, image);
    where_.wait();
    return std::exchange(report_, {});
  }

  [[nodiscard]] extent size() const { return projector_.size(); }

  /// The executor's memory that the former holds, with the most scratch that a block has needed so far.
  [[nodiscard]] index_t bytes() const {
    return projector_.bytes() + sums_.bytes() + compressor_.bytes() + 2 * slots_[0].samples.bytes() + left_out_.bytes();
  }

 private:
  struct slot {
    detail::inbox<complex<T>, memory_space> samples;
    index_t pulses_when_done = 0;  // 0 while no work is reading it
  };

  // These three are defined outside the class so that `extern template` keeps the kernels out of a user's file.
  image_former(const Executor& where, const compression_options& options, streaming_options streaming,
               backprojector<T, Executor> projector);
  void project_waiting();
  void complete_sums();

  [[nodiscard]] bool has_dwells() const { return projector_.engine_.grid().dwells != nullptr; }

  void normalise(const detail::pulse_tally& tally) {
    using backend = detail::backend<memory_space>;
    if (!has_dwells()) {
      const T factor = tally.weight == 0 ? 0 : static_cast<T>(1 / tally.weight);
      return backend::for_each(where_, size(), detail::scale_pixel<T, memory_space>{sums_.view(), factor});
    }
    const auto marks = copy_to_host(where_, left_out_);
    const auto runs =
        detail::make_table(where_, detail::runs_kept({marks.data(), static_cast<std::size_t>(report_.pulses)}));
    const detail::scale_by_dwell<T, memory_space> scale{sums_.view(), projector_.engine_.grid(), dwell_window_,
                                                        runs.data(), static_cast<int>(runs.width())};
    backend::for_each(where_, size(), scale, 100);
    where_.wait();
  }

  void retire(slot& busy) {
    const index_t done = std::exchange(busy.pulses_when_done, 0);
    if (done == 0) return;
    busy.samples.wait();
    if (streaming_.on_progress && !report_.cancelled)
      report_.cancelled = !streaming_.on_progress({done, compressor_.options().pulses});
  }

  Executor where_;
  backprojector<T, Executor> projector_;
  window_weights pulse_window_;  // none for a stripmap
  extent block_;
  streaming_options streaming_;
  image<complex<T>, memory_space> sums_;
  detail::compression_engine<T, Executor> compressor_;
  std::array<slot, 2> slots_;       // the one being filled, and the one being worked on
  detail::waiting_pulses waiting_;  // the pulses in the first
  formation_report report_;
  detail::window_series<double> dwell_window_;
  image<std::uint8_t, memory_space> left_out_;  // a mark for each pulse of a stripmap
};

template <real T, executor Executor>
image_former<T, Executor>::image_former(const Executor& where, const compression_options& options,
                                        streaming_options streaming, backprojector<T, Executor> projector)
    : where_(where),
      projector_(std::move(projector)),
      pulse_window_(options.pulse_window, has_dwells() ? 0 : std::max<index_t>(options.pulses, 0)),
      block_{options.samples_per_pulse,
             detail::choose_block_pulses<T, memory_space>(options, streaming, projector_.size().area())},
      streaming_(std::move(streaming)),
      sums_(where, projector_.size()),
      compressor_(where, options, block_.height),
      slots_{slot{{where, block_}}, slot{{where, block_}}} {
  if (!has_dwells()) return;
  detail::require(options.pulses > 0 && options.pulses <= INT32_MAX, "pulses is ", options.pulses,
                  ", but a stripmap needs the count of the whole collection");
  dwell_window_ = detail::window_series<double>(options.pulse_window);
  left_out_ = {where, {options.pulses, 1}};
}

/// Enqueues the slot that was being filled, then waits for the other, which is filled next.
template <real T, executor Executor>
void image_former<T, Executor>::project_waiting() {
  const index_t count = waiting_.count();
  const compression_options& options = compressor_.options();
  const auto marks = has_dwells() ? std::span(left_out_.data() + report_.pulses, static_cast<std::size_t>(count))
                                  : std::span<std::uint8_t>{};
  const auto profiles =
      compressor_.compress(waiting_.with(slots_[0].samples.open()), pulse_window_, report_.pulses, false, marks);
  const backprojection_report done = projector_.project(profiles, sums_,
                                                        {.interpolation = options.interpolation,
                                                         .accumulate = report_.pulses > 0,
                                                         .first_pulse = has_dwells() ? report_.pulses : 0,
                                                         .dwell_window = options.pulse_window,
                                                         .split_bytes = streaming_.split_bytes,
                                                         .method = streaming_.method,
                                                         .factorization = streaming_.factorization});
  report_.pulses_factorized += done.pulses_factorized;
  if (report_.fallback == fallback_reason::none) report_.fallback = done.fallback;
  slots_[0].samples.close();
  report_.pulses += count;
  slots_[0].pulses_when_done = report_.pulses;
  waiting_ = {};

  std::swap(slots_[0], slots_[1]);
  retire(slots_[0]);
  if constexpr (std::same_as<memory_space, host_memory>) retire(slots_[1]);  // The CPU has done it already.
}

/// Projects the last pulses, and divides the sums by their weights.
template <real T, executor Executor>
void image_former<T, Executor>::complete_sums() {
  if (waiting_.count() > 0) project_waiting();
  retire(slots_[1]);

  const detail::pulse_tally tally = compressor_.tally();
  if (report_.pulses == 0) aperture::fill(where_, sums_, complex<T>{});
  normalise(tally);
  compressor_.clear_tally();
  report_.pulses_left_out = tally.left_out;
}

/// An `image_former` in precision `T`.
template <real T, executor Executor, class Grid>
image_former<T, Executor> make_image_former(const Executor& where, const Grid& grid, const compression_options& options,
                                            streaming_options streaming = {}) {
  return {where, grid, options, std::move(streaming)};
}

}  // namespace aperture::sar
