// What an `image_former` does: collect pulses into blocks, compress and project each block, and normalise the sums.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "aperture/core/detail/memory/inbox.hpp"
#include "aperture/sar/backprojection.hpp"
#include "aperture/sar/detail/former/normalisation.hpp"
#include "aperture/sar/detail/former/plan.hpp"
#include "aperture/sar/detail/range_compression/launch.hpp"

namespace aperture::sar::detail {

/// The geometry of the pulses that wait for their chunk to fill.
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
        given_(options),
        streaming_(std::move(streaming)),
        plan_(former_plan::of<T, space>(options, streaming_, size().area(), true)),
        sums_(where, size()),
        compressor_(std::in_place, where, plan_.compression, plan_.chunk_pulses, plan_.block_pulses),
        slots_{slot{{where, {options.samples_per_pulse, plan_.chunk_pulses}}},
               slot{{where, {options.samples_per_pulse, plan_.chunk_pulses}}}} {
    if (!has_dwells()) return;
    require(options.pulses > 0 && options.pulses <= INT32_MAX, "pulses is ", options.pulses,
            ", but a stripmap needs the count of the whole collection");
    static_cast<void>(window_series<double>(options.pulse_window));
    left_out_ = {where, {options.pulses, 1}};
  }

  bool add(const pulse_block<T, host_memory>& block) override { return take(block); }
  bool add([[maybe_unused]] const pulse_block<T, device_memory>& block) override {
    if constexpr (std::same_as<space, device_memory>) return take(block);
    return false;  // `image_former` does not compile such a call.
  }

  formation_report finish(typename formation<T, Executor>::delivery deliver) override {
    require_intact();
    if (waiting_.count() > 0 || compressor_->count() > 0) work_on(waiting_.with(slots_[0].samples.open()), true);
    retire(slots_[1]);

    intact_ = false;
    const pulse_tally tally = compressor_->tally();
    if (report_.pulses == 0) aperture::fill(where_, sums_, complex<T>{});
    const bool direct_may_be_coarse = report_.pulses > 0 && streaming_.factorization.verify && has_short_profiles();
    if (report_.pulses_factorized > 0 ? checks_at_finish_ : direct_may_be_coarse)
      report_.error_db = projector_->measure(sums_.view()).db(budget());
    normalise(tally);
    compressor_->clear_tally();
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
    return projector_->bytes() + sums_.bytes() + (compressor_ ? compressor_->bytes() : 0) +
           2 * slots_[0].samples.bytes() + left_out_.bytes();
  }

 private:
  struct slot {
    inbox<complex<T>, space> samples;
    index_t pulses_when_done = 0;  // 0 unless its work ends a block
  };

  [[nodiscard]] bool has_dwells() const { return projector_->grid().dwells != nullptr; }
  [[nodiscard]] bool has_short_profiles() const { return plan_.compression.bins < profile_length(given_); }

  void require_intact() const {
    require<error>(intact_,
                   "image former: an earlier call failed and left the sums incomplete, so make another former");
  }

  [[nodiscard]] ffbp_budget budget() const {
    const double upsample = static_cast<double>(profile_length(given_)) / static_cast<double>(given_.samples_per_pulse);
    return ffbp_budget::of<T>(streaming_.method, streaming_.factorization.accuracy_db,
                              profile_band::of(upsample, given_.range_window),
                              given_.compensate ? std::optional(given_.interpolation) : std::nullopt);
  }

  template <class Space>
  bool take(const pulse_block<T, Space>& block) {
    require_intact();
    const index_t count = std::ssize(block.pulses);
    const index_t taken = report_.pulses + compressor_->count() + waiting_.count();
    require<error>(!block_was_cut_, "image former: an exception stopped an earlier block after pulse ", taken,
                   ", so only finish can follow");
    require_valid(block, given_.samples_per_pulse, taken);
    if (!block.bands.empty()) static_cast<void>(window_series<T>(given_.range_window));
    require(given_.pulses == 0 || count <= given_.pulses - taken, "image former: ", taken + count,
            " pulses are more than the ", given_.pulses, " that it was made for");

    for (index_t first = 0; first < count && !report_.cancelled;) {
      index_t chunk = std::min(plan_.chunk_pulses, plan_.block_pulses - compressor_->count());
      if (given_.pulses > 0) chunk = std::min(chunk, given_.pulses - report_.pulses - compressor_->count());
      const auto part = block.part(first, std::min(count - first, chunk - waiting_.count()));
      first += part.samples.height();
      const bool is_last = taken + first == given_.pulses;
      if constexpr (std::same_as<Space, space>) {
        if (part.samples.height() == chunk) {  // A whole chunk in the executor's memory needs no copy.
          block_was_cut_ = first < count;
          work_on(part, is_last);
          continue;
        }
      }
      slots_[0].samples.put(part.samples, waiting_.count());
      intact_ = false;
      waiting_.append(part);
      intact_ = true;
      block_was_cut_ = first < count;
      if (waiting_.count() == chunk) work_on(waiting_.with(slots_[0].samples.open()), is_last);
    }
    block_was_cut_ = false;
    return !report_.cancelled;
  }

  /// Enqueues a chunk's compression, and the projection of a block that it ends. Then waits for the other slot, which
  /// is filled next.
  void work_on(const pulse_block<T, space>& chunk, bool is_last) {
    intact_ = false;
    if (!chunk.pulses.empty()) compress(chunk);
    const bool ends_block = is_last || compressor_->count() == plan_.block_pulses;
    if (ends_block) project(is_last);
    const bool used_slot = waiting_.count() > 0;
    waiting_ = {};
    intact_ = true;
    if (!used_slot && !ends_block) return;

    intact_ = false;
    slots_[0].samples.close();
    slots_[0].pulses_when_done = ends_block ? report_.pulses : 0;
    std::swap(slots_[0], slots_[1]);
    intact_ = true;
    retire(slots_[0]);
    if constexpr (std::same_as<space, host_memory>) retire(slots_[1]);  // The CPU has done it already.
  }

  void compress(const pulse_block<T, space>& chunk) {
    const index_t first = report_.pulses + compressor_->count();
    if (first == 0 && has_short_profiles() && !have_one_band(chunk.pulses, chunk.bands, given_.samples_per_pulse)) {
      plan_.compression.bins = profile_length(given_);
      plan_.block_pulses = std::max(plan_.chunk_pulses,
                                    former_plan::of<T, space>(given_, streaming_, size().area(), false).block_pulses);
      compressor_.emplace(where_, plan_.compression, plan_.chunk_pulses, plan_.block_pulses);
    }
    for (const pulse& one : has_dwells() ? chunk.pulses : std::span<const pulse>{})
      weight_before_.push_back(weight_before_.back() + (is_finite(one.weight) ? one.weight : 1));
    const auto marks =
        has_dwells() ? std::span(left_out_.data() + first, chunk.pulses.size()) : std::span<std::uint8_t>{};
    compressor_->append(chunk, pulse_window_, first, false, marks);
  }

  void project(bool is_last) {
    // The projector verifies an image of one block itself, and can then form it again.
    const bool is_only = is_last && report_.pulses == 0;
    const bool merges = streaming_.method != projection_method::direct;
    checks_at_finish_ = merges && streaming_.factorization.verify && !is_only;
    const backprojection_report done = projector_->project(compressor_->profiles(), sums_.view(),
                                                           {.interpolation = given_.interpolation,
                                                            .accumulate = report_.pulses > 0,
                                                            .first_pulse = has_dwells() ? report_.pulses : 0,
                                                            .dwell_window = given_.pulse_window,
                                                            .split_bytes = streaming_.split_bytes,
                                                            .method = streaming_.method,
                                                            .factorization = streaming_.factorization},
                                                           {.budget = merges ? std::optional(budget()) : std::nullopt,
                                                            .checks_later = checks_at_finish_,
                                                            .short_profiles = has_short_profiles()});
    report_.error_db = done.error_db;
    report_.pulses_factorized += done.pulses_factorized;
    if (report_.fallback == fallback_reason::none) report_.fallback = done.fallback;
    report_.pulses += compressor_->count();
    compressor_->restart();
  }

  /// Waits until no work reads the slot, and reports its progress.
  void retire(slot& busy) {
    busy.samples.wait();
    const index_t done = std::exchange(busy.pulses_when_done, 0);
    if (done > 0 && streaming_.on_progress && !report_.cancelled)
      report_.cancelled = !streaming_.on_progress({done, given_.pulses});
  }

  /// Divides the sums by their weights.
  void normalise(const pulse_tally& tally) {
    if (!has_dwells()) {
      const T factor = tally.weight == 0 ? 0 : static_cast<T>(1 / tally.weight);
      return backend<space>::for_each(where_, size(), scale_pixel<T, space>{sums_.view(), factor});
    }
    const auto marks = copy_to_host(where_, left_out_);
    scale_by_dwells(where_, sums_.view(), projector_->grid(), given_.pulse_window,
                    {marks.data(), static_cast<std::size_t>(report_.pulses)}, weight_before_);
  }

  Executor where_;
  std::unique_ptr<projector<T, space>> projector_;
  window_weights pulse_window_;  // none for a stripmap
  compression_options given_;
  streaming_options streaming_;
  former_plan plan_;
  image<complex<T>, space> sums_;
  std::optional<compression_engine<T, Executor>> compressor_;
  std::array<slot, 2> slots_;  // the one being filled, and the one being worked on
  waiting_pulses waiting_;     // the pulses in the first
  formation_report report_;
  image<std::uint8_t, space> left_out_;   // a mark for each pulse of a stripmap
  std::vector<double> weight_before_{0};  // the running sum of those pulses' own weights
  bool checks_at_finish_ = false;
  bool intact_ = true;          // false while the sums, the tally and the report may disagree
  bool block_was_cut_ = false;  // Later pulses would then get the wrong weights.
};

}  // namespace aperture::sar::detail
