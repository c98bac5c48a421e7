// What an `image_former` does: collect pulses into blocks, compress and project each block, and normalise the sums.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>
#include "aperture/sar/compression_options.hpp"
#include "aperture/sar/method.hpp"
#include "aperture/sar/pulses.hpp"

#include "aperture/core/detail/memory/inbox.hpp"
#include "aperture/sar/backprojection.hpp"
#include "aperture/sar/detail/normalisation.hpp"
#include "aperture/sar/detail/range_compression/launch.hpp"

namespace aperture::sar::detail {

/// A block of pulses is long enough to amortise each tile's set-up, and short enough to show progress and bound memory.
/// FFBP merges pulses only within a block, so it gets longer ones.
inline index_t usual_block_pulses(const compression_options& options, index_t pixels, index_t bin_bytes, bool on_gpu,
                                  projection_method method) {
  const bool merges = method == projection_method::factorized;
  const index_t backprojections = index_t{merges ? 64 : 1} << (on_gpu ? 32 : 28);
  const index_t profile_bytes = index_t{on_gpu ? 256 : 64} << (merges ? 22 : 20);
  const index_t by_work = std::clamp<index_t>(backprojections / larger<index_t>(pixels, 1), on_gpu ? 512 : 128, 4096);
  const index_t most = std::min(by_work, divide_up(profile_bytes, profile_length(options) * bin_bytes));
  return options.pulses > 0 ? std::min(most, options.pulses) : most;
}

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

/// The geometry of the pulses that wait for their block to fill.
struct waiting_pulses {
  std::vector<pulse> pulses;
  std::vector<vec3> receivers;
  std::vector<sample_band> bands;
  bool bistatic = false;
  bool banded = false;

  template <real T, class Space>
  void append(const pulse_block<T, Space>& block) {
    bistatic = bistatic || !block.receivers.empty();
    banded = banded || !block.bands.empty();
    for (std::size_t i = 0; i < block.pulses.size(); ++i) {
      pulses.push_back(block.pulses[i]);
      receivers.push_back(block.receivers.empty() ? block.pulses[i].position : block.receivers[i]);
      bands.push_back(block.bands.empty() ? sample_band{0, block.samples.width()} : block.bands[i]);
    }
  }

  [[nodiscard]] index_t count() const { return std::ssize(pulses); }

  template <real T, class Space>
  [[nodiscard]] pulse_block<T, Space> with(image_view<const complex<T>, Space> samples) const {
    return {samples.rows(0, count()),
            pulses,
            {receivers.data(), bistatic ? receivers.size() : 0},
            {bands.data(), banded ? bands.size() : 0}};
  }
};

/// A unit that knows only this interface compiles no kernel.
template <real T, executor Executor>
struct formation {
  using space = memory_space_of<Executor>;
  using delivery = function_ref<void(const Executor&, const image_view<const complex<T>, space>&)>;

  virtual ~formation() = default;
  virtual bool add(const pulse_block<T, host_memory>& block) = 0;
  virtual bool add(const pulse_block<T, device_memory>& block) = 0;
  /// `deliver` enqueues a copy of the finished image.
  virtual formation_report finish(delivery deliver) = 0;
  [[nodiscard]] virtual extent size() const = 0;
  [[nodiscard]] virtual index_t bytes() const = 0;
};

template <real T, executor Executor>
class APERTURE_HIDDEN formation_engine final : public formation<T, Executor> {
  using space = memory_space_of<Executor>;

 public:
  formation_engine(const Executor& where, owned_grid<space> grid, const compression_options& options,
                   streaming_options streaming)
      : where_(where),
        projector_(projector_factory<T, Executor>::make(where, std::move(grid))),
        pulse_window_(options.pulse_window, has_dwells() ? 0 : std::max<index_t>(options.pulses, 0)),
        block_{options.samples_per_pulse, choose_block_pulses<T, space>(options, streaming, size().area())},
        streaming_(std::move(streaming)),
        sums_(where, size()),
        compressor_(where, options, block_.height),
        slots_{slot{{where, block_}}, slot{{where, block_}}} {
    if (!has_dwells()) return;
    require(options.pulses > 0 && options.pulses <= INT32_MAX, "pulses is ", options.pulses,
            ", but a stripmap needs the count of the whole collection");
    dwell_window_ = window_series<double>(options.pulse_window);
    left_out_ = {where, {options.pulses, 1}};
  }

  bool add(const pulse_block<T, host_memory>& block) override { return take(block); }
  bool add([[maybe_unused]] const pulse_block<T, device_memory>& block) override {
    if constexpr (std::same_as<space, device_memory>) return take(block);
    return false;  // `image_former` does not compile such a call.
  }

  formation_report finish(typename formation<T, Executor>::delivery deliver) override {
    require_intact();
    if (waiting_.count() > 0) project_waiting(true);
    retire(slots_[1]);

    intact_ = false;
    const pulse_tally tally = compressor_.tally();
    if (report_.pulses == 0) aperture::fill(where_, sums_, complex<T>{});
    if (checks_at_finish_ && report_.pulses_factorized > 0) report_.error_db = projector_->error_db(sums_.view());
    normalise(tally);
    compressor_.clear_tally();
    report_.pulses_left_out = tally.left_out;
    deliver(where_, sums_.view());
    where_.wait();
    intact_ = true;
    block_was_cut_ = false;
    weight_before_ = {0};
    return std::exchange(report_, {});
  }

  [[nodiscard]] extent size() const override { return projector_->grid().size(); }
  [[nodiscard]] index_t bytes() const override {
    return projector_->bytes() + sums_.bytes() + compressor_.bytes() + 2 * slots_[0].samples.bytes() +
           left_out_.bytes();
  }

 private:
  struct slot {
    inbox<complex<T>, space> samples;
    index_t pulses_when_done = 0;  // 0 while no work is reading it
  };

  [[nodiscard]] bool has_dwells() const { return projector_->grid().dwells != nullptr; }

  void require_intact() const {
    require<error>(intact_,
                   "image former: an earlier call failed and left the sums incomplete, so make another former");
  }

  template <class Space>
  bool take(const pulse_block<T, Space>& block) {
    const index_t count = std::ssize(block.pulses);
    const index_t taken = report_.pulses + waiting_.count();
    const index_t expected = compressor_.options().pulses;
    require_intact();
    require<error>(!block_was_cut_, "image former: an exception stopped an earlier block after pulse ", taken,
                   ", so only finish can follow");
    require_valid(block, block_.width, taken);
    if (!block.bands.empty()) static_cast<void>(window_series<T>(compressor_.options().range_window));
    require(expected == 0 || count <= expected - taken, "image former: ", taken + count, " pulses are more than the ",
            expected, " that it was made for");

    for (index_t first = 0; first < count && !report_.cancelled;) {
      const index_t rows = std::min(count - first, block_.height - waiting_.count());
      slots_[0].samples.put(block.samples.rows(first, rows), waiting_.count());
      intact_ = false;
      waiting_.append(block.part(first, rows));
      intact_ = true;
      first += rows;
      block_was_cut_ = first < count;
      if (waiting_.count() == block_.height) project_waiting(report_.pulses + block_.height == expected);
    }
    block_was_cut_ = false;
    return !report_.cancelled;
  }

  /// Enqueues the slot that was being filled, then waits for the other, which is filled next.
  void project_waiting(bool is_last) {
    intact_ = false;
    // The projector verifies an image of one block itself, and can then form it again.
    factorization_options factorization = streaming_.factorization;
    const bool is_only = is_last && report_.pulses == 0;
    checks_at_finish_ = factorization.verify && !is_only && streaming_.method == projection_method::factorized;
    factorization.verify = factorization.verify && is_only;
    for (const pulse& one : has_dwells() ? std::span(waiting_.pulses) : std::span<pulse>{})
      weight_before_.push_back(weight_before_.back() + (is_finite(one.weight) ? one.weight : 1));
    const index_t count = waiting_.count();
    const compression_options& options = compressor_.options();
    const auto marks = has_dwells() ? std::span(left_out_.data() + report_.pulses, static_cast<std::size_t>(count))
                                    : std::span<std::uint8_t>{};
    const auto profiles =
        compressor_.compress(waiting_.with(slots_[0].samples.open()), pulse_window_, report_.pulses, false, marks);
    const backprojection_report done = projector_->project(profiles, sums_.view(),
                                                           {.interpolation = options.interpolation,
                                                            .accumulate = report_.pulses > 0,
                                                            .first_pulse = has_dwells() ? report_.pulses : 0,
                                                            .dwell_window = options.pulse_window,
                                                            .split_bytes = streaming_.split_bytes,
                                                            .method = streaming_.method,
                                                            .factorization = factorization});
    if (checks_at_finish_) projector_->add_to_check(profiles, report_.pulses == 0);
    report_.error_db = done.error_db;
    report_.pulses_factorized += done.pulses_factorized;
    if (report_.fallback == fallback_reason::none) report_.fallback = done.fallback;
    slots_[0].samples.close();
    report_.pulses += count;
    slots_[0].pulses_when_done = report_.pulses;
    waiting_ = {};
    std::swap(slots_[0], slots_[1]);
    intact_ = true;

    retire(slots_[0]);
    if constexpr (std::same_as<space, host_memory>) retire(slots_[1]);  // The CPU has done it already.
  }

  /// Waits until no work reads the slot, and reports its progress.
  void retire(slot& busy) {
    if (busy.pulses_when_done == 0) return;
    busy.samples.wait();
    const index_t done = std::exchange(busy.pulses_when_done, 0);
    if (streaming_.on_progress && !report_.cancelled)
      report_.cancelled = !streaming_.on_progress({done, compressor_.options().pulses});
  }

  /// Divides the sums by their weights.
  void normalise(const pulse_tally& tally) {
    if (!has_dwells()) {
      const T factor = tally.weight == 0 ? 0 : static_cast<T>(1 / tally.weight);
      return backend<space>::for_each(where_, size(), scale_pixel<T, space>{sums_.view(), factor});
    }
    const auto marks = copy_to_host(where_, left_out_);
    const auto intervals = make_table(where_, intervals_kept({marks.data(), static_cast<std::size_t>(report_.pulses)}));
    const bool weighted = std::ranges::adjacent_find(weight_before_, [](double a, double b) { return b != a + 1; }) !=
                          weight_before_.end();
    const auto weights = make_table(where_, weighted ? weight_before_ : std::vector<double>{});
    const scale_by_dwell<T, space> scale{
        sums_.view(),  projector_->grid(), dwell_window_, intervals.data(), static_cast<int>(intervals.width()),
        weights.data()};
    backend<space>::for_each(where_, size(), scale, 100);
    where_.wait();
  }

  Executor where_;
  std::unique_ptr<projector<T, space>> projector_;
  window_weights pulse_window_;  // none for a stripmap
  extent block_;
  streaming_options streaming_;
  image<complex<T>, space> sums_;
  compression_engine<T, Executor> compressor_;
  std::array<slot, 2> slots_;  // the one being filled, and the one being worked on
  waiting_pulses waiting_;     // the pulses in the first
  formation_report report_;
  window_series<double> dwell_window_;
  image<std::uint8_t, space> left_out_;   // a mark for each pulse of a stripmap
  std::vector<double> weight_before_{0};  // the running sum of those pulses' own weights
  bool checks_at_finish_ = false;
  bool intact_ = true;          // false while the sums, the tally and the report may disagree
  bool block_was_cut_ = false;  // Later pulses would then get the wrong weights.
};

}  // namespace aperture::sar::detail
