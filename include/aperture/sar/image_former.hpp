// The whole chain as one object: pulses in, block by block, and an image out.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "aperture/core/detail/inbox.hpp"
#include "aperture/sar/backprojection.hpp"
#include "aperture/sar/detail/compression_engine.hpp"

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
};

struct formation_report {
  /// The pulses that were worked on, and how many of those held a NaN or an infinity and added nothing.
  index_t pulses = 0;
  index_t pulses_left_out = 0;
  /// Whether `on_progress` returned false. The image is then that of the first `pulses` pulses.
  bool cancelled = false;
};

namespace detail {

/// A block is long enough to repay each tile's set-up, and short enough for progress to be seen and memory bounded.
template <real T, class Space>
index_t choose_block_pulses(const compression_options& options, const streaming_options& streaming, index_t pixels) {
  require(options.pulses >= 0, "pulses is ", options.pulses, ", but must not be negative");
  require(streaming.block_pulses >= 0, "block_pulses is ", streaming.block_pulses, ", but must not be negative");
  constexpr bool on_gpu = std::same_as<Space, device_memory>;
  constexpr index_t backprojections = index_t{1} << (on_gpu ? 32 : 28);
  constexpr index_t profile_bytes = index_t{on_gpu ? 256 : 64} << 20;
  const index_t by_work = std::clamp<index_t>(backprojections / larger<index_t>(pixels, 1), on_gpu ? 512 : 128, 4096);
  const index_t by_memory = divide_up(profile_bytes, profile_length(options) * index_t{sizeof(complex<T>)});
  const index_t most = streaming.block_pulses > 0 ? streaming.block_pulses : std::min(by_work, by_memory);
  return options.pulses > 0 ? std::min(most, options.pulses) : most;
}

template <real T, class Space>
struct scale_pixel {
  image_view<complex<T>, Space> image;
  T factor;

  APERTURE_INLINE void operator()(index_t x, index_t y) const { image(x, y) = image(x, y) * factor; }
};

}  // namespace detail

/// Range compression and backprojection of a collection of any length, in bounded memory. On the GPU, one block of
/// samples is transferred while the one before it is projected. Move-only; it serves one thread at a time.
///
///     image(p) = sum over n, k of  w[n] v[k] s[n][k] exp(-sign j 4 pi f[k] d / c) / (sum w  sum v)
///     d        = |position - p| - reference_range
///
/// The result does not depend on how the pulses are shared among the calls to `add`.
template <real T, executor Executor>
class image_former {
 public:
  using memory_space = memory_space_of<Executor>;

  /// `grid` is a `plane`, `terrain` or `points`. Throws `argument_error` for a bad grid or an option that is out of
  /// range, and `memory_error` if the image and a block do not fit.
  template <class Grid>
  image_former(const Executor& where, const Grid& grid, const compression_options& options,
               streaming_options streaming = {})
      : where_(where),
        pulse_window_(options.pulse_window, std::max<index_t>(options.pulses, 0)),
        projector_(where, grid),
        block_{options.samples_per_pulse,
               detail::choose_block_pulses<T, memory_space>(options, streaming, projector_.size().area())},
        on_progress_(std::move(streaming.on_progress)),
        sums_(where, projector_.size()),
        compressor_(where, options, block_.height),
        slots_{slot{{where, block_}}, slot{{where, block_}}} {}

  /// Takes the next pulses, whose samples are in host memory or the executor's. Host data is consumed before it
  /// returns, so it may wait for earlier blocks. Returns false once cancelled, and then takes no more.
  ///
  /// Throws `argument_error`, and takes none of the block, if the shapes disagree, a frequency step is 0, or there
  /// are more pulses than `compression_options::pulses`.
  template <detail::reachable_from<Executor> Space>
  bool add(const pulse_block<T, Space>& block) {
    const index_t count = std::ssize(block.pulses);
    const index_t taken = report_.pulses + std::ssize(waiting_);
    const index_t expected = compressor_.options().pulses;
    detail::require_valid(block, block_.width, taken);
    detail::require(expected == 0 || count <= expected - taken, "image former: ", taken + count,
                    " pulses are more than the ", expected, " that it was made for");

    for (index_t first = 0; first < count && !report_.cancelled;) {
      const index_t rows = std::min(count - first, block_.height - std::ssize(waiting_));
      slots_[0].samples.put(block.samples.rows(first, rows), std::ssize(waiting_));
      waiting_.insert(waiting_.end(), block.pulses.begin() + first, block.pulses.begin() + first + rows);
      first += rows;
      if (std::ssize(waiting_) == block_.height) project_waiting();
    }
    return !report_.cancelled;
  }

  /// Writes the image, to host memory or the executor's, and waits. With no usable pulse it is zero. The former is
  /// then ready for another collection. Throws `argument_error` if the image is not of the grid's size.
  template <image_like Image>
  formation_report finish(Image&& image) {
    detail::require_shape("image former: the image", as_view(image), size());
    if (!waiting_.empty()) project_waiting();
    retire(slots_[1]);

    const detail::pulse_tally tally = compressor_.tally();
    if (report_.pulses == 0) aperture::fill(where_, sums_, complex<T>{});
    const T factor = tally.weight == 0 ? 0 : static_cast<T>(1 / tally.weight);
    detail::backend<memory_space>::for_each(where_, size(), detail::scale_pixel<T, memory_space>{sums_.view(), factor});
    aperture::copy(where_, sums_, image);
    compressor_.clear_tally();
    where_.wait();
    report_.pulses_left_out = tally.left_out;
    return std::exchange(report_, {});
  }

  [[nodiscard]] extent size() const { return projector_.size(); }

  /// The executor's memory that the former holds, with the most scratch that a block has needed so far.
  [[nodiscard]] index_t bytes() const {
    return projector_.bytes() + sums_.bytes() + compressor_.bytes() + 2 * slots_[0].samples.bytes();
  }

 private:
  struct slot {
    detail::inbox<complex<T>, memory_space> samples;
    index_t pulses_when_done = 0;  // 0 while no work is reading it
  };

  /// Enqueues the slot that was being filled, then waits for the other, which is filled next.
  void project_waiting() {
    const index_t count = std::ssize(waiting_);
    const pulse_block<T, memory_space> block{slots_[0].samples.open().rows(0, count), waiting_};
    const auto profiles = compressor_.compress(block, pulse_window_, report_.pulses, false);
    projector_.project(profiles, sums_, {compressor_.options().interpolation, report_.pulses > 0});
    slots_[0].samples.close();
    report_.pulses += count;
    slots_[0].pulses_when_done = report_.pulses;
    waiting_.clear();

    std::swap(slots_[0], slots_[1]);
    retire(slots_[0]);
    if constexpr (std::same_as<memory_space, host_memory>) retire(slots_[1]);  // The CPU has done it already.
  }

  void retire(slot& busy) {
    const index_t done = std::exchange(busy.pulses_when_done, 0);
    if (done == 0) return;
    busy.samples.wait();
    if (on_progress_ && !report_.cancelled) report_.cancelled = !on_progress_({done, compressor_.options().pulses});
  }

  Executor where_;
  window_weights pulse_window_;
  backprojector<T, Executor> projector_;
  extent block_;
  std::function<bool(const progress&)> on_progress_;
  image<complex<T>, memory_space> sums_;
  detail::compression_engine<T, Executor> compressor_;
  std::array<slot, 2> slots_;   // the one being filled, and the one being worked on
  std::vector<pulse> waiting_;  // the pulses in the first
  formation_report report_;
};

/// An `image_former` in precision `T`.
template <real T, executor Executor, class Grid>
image_former<T, Executor> make_image_former(const Executor& where, const Grid& grid, const compression_options& options,
                                            streaming_options streaming = {}) {
  return {where, grid, options, std::move(streaming)};
}

}  // namespace aperture::sar
