// The host side of direct backprojection: choose a plan, then launch the kernels on each pass of pulses.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/sar/detail/backprojection/defaults.hpp"
#include "aperture/sar/detail/backprojection/direct_kernel.hpp"
#include "aperture/sar/detail/backprojection/job.hpp"
#include "aperture/sar/detail/backprojection/plan.hpp"
#include "aperture/sar/detail/backprojection/prefilter.hpp"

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

  /// In `double` the sines and cosines dominate, so `raised` would gain too little to be worth compiling.
  static constexpr bool tries(range_model model) {
    return policies::allows(model) &&
           (model != range_model::raised || std::same_as<T, float> || tuning_type::template has<range_model>);
  }

 public:
  struct request {
    bins_view bins;
    planned_pulses geometry{};
    int degree;
    bool periodic = false;
    bool prefilter = false;
    sums_view image;
    bool accumulate;
    window_series<T> dwell_window{};
    index_t split_bytes = 0;
    subimage_choice subimages{};
    dwell_fringe fringe{};
    general_terms<T> merged{};  // for FFBP's last step

    /// Pulses [first, first + count). Any but the first are added to the image.
    [[nodiscard]] request slice(index_t first, index_t count) const {
      request some = *this;
      some.bins = bins.rows(first, count);
      some.geometry = geometry.slice(first, count);
      some.accumulate = accumulate || first > 0;
      return some;
    }
  };

  struct merged_subimages {
    bins_view bins;
    const projection_pulse* pulses;  // in the executor's memory
    general_terms<T> terms;
    subimage_choice subimages;
  };

  projection_engine(const Executor& where, owned_grid<space> grid)
      : where_(where), grid_(std::move(grid)), scratch_(where) {
    using enum range_model;
    if (grid_.get().dwells != nullptr) {
      survey_for_general_model();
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
    for (std::size_t i = 0, count = surveys_.size(); i < count && std::same_as<space, device_memory> && staged; ++i) {
      if (follows_lines(surveys_[i].shape.model)) survey(surveys_[i].shape, true);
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
    const projection_plan plan = choose_plan(whole.geometry, whole.degree, whole.bins.width(), whole.subimages.size);
    const int resident = backend<space>::resources(where_, plan.shape.resident_blocks).resident_blocks;
    const index_t total = std::ssize(whole.geometry.pulses);
    const auto tiles = static_cast<double>(tiles_of(plan.shape, plan.expected.pixels).count());
    const int splits = choose_splits(static_cast<index_t>(std::ceil(tiles * whole.subimages.share)), resident,
                                     size().area(), std::min<index_t>(total, policies::pulses_per_launch),
                                     whole.split_bytes / index_t{sizeof(complex<T>)});
    const index_t per_pass = std::min<index_t>(policies::pulses_per_launch, index_t{splits} * longest_sum);

    for (index_t first = 0; first < total; first += per_pass)
      launch_pass(whole.slice(first, std::min(per_pass, total - first)), plan, splits);
    return plan;
  }

  /// FFBP's last step. Each subimage's profiles hold cubic B-spline coefficients, and follow those of the one before.
  void project_subimages(const merged_subimages& merged, const projection_plan& plan, sums_view image,
                         bool accumulate) {
    const request work{.bins = merged.bins,
                       .degree = 3,
                       .image = image,
                       .accumulate = accumulate,
                       .subimages = merged.subimages,
                       .merged = merged.terms};
    launch_kernels<3>(work, plan, static_cast<int>(merged.subimages.count), bins_of(merged.bins), merged.pulses);
  }

  /// If there is a `subimage`, the plan's tiles divide it.
  [[nodiscard]] projection_plan choose_plan(const planned_pulses& pulses, int degree, index_t bin_count,
                                            extent subimage = {}) {
    if (!pulses.receivers.empty()) survey_for_general_model();
    constexpr model_costs costs = default_costs<T, space>();
    projection_plan best{direct_shape, {costs.per_pixel[static_cast<int>(range_model::direct)], 1, {}}};
    const bool general = grid_.get().dwells != nullptr || !pulses.receivers.empty();
    for (const auto& survey : surveys_) {
      if (general != (survey.shape.model == range_model::general)) continue;
      if (subimage.width % survey.shape.tile().width != 0 || subimage.height % survey.shape.tile().height != 0)
        continue;
      const bool small = has_small_shape && degree == 1 && survey.shape == small_image_shape;
      if (!small && survey.shape != shape_of(survey.shape.model, degree)) continue;
      if (survey.transposed && (subimage.area() > 0 || survey.shape != best.shape || best.expected.conflicts < 1.05))
        continue;
      if (!survey.transposed && costs.per_pixel[static_cast<int>(survey.shape.model)] >= best.expected.cost) continue;
      const estimate found = estimate_model<T>(survey, pulses, degree, static_cast<int>(bin_count), staged);
      if (survey.transposed) {
        if (found.cost * found.conflicts < best.expected.cost * best.expected.conflicts) best.expected = found;
        continue;
      }
      const bool asked_for = tuning_type::template has<range_model> && found.direct_share < 1;
      // A stripmap always takes the tiled kernel, which skips the pulses outside a tile's dwells.
      if (asked_for || grid_.get().dwells != nullptr || (found.direct_share < 1 && found.cost < best.expected.cost))
        best = {survey.shape, found};
    }
    return best;
  }

  /// The smallest subimage that suits the tiles of the grid's usual models.
  [[nodiscard]] extent smallest_subimage() const {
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
  void survey(tile_shape shape, bool transposed = false) {
    surveys_.push_back({where_, grid_.get(), shape, transposed});
  }

  void survey_for_general_model() {
    constexpr tile_shape shape = shape_of(range_model::general, 1);
    if (tries(shape.model) && (surveys_.empty() || surveys_.back().shape != shape)) survey(shape);
  }

  [[nodiscard]] tiling tiles_of(const tile_shape& shape, pixel_layout pixels = {}, bool in_subimages = false) const {
    if (pixels.transposed) return {{size().height, size().width}, shape.tile()};
    if (shape.model != range_model::direct) return {size(), shape.tile()};
    // The direct kernel alone: a tile is one block's pixels, and a thin image gets thin tiles.
    if (in_subimages) return {size(), {shape.block_x, shape.block_y}};
    const index_t width = std::min(size().width, std::max<index_t>(shape.block_x, shape.threads() / size().height));
    return {size(), {width, shape.threads() / width}};
  }

  /// The pixels that the tiles cover, including those beyond the image's edges.
  [[nodiscard]] double covered(const tile_shape& shape) const {
    return static_cast<double>(tiles_of(shape).count()) * static_cast<double>(shape.tile().area());
  }

  /// Puts the pass's bins and pulses where the kernels can read them.
  void launch_pass(request pass, const projection_plan& plan, int splits) {
    const extent shape = pass.bins.size();
    const auto aligned = align(pass.bins);
    const auto filtered = scratch_.template take<complex<T>>(pass.prefilter ? shape : extent{});
    if (filtered) {
      using segment = prefilter_segment<T, space>;
      backend<space>::for_each(where_, {divide_up(shape.width, segment::length), shape.height},
                               segment{pass.bins, {filtered.get(), shape}, pass.periodic}, 4 * segment::length);
      pass.bins = {filtered.get(), shape};
    }

    const auto bins = readable_bins(pass.bins);
    const auto launch_with = [&](const auto& pulses) {
      pass.degree == 1 ? launch_kernels<1>(pass, plan, splits, bins, pulses)
                       : launch_kernels<3>(pass, plan, splits, bins, pulses);
    };
    if constexpr (policies::in_constant) {
      launch_with(pulse_table<policies::pulses_per_launch>(pass.geometry.pulses));
    } else {
      const projection_pulse* there = pass.geometry.uploaded;
      const auto uploaded =
          scratch_.upload(where_, pass.geometry.pulses.first(there ? 0 : pass.geometry.pulses.size()));
      launch_with(there ? there : uploaded.get());
    }
  }

  auto readable_bins(const bins_view& bins) {
    if constexpr (textured) {
      if (!texture_ || texture_->size().width < bins.width() || texture_->size().height < bins.height())
        texture_.emplace(where_, bins.size());
      aperture::copy(where_, bins, texture_->view().crop({0, 0, bins.width(), bins.height()}));
      return texture_->ref();
    } else {
      return bins_of(bins);
    }
  }

  /// Launches the plan's tiled kernel, then the direct kernel for what that left, and then the sum of any splits.
  template <int Degree, class Bins, class Pulses>
  void launch_kernels(const request& pass, const projection_plan& plan, int most_splits, const Bins& bins,
                      const Pulses& pulses) {
    const auto count = static_cast<int>(pass.bins.height());
    const int per_split = divide_up(count, most_splits);
    const int splits = divide_up(count, per_split);
    const bool in_subimages = pass.subimages.count > 0;
    const tiling tiles = tiles_of(plan.shape, plan.expected.pixels, in_subimages);

    const extent list_size{pass.subimages.size.area() / tiles.tile.area(), pass.subimages.count};
    const auto listed = scratch_.template take<int>(list_size);
    if (listed) backend<space>::for_each(where_, list_size, list_tiles{pass.subimages, tiles, listed.get()}, 16);
    const bool own_tiles = pass.subimages.own_pulses;
    const index_t tiles_per_split = in_subimages ? list_size.area() / (own_tiles ? splits : 1) : tiles.count();

    const auto partial = scratch_.template take<complex<T>>(size(), splits > 1 && !own_tiles ? splits : 0);
    const sums_view sums = partial ? sums_view{partial.get(), size(), 0, {.count = splits}} : pass.image;

    const int words_per_block = 1 + divide_up(per_split, 32);
    const index_t words = plan.shape.model == range_model::direct ? 0 : tiles_per_split * splits * words_per_block;
    const auto marks = scratch_.template take<std::uint32_t>(words);
    if (marks) backend<space>::clear(where_, marks.get(), 4 * words);

    const auto receivers = scratch_.upload(where_, pass.geometry.receivers);
    pixel_grid grid = grid_.get();
    if (plan.expected.pixels.transposed) grid.base = transposed(grid.base);
    const projection_job<T, space, Bins, Pulses> job{
        .grid = grid,
        .sums = sums,
        .accumulate = pass.accumulate && !partial,
        .bins = bins,
        .bin_count = static_cast<int>(pass.bins.width()),
        .periodic = pass.periodic,
        .pulse_count = count,
        .pulses_per_split = per_split,
        .leftovers = {marks.get(), words_per_block, splits},
        .pulses = pulses,
        .general = pass.merged.is_merged() ? pass.merged
                                           : general_terms<T>{receivers.get(), pass.geometry.first, pass.dwell_window},
        .fringe = pass.fringe,
        .layout = plan.expected.pixels,
        .tiles_per_split = tiles_per_split,
        .listed_tiles = listed.get(),
        .own_tiles = own_tiles};
    launch_if_planned<shape_of(range_model::recurrence, Degree), Degree>(job, plan);
    if constexpr (has_small_shape && Degree == 1) launch_if_planned<small_image_shape, Degree>(job, plan);
    launch_if_planned<shape_of(range_model::polynomial, Degree), Degree>(job, plan);
    launch_if_planned<shape_of(range_model::raised, Degree), Degree>(job, plan);
    launch_if_planned<shape_of(range_model::series, Degree), Degree>(job, plan);
    launch_if_planned<shape_of(range_model::exact, Degree), Degree>(job, plan);
    launch_if_planned<shape_of(range_model::general, Degree), Degree>(job, plan);

    direct_program<projection_job<T, space, Bins, Pulses>, direct_shape.threads(), direct_shape.resident_blocks, Degree>
        rest{tiles, job};
    rest.job.accumulate = job.accumulate || plan.shape.model != range_model::direct;
    backend<space>::run_blocks(where_, {tiles_per_split * rest.blocks_per_tile(), splits}, 0, rest);
    if (partial)
      backend<space>::for_each(where_, size(), sum_splits<T, space>{sums, pass.image, pass.accumulate, pass.subimages},
                               splits);
  }

  template <tile_shape Shape, int Degree, class Job>
  void launch_if_planned([[maybe_unused]] const Job& job, [[maybe_unused]] const projection_plan& plan) {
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
