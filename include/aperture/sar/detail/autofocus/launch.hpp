// The rounds of autofocus: form an image, pick scatterers, take their histories, and estimate their common error.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "aperture/sar/backprojection.hpp"
#include "aperture/sar/detail/autofocus/phase_estimator.hpp"
#include "aperture/sar/display.hpp"

namespace aperture::sar::detail {

template <real T, executor Executor>
class APERTURE_HIDDEN autofocus_engine {
  using space = memory_space_of<Executor>;
  using profiles = range_profiles<T, space>;

 public:
  using source = profile_source<T, space>;

  autofocus_engine(const Executor& where, owned_grid<space> grid, const autofocus_options& options)
      : where_(where), options_(options), grid_(std::move(grid)), scratch_(where) {
    require_valid(options);
    require(grid_.get().dwells == nullptr,
            "autofocus: the grid is a stripmap, but the scatterers must all be lit by the same pulses");
    const extent size = grid_.get().size();
    const index_t rows = options.strip_rows == 0
                             ? size.height
                             : std::max(options.strip_rows / brightest::side, index_t{1}) * brightest::side;
    image_ = {where, {size.width, std::min(rows, size.height)}};
    maxima_ = {where, {divide_up(size.width, brightest::side), divide_up(size.height, brightest::side)}};
    places_ = {where, maxima_.size()};
  }

  autofocus_result run(index_t pulses, const source& read) {
    constexpr double least_gain = 1.005;
    autofocus_result result{std::vector<double>(static_cast<std::size_t>(pulses))};
    if (pulses == 0 || image_.view().empty()) return result;
    result.sharpness_before = result.sharpness_after = form_image(read, result.phases);
    if (pulses < 3 || result.sharpness_before == 0) return result;  // Two phases lie on a line.

    image<complex<T>, space> storage(where_, {pulses, std::min<index_t>(options_.scatterers, maxima_.size().area())},
                                     2);
    const phase_histories<T, space> histories{storage.view().frame(0), storage.view().frame(1)};
    phase_estimator<T, Executor> estimator(where_, histories.size());
    for (; result.rounds < options_.rounds; ++result.rounds) {
      backend<space>::clear(where_, storage.data(), storage.bytes());
      auto phases =
          estimator.confirmed_estimate(histories, take_histories(read, result.phases, histories), result.rounds == 0);
      if (!phases) break;
      std::transform(phases->begin(), phases->end(), result.phases.begin(), phases->begin(), std::plus{});
      const double sharpness = form_image(read, *phases);
      if (!(sharpness > least_gain * result.sharpness_after)) break;
      result.phases = std::move(*phases);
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

  /// Returns its sharpness, and keeps the brightest pixel of each square.
  double form_image(const source& read, std::span<const double> phases) {
    const index_t height = grid_.get().size().height;
    factorization_options factorization = options_.factorization;
    factorization.verify = false;  // The image serves only to pick scatterers and to compare two corrections.
    power_sums sums{};
    for (index_t top = 0; top < height; top += image_.height()) {
      const auto strip = image_.view().rows(0, std::min(image_.height(), height - top));
      if (!projector_ || image_.height() < height) {
        projector_.reset();
        projector_ = projector_factory<T, Executor>::make(where_, grid_.rows(top, strip.height()));
      }
      each_block(read, phases, [&](const profiles& block, index_t first) {
        projector_->project(
            block, strip,
            {.interpolation = block.compensated_for.value_or(interpolation::cubic),
             .accumulate = first > 0,
             .split_bytes = factorization.scratch_bytes / 8,
             .method = options_.method == projection_method::direct ? options_.method : projection_method::factorized,
             .factorization = factorization},
            {});
      });
      const rectangle squares{0, top / brightest::side, maxima_.width(), divide_up(strip.height(), brightest::side)};
      backend<space>::for_each(where_, {squares.width, squares.height},
                               brightest{strip, maxima_.crop(squares), places_.crop(squares), top}, 1024);
      sums = sums + reductions<space>::sum(where_, strip.size().area(), pixel_power<T>{strip.data()}, power_sums{});
    }
    return sums.sharpness();
  }

  /// Thresholds the squares' maxima at the percentile that keeps `count` of them, and gives that level too.
  std::vector<index_t> pick_scatterers(index_t count, double& level_db) {
    const index_t squares = maxima_.size().area();
    const double share = (static_cast<double>(count) - 1) / static_cast<double>(squares);
    level_db = choose_white(where_, std::as_const(maxima_).view(), {.saturated_share = share});
    const auto above = [&](double db) {
      return reductions<space>::select(where_, squares, is_bright<T>{maxima_.data(), std::pow(10, db / 10)});
    };
    std::vector<index_t> picks = above(level_db - 0.06);
    if (std::ssize(picks) > count) {
      std::vector<index_t> clearly = above(level_db + 0.06);
      if (!clearly.empty()) picks = std::move(clearly);
    }
    picks.resize(std::min(picks.size(), static_cast<std::size_t>(count)));
    return picks;
  }

  history_facts take_histories(const source& read, std::span<const double> phases,
                               const phase_histories<T, space>& histories) {
    double level_db = 0;
    const std::vector<index_t> picks = pick_scatterers(histories.height(), level_db);
    const auto picked = scratch_.upload(where_, std::span(picks));
    image<double, space> bins(where_, {histories.height(), 1});
    aperture::fill(where_, bins, DBL_MAX);
    history_facts facts{std::vector<double>(phases.size()), {}};
    part_powers powers{};
    const index_t stride = divide_up(std::ssize(phases), 256);

    each_block(read, phases, [&](const profiles& block, index_t first) {
      if (block.bins.width() < 4) return;
      const usable_geometry geometry(block.geometry, block.receivers, block.sign);
      index_t marked = -1;  // the last usable pulse up to the middle
      for (std::size_t i = 0; i < geometry.pulses.size(); ++i) {
        if (geometry.pulses[i].is_left_out()) continue;
        const std::size_t number = static_cast<std::size_t>(first) + i;
        facts.weights[number] = block.geometry[i].weight;
        if (number <= phases.size() / 2) marked = static_cast<index_t>(i);
      }
      const auto pulses = scratch_.upload(where_, std::span(geometry.pulses));
      const auto receivers = scratch_.upload(where_, std::span(geometry.receivers));
      const rectangle own{first, 0, block.bins.height(), histories.height()};
      const take_history<T, space> take{.bins = block.bins,
                                        .pulses = pulses.get(),
                                        .bin_count = static_cast<int>(block.bins.width()),
                                        .periodic = block.periodic,
                                        .receivers = receivers.get(),
                                        .grid = grid_.get(),
                                        .places = places_.data(),
                                        .picks = picked.get(),
                                        .scale = static_cast<T>(std::pow(10, -level_db / 20)),
                                        .histories = {histories.center.crop(own), histories.slope.crop(own)},
                                        .marked_pulse = marked,
                                        .marked_bins = bins.data()};
      backend<space>::for_each(where_, {block.bins.height(), std::ssize(picks)}, take, 90);
      const index_t items = divide_up(block.bins.height(), stride) * (block.bins.width() - 3);
      powers = powers + reductions<space>::sum(where_, items, look_powers<T, space>{block.bins, stride}, part_powers{});
    });
    const auto found = copy_to_host(where_, bins);
    facts.bins.assign(found.data(), found.data() + found.width());
    facts.mix = powers.slope > 0 ? std::sqrt(powers.center / powers.slope) : 0;
    return facts;
  }

  Executor where_;
  autofocus_options options_;
  owned_grid<space> grid_;
  std::unique_ptr<projector<T, space>> projector_;
  image<complex<T>, space> image_;   // or a strip of it
  image<complex<T>, space> maxima_;  // of each square
  image<pixel_index, space> places_;
  scratch_pool<space> scratch_;
};

template <real T, executor Executor>
APERTURE_HIDDEN autofocus_result run_autofocus(const Executor& where, owned_grid<memory_space_of<Executor>> grid,
                                               index_t pulses, profile_source<T, memory_space_of<Executor>> read,
                                               const autofocus_options& options) {
  return autofocus_engine<T, Executor>(where, std::move(grid), options).run(pulses, read);
}

}  // namespace aperture::sar::detail
