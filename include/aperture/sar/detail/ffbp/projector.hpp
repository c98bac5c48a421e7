// FFBP's share of a `backprojector`: form the image, measure its error, and if that is too large try again.
#pragma once

#include "aperture/sar/detail/backprojection/projector.hpp"
#include "aperture/sar/detail/ffbp/error_check.hpp"
#include "aperture/sar/detail/ffbp/launch.hpp"

namespace aperture::sar::detail {

template <real T, executor Executor>
class APERTURE_HIDDEN ffbp_projector {
  using space = memory_space_of<Executor>;
  using direct_engine = projection_engine<T, Executor>;
  using request = typename direct_engine::request;

 public:
  /// Returns whether it has done the work.
  bool project(direct_engine& direct, request work, const range_profiles<T, space>& profiles,
               const backprojection_options& options, const merge_control& control, backprojection_report& report) {
    const profile_band band = profile_band::of(profiles.upsample, profiles.range_window);
    const ffbp_budget wanted = control.budget.value_or(
        ffbp_budget::of<T>(options.method, options.factorization.accuracy_db, band, profiles.compensated_for));
    if (!cells_) cells_ = cell_boxes(direct.where(), direct.grid(), direct.smallest_subimage());
    const bool verifies = options.factorization.verify && !control.checks_later && !work.accumulate &&
                          backend<space>::may_wait(direct.where());
    const auto uploaded = direct.scratch().upload(direct.where(), work.geometry.pulses);
    work.geometry.uploaded = uploaded.get();
    // A GPU finds the direct sums while the host plans, if the merges are all but certain.
    const bool sums_first =
        std::same_as<space, device_memory> && verifies && options.method == projection_method::factorized;
    if (sums_first) add_to_check(direct, work, {band, wanted.sinc_power}, options.factorization.scratch_bytes);
    ffbp_budget asked = wanted;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const ffbp_outcome done =
          ffbp_engine<T, Executor>(direct, *cells_).project(work, band, asked, options, control.or_nothing);
      report = {report.pulses_left_out, done.model, 0, done.pulses_factorized, done.fallback, done.levels};
      if (attempt > 0 && done.fallback != fallback_reason::none) report.fallback = fallback_reason::accuracy;
      const bool merged = done.pulses_factorized > 0;
      if (attempt == 0 && !sums_first &&
          (verifies ? merged || control.short_profiles : control.checks_later && (merged || !control.or_nothing)))
        add_to_check(direct, work, {band, wanted.sinc_power}, options.factorization.scratch_bytes);
      if (!verifies || !merged) return true;
      const measured_error found = measure(work.image);
      report.error_db = found.db(wanted);
      if (found.excess(wanted) <= 1) return true;
      asked = tightened(asked, found.excess(wanted));
    }
    report = {.pulses_left_out = report.pulses_left_out, .fallback = fallback_reason::accuracy};
    return false;
  }

  measured_error measure(const image_view<const complex<T>, space>& formed) {
    return check_ ? check_->measure(formed) : measured_error{};
  }

  [[nodiscard]] index_t bytes() const { return check_ ? check_->bytes() : 0; }

 private:
  void add_to_check(direct_engine& direct, const request& work, const shift_task& band, index_t scratch_bytes) {
    const bool is_first = !check_ || !work.accumulate;
    if (!check_) check_.emplace(direct.where(), direct.grid(), scratch_bytes);
    if (is_first) check_->clear();
    const auto receivers = direct.scratch().upload(direct.where(), work.geometry.receivers);
    check_->add(work.bins, work.periodic, band, work.geometry.uploaded,
                {receivers.get(), work.geometry.first, work.dwell_window});
  }

  std::optional<cell_boxes> cells_;  // measured by the first call
  std::optional<error_check<T, Executor>> check_;
};

template <real T, executor Executor>
std::unique_ptr<projector<T, memory_space_of<Executor>>> make_projector(const Executor& where,
                                                                        owned_grid<memory_space_of<Executor>> grid) {
  return std::make_unique<projector_on<T, Executor>>(where, std::move(grid));
}

}  // namespace aperture::sar::detail
