// The rounds of autofocus: form an image, pick scatterers, take their histories, and estimate their common error.
#pragma once

#include <functional>
#include <vector>

#include "aperture/sar/autofocus_options.hpp"
#include "aperture/sar/backprojection.hpp"
#include "aperture/sar/detail/autofocus/phase_estimator.hpp"
#include "aperture/sar/display.hpp"

namespace aperture::sar::detail {

inline void require_valid(const autofocus_options& options) {
  require(options.scatterers >= 1 && options.scatterers <= 1024, "autofocus: scatterers is ", options.scatterers,
          ", but must be from 1 to 1024");
  require(options.rounds >= 1, "autofocus: rounds is ", options.rounds, ", but must be at least 1");
  require(options.block_pulses >= 0, "autofocus: block_pulses is ", options.block_pulses, ", but must not be negative");
  require_valid(options.method, options.factorization);
}

/// Gives the profiles of one or more pulses, from the one that is named.
template <real T, class Space>
using profile_source = function_ref<range_profiles<T, Space>(index_t first)>;

template <real T, executor Executor>
class APERTURE_HIDDEN autofocus_engine {
  using space = memory_space_of<Executor>;
  using profiles = range_profiles<T, space>;

 public:
  using source = profile_source<T, space>;

  autofocus_engine(const Executor& where, owned_grid<space> grid, const autofocus_options& options)
      : where_(where),
        options_(options),
        projector_(projector_factory<T, Executor>::make(where, std::move(grid))),
        scratch_(where) {
    require_valid(options);
    require(projector_->grid().dwells == nullptr,
            "autofocus: the grid is a stripmap, but the scatterers must all be lit by the same pulses");
    image_ = {where, projector_->grid().size()};
  }

  [[nodiscard]] extent size() const { return image_.size(); }

  autofocus_result run(index_t pulses, const source& read) {
    constexpr double least_gain = 1.005;
    autofocus_result result{std::vector<double>(static_cast<std::size_t>(pulses))};
    if (pulses == 0 || image_.view().empty()) return result;
    result.sharpness_before = result.sharpness_after = form_image(read, result.phases);
    if (pulses < 3 || result.sharpness_before == 0) return result;  // Two phases lie on a line.

    const extent squares{divide_up(size().width, brightest::side), divide_up(size().height, brightest::side)};
    image<complex<T>, space> histories(where_, {pulses, std::min<index_t>(options_.scatterers, squares.area())});
    phase_estimator<T, Executor> estimator(where_, histories.size());
    for (; result.rounds < options_.rounds; ++result.rounds) {
      take_histories(read, result.phases, squares, histories);
      std::vector<double> phases = estimator.estimate(histories.view());
      if (std::ranges::all_of(phases, [](double phase) { return phase == 0; })) break;
      std::ranges::transform(phases, result.phases, phases.begin(), std::plus{});
      unwrap_and_detrend(phases);
      const double sharpness = form_image(read, phases);
      if (!(sharpness > least_gain * result.sharpness_after)) break;
      result.phases = std::move(phases);
      result.sharpness_after = sharpness;
    }
    return result;
  }

 private:
  using brightest = find_brightest<T, space>;

  /// One pass over the collection, with `phases` added to its own corrections.
  static void each_block(const source& read, std::span<const double> phases,
                         function_ref<void(const profiles&, index_t first)> use) {
    for (std::size_t first = 0; first < phases.size();) {
      profiles block = read(static_cast<index_t>(first));
      std::vector<profile_geometry> corrected(block.geometry.begin(), block.geometry.end());
      for (std::size_t i = 0; i < corrected.size(); ++i) corrected[i].phase_correction += phases[first + i];
      block.geometry = corrected;
      use(block, static_cast<index_t>(first));
      first += corrected.size();
    }
  }

  /// Returns its sharpness.
  double form_image(const source& read, std::span<const double> phases) {
    each_block(read, phases, [&](const profiles& block, index_t first) {
      projector_->project(block, image_.view(),
                          {.interpolation = block.compensated_for.value_or(interpolation::cubic),
                           .accumulate = first > 0,
                           .split_bytes = options_.factorization.scratch_bytes / 8,
                           .method = options_.method,
                           .factorization = options_.factorization});
    });
    return reductions<space>::sum(where_, size().area(), pixel_power<T>{image_.data()}, power_sums{}).sharpness();
  }

  void take_histories(const source& read, std::span<const double> phases, extent squares,
                      image<complex<T>, space>& histories) {
    image<complex<T>, space> values(where_, squares);
    image<pixel_index, space> places(where_, squares);
    backend<space>::for_each(where_, squares, brightest{image_.view(), values.view(), places.view()}, 1024);

    // Threshold the squares' maxima at the percentile that keeps as many as there are scatterers to be.
    const double share = (static_cast<double>(histories.height()) - 1) / static_cast<double>(squares.area());
    const double level_db = choose_white(where_, std::as_const(values).view(), {.saturated_share = share});
    const auto above = [&](double db) {
      return reductions<space>::select(where_, squares.area(), is_bright<T>{values.data(), std::pow(10, db / 10)});
    };
    std::vector<index_t> picks = above(level_db - 0.06);
    if (std::ssize(picks) > histories.height()) {
      std::vector<index_t> clearly = above(level_db + 0.06);
      if (!clearly.empty()) picks = std::move(clearly);
    }
    picks.resize(std::min(picks.size(), static_cast<std::size_t>(histories.height())));
    const auto picked = scratch_.upload(where_, std::span<const index_t>(picks));

    backend<space>::clear(where_, histories.data(), histories.bytes());
    each_block(read, phases, [&](const profiles& block, index_t first) {
      if (block.bins.empty()) return;
      const usable_geometry geometry(block.geometry, block.receivers, block.sign);
      const auto pulses = scratch_.upload(where_, std::span(geometry.pulses));
      const auto receivers = scratch_.upload(where_, std::span(geometry.receivers));
      const take_history<T, space> take{
          .bins = block.bins,
          .pulses = pulses.get(),
          .bin_count = static_cast<int>(block.bins.width()),
          .periodic = block.periodic,
          .receivers = receivers.get(),
          .grid = projector_->grid(),
          .places = places.data(),
          .picks = picked.get(),
          .scale = static_cast<T>(std::pow(10, -level_db / 20)),
          .histories = histories.crop({first, 0, block.bins.height(), histories.height()})};
      backend<space>::for_each(where_, {block.bins.height(), std::ssize(picks)}, take, 30);
    });
    where_.wait();
  }

  Executor where_;
  autofocus_options options_;
  std::unique_ptr<projector<T, space>> projector_;
  image<complex<T>, space> image_;
  scratch_pool<space> scratch_;
};

/// A unit for which this is an `extern template` compiles none of the kernels.
template <real T, executor Executor>
APERTURE_HIDDEN autofocus_result run_autofocus(const Executor& where, owned_grid<memory_space_of<Executor>> grid,
                                               index_t pulses, profile_source<T, memory_space_of<Executor>> read,
                                               const autofocus_options& options) {
  return autofocus_engine<T, Executor>(where, std::move(grid), options).run(pulses, read);
}

}  // namespace aperture::sar::detail
