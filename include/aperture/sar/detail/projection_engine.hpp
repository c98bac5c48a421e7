// The host side of backprojection: plan, then launch pass after pass of pulses.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/scratch.hpp"
#include "aperture/sar/detail/direct_program.hpp"
#include "aperture/sar/detail/part_choice.hpp"
#include "aperture/sar/detail/planner.hpp"
#include "aperture/sar/detail/prefilter.hpp"
#include "aperture/sar/detail/projection_policies.hpp"

namespace aperture {
template <class T>
class texture;
}

namespace aperture::sar::detail {

struct projection_plan {
  tile_shape shape;
  estimate expected;
};

template <real T, executor Executor>
class APERTURE_HIDDEN projection_engine {
  using space = memory_space_of<Executor>;
  using tuning_type = typename Executor::tuning_type;
  using policies = projection_policies<tuning_type>;
  using bins_view = image_view<const complex<T>, space>;
  using sums_view = image_view<complex<T>, space>;
  template <class Element>
  using buffer = typename scratch_pool<space>::template buffer<Element>;
  static constexpr bool staged = policies::profiles == profile_memory::shared;
  static constexpr bool textured = policies::profiles == profile_memory::texture;

  static constexpr tile_shape shape_of(range_model model, int degree) {
    return tuned_shape<T, space, tuning_type>(model, degree);
  }
  static constexpr tile_shape direct_shape = tuned_shape<T, space, tuning_type>(range_model::direct, 1);

  static constexpr bool has_small_shape =
      std::same_as<T, float> && std::same_as<space, device_memory> && std::same_as<tuning_type, tuning<>>;

  /// `double` spends its time on sines and cosines, so there `raised` would not repay its time to compile.
  static constexpr bool tries(range_model model) {
    return policies::allows(model) &&
           (model != range_model::raised || std::same_as<T, float> || tuning_type::template has<range_model>);
  }

 public:
  struct request {
    bins_view bins;
    planned_pulses geometry;
    int degree;
    bool periodic;
    bool prefilter;
    sums_view image;
    bool accumulate;
    window_series<T> dwell_window;
    index_t split_bytes;
    part_choice parts{};

    /// Pulses [first, first + count). Any but the first are added to the image.
    [[nodiscard]] request part(index_t first, index_t count) const {
      request some = *this;
      some.bins = bins.rows(first, count);
      some.geometry = geometry.part(first, count);
      some.accumulate = accumulate || first > 0;
      return some;
    }
  };

  struct merged_parts {
    bins_view bins;
    const projection_pulse* pulses;  // in the executor's memory
    part_choice parts;
  };

  projection_engine(const Executor& where, owned_grid<space> grid)
      : where_(where), grid_(std::move(grid)), scratch_(where) {
    using enum range_model;
    if (grid_.get().dwells != nullptr) {
      survey_in_general();
      where.wait();
      return;
    }
    for (const range_model model : {recurrence, polynomial, raised, series, exact}) {
      const grid_kind needed = follows_lines(model) ? grid_kind::plane : grid_kind::terrain;
      const bool suits_grid = !counts_pixels(model) || grid_.get().kind == needed;
      if (!tries(model) || !suits_grid) continue;
      survey(shape_of(model, 1));
      if (shape_of(model, 3) != shape_of(model, 1)) survey(shape_of(model, 3));
      if (has_small_shape && model == recurrence &&
          covered(small_image_shape) * small_image_cost < covered(shape_of(model, 1)))
        survey(small_image_shape);
    }
    if (grid_.get().kind != grid_kind::plane) where.wait();  // The caller's arrays have now been copied.
  }

  [[nodiscard]] const Executor& where() const { return where_; }
  [[nodiscard]] const pixel_grid& grid() const { return grid_.get(); }
  [[nodiscard]] scratch_pool<space>& scratch() { return scratch_; }
  [[nodiscard]] extent size() const { return grid_.get().size(); }

  [[nodiscard]] index_t bytes() const {
    index_t total = grid_.bytes() + scratch_.peak_bytes();
    for (const auto& survey : surveys_) total += survey.measured.bytes();
    if constexpr (textured) total += texture_ ? texture_->bytes() : 0;
    return total;
  }

  /// There is at least one pixel, one pulse and one bin.
  projection_plan project(const request& whole) {
    if (!whole.geometry.receivers.empty()) survey_in_general();
    const projection_plan plan = choose_plan(whole.geometry, whole.degree, whole.bins.width(), whole.parts.size);
    const int resident = backend<space>::resources(where_, plan.shape.resident_blocks).resident_blocks;
    const index_t total = std::ssize(whole.geometry.pulses);
    const index_t partial_sums = whole.parts.count > 0 ? 0 : whole.split_bytes / index_t{sizeof(complex<T>)};
    const int splits = choose_splits(tiles_of(plan.shape).count(), resident, size().area(),
                                     std::min<index_t>(total, policies::pulses_per_launch), partial_sums);
    const index_t per_pass = std::min<index_t>(policies::pulses_per_launch, index_t{splits} * longest_sum);

    for (index_t first = 0; first < total; first += per_pass)
      run_pass(whole.part(first, std::min(per_pass, total - first)), plan, splits);
    return plan;
  }

  /// Each part's pulses are the cubic's coefficients, and come after those of the part before.
  void project_parts(const merged_parts& merged, const projection_plan& plan, sums_view image, bool accumulate) {
    const request work{merged.bins, {}, 3, false, false, image, accumulate, {}, 0, merged.parts};
    run_job(work, plan, static_cast<int>(merged.parts.count), bins_of(merged.bins), merged.pulses);
  }

  /// If there is a `part`, the plan's tiles divide it.
  [[nodiscard]] projection_plan choose_plan(const planned_pulses& pulses, int degree, index_t bin_count,
                                            extent part = {}) const {
    constexpr model_costs costs = default_costs<T, space>();
    projection_plan best{direct_shape, {costs.per_pixel[static_cast<int>(range_model::direct)], 1, {}}};
    const bool general = grid_.get().dwells != nullptr || !pulses.receivers.empty();
    for (const auto& survey : surveys_) {
      if (general != (survey.shape.model == range_model::general)) continue;
      if (part.width % survey.shape.tile().width != 0 || part.height % survey.shape.tile().height != 0) continue;
      const bool small = has_small_shape && degree == 1 && survey.shape == small_image_shape;
      if (!small && survey.shape != shape_of(survey.shape.model, degree)) continue;
      if (costs.per_pixel[static_cast<int>(survey.shape.model)] >= best.expected.cost) break;
      const estimate found =
          estimate_model<T>(survey, grid_.get(), pulses, degree, static_cast<int>(bin_count), staged);
      const bool asked_for = tuning_type::template has<range_model> && found.direct_share < 1;
      // The tiles of a stripmap at least pass over the pulses that do not light them.
      if (asked_for || grid_.get().dwells != nullptr || (found.direct_share < 1 && found.cost < best.expected.cost))
        best = {survey.shape, found};
    }
    return best;
  }

  /// The smallest part that suits the tiles of the grid's usual models.
  [[nodiscard]] extent smallest_part() const {
    const extent usual =
        shape_of(grid_.get().kind == grid_kind::plane ? range_model::polynomial : range_model::series, 3).tile();
    const extent near = shape_of(range_model::exact, 3).tile();
    return {std::lcm(usual.width, near.width), std::lcm(usual.height, near.height)};
  }

  /// If the kernels cannot read the bins where they are, points `bins` at a copy, which lives in the result.
  [[nodiscard]] buffer<complex<T>> align(bins_view& bins) {
    const bool realign = !bins.is_aligned(sizeof(complex<T>)) && !std::same_as<space, host_memory>;
    const bool regular = bins.pitch() % index_t{sizeof(complex<T>)} == 0;
    auto aligned = scratch_.template take<complex<T>>(realign || !regular ? bins.size() : extent{});
    if (aligned) {
      aperture::copy(where_, bins, sums_view{aligned.get(), bins.size()});
      bins = {aligned.get(), bins.size()};
    }
    return aligned;
  }

  static global_bins<T> bins_of(const bins_view& aligned) {
    return {aligned.data(), aligned.pitch() / index_t{sizeof(complex<T>)}};
  }

 private:
  void survey(const tile_shape& shape) { surveys_.push_back({where_, grid_.get(), shape}); }

  void survey_in_general() {
    constexpr tile_shape shape = shape_of(range_model::general, 1);
    if (tries(shape.model) && (surveys_.empty() || surveys_.back().shape != shape)) survey(shape);
  }

  [[nodiscard]] tiling tiles_of(const tile_shape& shape, bool in_parts = false) const {
    if (shape.model != range_model::direct) return {size(), shape.tile()};
    // With no tiled program to follow, a tile is one block's pixels. A thin image gets thin tiles.
    if (in_parts) return {size(), {shape.block_x, shape.block_y}};
    const index_t width = std::min(size().width, std::max<index_t>(shape.block_x, shape.threads() / size().height));
    return {size(), {width, shape.threads() / width}};
  }

  /// The image's pixels, with those by which the tiles hang over its edges.
  [[nodiscard]] double covered(const tile_shape& shape) const {
    return static_cast<double>(tiles_of(shape).count()) * static_cast<double>(shape.tile().area());
  }

  /// Puts the pass's bins where the kernels can read them.
  void run_pass(request pass, const projection_plan& plan, int splits) {
    const extent shape = pass.bins.size();
    const auto aligned = align(pass.bins);
    const auto filtered = scratch_.template take<complex<T>>(pass.prefilter ? shape : extent{});
    if (filtered) {
      using segment = prefilter_segment<T, space>;
      backend<space>::for_each(where_, {divide_up(shape.width, segment::length), shape.height},
                               segment{pass.bins, {filtered.get(), shape}, pass.periodic}, 4 * segment::length);
      pass.bins = {filtered.get(), shape};
    }

    if constexpr (textured) {
      if (!texture_ || texture_->size().width < shape.width || texture_->size().height < shape.height) {
        where_.wait();
        texture_.emplace(where_, shape);
      }
      aperture::copy(where_, pass.bins, texture_->view().crop({0, 0, shape.width, shape.height}));
      run_with_bins(pass, plan, splits, texture_->ref());
    } else {
      run_with_bins(pass, plan, splits, bins_of(pass.bins));
    }
  }

  template <class Bins>
  void run_with_bins(const request& pass, const projection_plan& plan, int splits, const Bins& bins) {
    if constexpr (policies::in_constant) {
      run_job(pass, plan, splits, bins, pulse_table<policies::pulses_per_launch>(pass.geometry.pulses));
    } else {
      const auto uploaded = scratch_.upload(where_, pass.geometry.pulses);
      run_job(pass, plan, splits, bins, static_cast<const projection_pulse*>(uploaded.get()));
    }
  }

  template <class Bins, class Pulses>
  void run_job(const request& pass, const projection_plan& plan, int most_splits, const Bins& bins,
               const Pulses& pulses) {
    const auto count = static_cast<int>(pass.bins.height());
    const int per_split = divide_up(count, most_splits);
    const int splits = divide_up(count, per_split);
    const bool in_parts = pass.parts.count > 0;
    const tiling tiles = tiles_of(plan.shape, in_parts);

    const extent list_size{pass.parts.size.area() / tiles.tile.area(), pass.parts.count};
    const auto listed = scratch_.template take<int>(list_size);
    if (listed) backend<space>::for_each(where_, list_size, list_tiles{pass.parts, tiles, listed.get()}, 16);
    const index_t tiles_per_split = in_parts ? list_size.area() / splits : tiles.count();

    const auto partial = scratch_.template take<complex<T>>(size(), splits > 1 && !in_parts ? splits : 0);
    const sums_view sums = partial ? sums_view{partial.get(), size(), 0, {.count = splits}} : pass.image;

    const int words_per_block = 1 + divide_up(per_split, 32);
    const index_t words = plan.shape.model == range_model::direct ? 0 : tiles_per_split * splits * words_per_block;
    const auto marks = scratch_.template take<std::uint32_t>(words);
    if (marks) backend<space>::clear(where_, marks.get(), 4 * words);

    const auto receivers = scratch_.upload(where_, pass.geometry.receivers);
    const projection_job<T, space, Bins, Pulses> job{
        .grid = grid_.get(),
        .sums = sums,
        .accumulate = pass.accumulate && !partial,
        .bins = bins,
        .bin_count = static_cast<int>(pass.bins.width()),
        .periodic = pass.periodic,
        .pulse_count = count,
        .pulses_per_split = per_split,
        .leftovers = {marks.get(), words_per_block, splits},
        .pulses = pulses,
        .general = {receivers.get(), pass.geometry.first, pass.dwell_window},
        .tiles_per_split = tiles_per_split,
        .listed_tiles = listed.get()};
    if (pass.degree == 1) {
      launch<1>(job, plan, tiles);
    } else {
      launch<3>(job, plan, tiles);
    }
    if (partial)
      backend<space>::for_each(where_, size(), sum_splits<T, space>{sums, pass.image, pass.accumulate}, splits);
  }

  template <int Degree, class Job>
  void launch(const Job& job, const projection_plan& plan, const tiling& tiles) {
    launch_tiled<shape_of(range_model::recurrence, Degree), Degree>(job, plan);
    if constexpr (has_small_shape && Degree == 1) launch_tiled<small_image_shape, Degree>(job, plan);
    launch_tiled<shape_of(range_model::polynomial, Degree), Degree>(job, plan);
    launch_tiled<shape_of(range_model::raised, Degree), Degree>(job, plan);
    launch_tiled<shape_of(range_model::series, Degree), Degree>(job, plan);
    launch_tiled<shape_of(range_model::exact, Degree), Degree>(job, plan);
    launch_tiled<shape_of(range_model::general, Degree), Degree>(job, plan);

    direct_program<Job, direct_shape.threads(), direct_shape.resident_blocks, Degree> rest{tiles, job};
    rest.job.accumulate = job.accumulate || plan.shape.model != range_model::direct;
    backend<space>::run_blocks(where_, {job.tiles_per_split * rest.blocks_per_tile(), job.leftovers.splits}, 0, rest);
  }

  template <tile_shape Shape, int Degree, class Job>
  void launch_tiled([[maybe_unused]] const Job& job, [[maybe_unused]] const projection_plan& plan) {
    if constexpr (tries(Shape.model)) {
      if (plan.shape != Shape) return;
      const auto& survey = *std::ranges::find(surveys_, Shape, &surveyed_tiles<space>::shape);
      const staging layout = plan.expected.layout;
      backend<space>::run_blocks(where_, {job.tiles_per_split, job.leftovers.splits},
                                 layout.shared_bytes<T>(Shape.model, Degree),
                                 tiled_program<Job, Shape, Degree, staged>{survey.measured.data(), layout, job});
    }
  }

  Executor where_;
  owned_grid<space> grid_;
  std::vector<surveyed_tiles<space>> surveys_;
  scratch_pool<space> scratch_;
  std::optional<std::conditional_t<textured, texture<complex<T>>, std::monostate>> texture_;
};

}  // namespace aperture::sar::detail
