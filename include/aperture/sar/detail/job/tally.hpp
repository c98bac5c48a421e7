// A job's running account: its progress, its time, each tile's error, and at the end the team's report.
#pragma once

#include <algorithm>
#include <ctime>

#include "aperture/sar/detail/ffbp/error_check.hpp"
#include "aperture/sar/detail/job/plan.hpp"
#include "aperture/sar/formation_options.hpp"

namespace aperture::sar::detail {

class job_tally {
 public:
  job_tally(const job_options& options, const job_pulses& pulses, std::span<const job_plan::planned_tile> tiles)
      : options_(options), pulses_(pulses) {
    for (const job_plan::planned_tile& tile : tiles) {
      tiles_.push_back({.work_before = work_,
                        .work = tile.survey.backprojections,
                        .pixels = static_cast<double>(tile.place.width * tile.place.height)});
      work_ += tile.survey.backprojections;
    }
  }

  /// The time since the last call.
  void spent_on(double job_report::* stage) {
    const double before = std::exchange(clock_, now());
    report_.*stage += clock_ - before;
  }

  /// Shows the progress, given the share of the current tile that is done. Returns false once cancelled.
  bool go_on(double share_of_tile = 0) {
    if (current_ != nullptr)
      shown_ = std::max(shown_, (current_->work_before + share_of_tile * current_->work) / std::max(work_, 1.));
    if (!report_.cancelled && options_.on_progress) report_.cancelled = !options_.on_progress(shown_);
    return !report_.cancelled;
  }

  void begin(std::size_t tile, const ffbp_budget& budget) {
    current_ = &tiles_[tile];
    if (current_->share_factorized > 0) current_->fallback = fallback_reason::accuracy;
    current_->asked = budget;
    current_->share_factorized = current_->measured.error = current_->measured.most_error = 0;
    go_on();
  }

  /// One block of the current tile, which has `pulses` in all.
  void add(const backprojection_report& done, index_t pulses) {
    current_->share_factorized += static_cast<double>(done.pulses_factorized) / static_cast<double>(pulses);
    if (current_->fallback == fallback_reason::none) current_->fallback = done.fallback;
  }
  void set_error(const measured_error& measured) { current_->measured = measured; }

  /// Adds up the team's errors. It is false if any rank has been cancelled.
  APERTURE_OUT_OF_LINE bool is_too_wrong(const ffbp_budget& wanted) {
    double sums[] = {0, 0, 0, report_.cancelled ? 1. : 0, 0};
    for (const tile_account& tile : tiles_) {
      sums[0] += tile.measured.error;
      sums[1] += tile.measured.energy;
      sums[2] += tile.measured.error > 0 ? tile.pixels : 0;
      sums[4] += tile.measured.most_error;
    }
    add_up(sums);
    whole_ = {sums[0], sums[1], sums[4]};
    merged_pixels_ = sums[2];
    report_.cancelled = sums[3] > 0;
    return !report_.cancelled && whole_.excess(wanted) > 1;
  }

  /// The budget to form a tile again with, if it has more than its share of what the whole image may err by.
  [[nodiscard]] std::optional<ffbp_budget> tighten(std::size_t which, const ffbp_budget& wanted) const {
    const tile_account& tile = tiles_[which];
    measured_error own = tile.measured;
    own.energy = whole_.energy * tile.pixels / merged_pixels_;
    const double excess = own.excess(wanted);
    return excess > 1 ? std::optional(tightened(tile.asked, excess)) : std::nullopt;
  }

  /// One over the weights of a spotlight's pulses that were kept.
  [[nodiscard]] double inverse_weight() const {
    double sum = 0;
    for (std::size_t n = 0; n < pulses_.weights.size(); ++n) sum += pulses_.left_out[n] == 0 ? pulses_.weights[n] : 0;
    return sum == 0 ? 0 : 1 / sum;
  }

  /// For a stripmap, the running sum of the weights.
  std::span<const double> weight_before() {
    while (weight_before_.size() <= pulses_.weights.size())
      weight_before_.push_back(weight_before_.back() + pulses_.weights[weight_before_.size() - 1]);
    return weight_before_;
  }

  APERTURE_OUT_OF_LINE job_report finish(const ffbp_budget& budget, double share_with_no_height, bool any_height) {
    // The work and how much of it was factorised, the two numbers for heights, and then the work that each reason left
    // direct.
    constexpr int reasons = static_cast<int>(fallback_reason::tuning) + 1;
    double sums[4 + reasons] = {work_, 0, share_with_no_height, any_height ? 1. : 0};
    for (const tile_account& tile : tiles_) {
      const double share = tile.share_factorized > 1 - 1e-9 ? 1 : tile.share_factorized;
      sums[1] += tile.work * share;
      sums[4 + static_cast<int>(tile.fallback)] += tile.work * (1 - share);
    }
    add_up(sums);
    const double* commonest = std::max_element(sums + 5, std::end(sums));
    report_.backprojections = sums[0];
    report_.share_factorized = sums[1] / std::max(sums[0], DBL_MIN);
    report_.share_with_no_height = sums[2] > 0 && sums[3] == 0 ? 1 : sums[2];
    if (*commonest > 0) report_.fallback = static_cast<fallback_reason>(commonest - sums - 4);
    report_.accuracy_db = budget.accuracy_db;
    if (sums[1] > 0) report_.error_db = whole_.db(budget);
    report_.aperture = pulses_.shape;
    report_.pulses_left_out = count_left_out();
    return report_;
  }

 private:
  struct tile_account {
    double work_before;
    double work;
    double pixels;
    double share_factorized = 0;
    fallback_reason fallback = fallback_reason::none;
    ffbp_budget asked{};
    measured_error measured{};
  };

  static double now() {
    std::timespec time{};
    ::clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  void add_up(std::span<double> numbers) const {
    if (options_.team.size > 1) options_.team.add_up(numbers);
  }

  /// A pulse may have been read by several ranks.
  [[nodiscard]] index_t count_left_out() const {
    index_t count = 0;
    for (std::span<const std::uint8_t> rest = pulses_.left_out; !rest.empty();) {
      const auto some = rest.first(std::min<std::size_t>(rest.size(), 1 << 16));
      std::vector<double> marks(some.begin(), some.end());
      add_up(marks);
      count += std::ssize(marks) - std::count(marks.begin(), marks.end(), 0);
      rest = rest.subspan(some.size());
    }
    return count;
  }

  const job_options& options_;
  const job_pulses& pulses_;
  std::vector<tile_account> tiles_;
  tile_account* current_ = nullptr;
  double work_ = 0;
  double shown_ = 0;
  double clock_ = now();
  measured_error whole_;
  double merged_pixels_ = 0;
  std::vector<double> weight_before_{0};
  job_report report_;
};

}  // namespace aperture::sar::detail
