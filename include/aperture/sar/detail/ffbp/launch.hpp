// The host side of FFBP: plan a pass, merge level by level, and project the last level's subimages.
#pragma once

#include <algorithm>
#include <vector>

#include "aperture/sar/detail/backprojection/launch.hpp"
#include "aperture/sar/detail/ffbp/kernel.hpp"
#include "aperture/sar/detail/ffbp/plan.hpp"
#include "aperture/sar/formation_options.hpp"

namespace aperture::sar::detail {

/// Marks each subimage that comes near the end of a profile that it would merge.
struct mark_ends {
  static constexpr int pulses_per_call = 64;

  end_test test;
  const vec3* centers;
  const pulse_range* cores;  // or null
  const projection_pulse* pulses;
  const vec3* receivers;  // or null
  index_t first_pulse;
  index_t pulse_count;
  std::uint8_t* marks;

  APERTURE_INLINE void operator()(index_t subimage, index_t call) const {
    for (index_t pulse = call * pulses_per_call; pulse < smaller(pulse_count, (call + 1) * pulses_per_call); ++pulse) {
      if (cores != nullptr && !cores[subimage].holds(first_pulse + pulse)) continue;
      if (test.zone(pulses[pulse], receivers == nullptr ? nullptr : receivers + pulse, centers[subimage]) % 2 == 1)
        return set_mark(marks + subimage);
    }
  }
};

/// A marked subimage of a stripmap merges nothing, so all its pulses are fringe.
struct empty_marked_cores {
  const std::uint8_t* marks;
  pulse_range* cores;

  APERTURE_INLINE void operator()(index_t subimage, index_t /*y*/) const {
    if (marks[subimage] != 0) cores[subimage] = {};
  }
};

struct ffbp_outcome {
  index_t pulses_factorized = 0;
  int levels = 0;
  fallback_reason fallback = fallback_reason::none;
  range_model model = range_model::direct;
};

/// It lives for one call, and borrows the direct engine's kernels and scratch.
template <real T, executor Executor>
class APERTURE_HIDDEN ffbp_engine {
  using space = memory_space_of<Executor>;
  using projector = projection_engine<T, Executor>;
  using request = typename projector::request;
  template <class Element>
  using buffer = typename scratch_pool<space>::template buffer<Element>;

 public:
  ffbp_engine(projector& direct, const cell_boxes& cells)
      : direct_(direct), where_(direct.where()), cells_(cells), scratch_(direct.scratch()) {}

  /// With `or_nothing`, pulses that would be direct from the start are left undone.
  ffbp_outcome project(const request& whole, const profile_band& band, const ffbp_budget& budget,
                       const backprojection_options& options, bool or_nothing) {
    constexpr double cubic_cost = 1.7;
    const double linear_cost = direct_.choose_plan(whole.geometry, whole.degree, whole.bins.width()).expected.cost;
    const double least_cost =
        cells_.has_dwells() ? default_costs<T, space>().per_pixel[static_cast<int>(range_model::general)] : 0;
    ffbp_task task{.options = options.factorization,
                   .budget = budget,
                   .band = band,
                   .window_cycles = whole.dwell_window.terms() - 1,
                   .bin_bytes = sizeof(complex<T>),
                   .make_weights = make_weight_table<T>,
                   .direct_cost = std::max(linear_cost, least_cost) * (whole.degree == 3 ? cubic_cost : 1),
                   .leaf_cost = std::max({linear_cost, least_cost, 1.3}) * cubic_cost,
                   .costs = default_ffbp_costs(where_)};
    if constexpr (std::same_as<space, host_memory>) task.host = where_;
    if (options.method == projection_method::automatic) task.least_saving = task.costs.least_saving;
    ffbp_outcome outcome;
    for (index_t first = 0; first < whole.bins.height();) {
      const pass_plan plan(task, whole.geometry.slice(first, whole.bins.height() - first), whole.bins.width(), cells_);
      if (or_nothing && first == 0 && plan.obstacle != fallback_reason::none) return {.fallback = plan.obstacle};
      request pass = whole.slice(first, plan.pulses);
      if (plan.obstacle == fallback_reason::none) {
        const auto aligned = direct_.align(pass.bins);
        outcome.model = launch_pass(pass, plan, options.factorization.scratch_bytes);
        outcome.pulses_factorized += plan.pulses;
        outcome.levels = std::max(outcome.levels, static_cast<int>(plan.levels.size()));
      } else {
        outcome.model = direct_.project(pass).shape.model;
        outcome.fallback = plan.obstacle;
      }
      first += plan.pulses;
      task.queued_cost = plan.cost;
      task.least_saving = 0;
    }
    return outcome;
  }

 private:
  /// A level's tables, and room for the rows of subimages that are worked on at one time.
  struct level_memory {
    buffer<subaperture> subapertures;
    buffer<merge_weights<T>> weights;
    buffer<int> sources;
    buffer<vec3> receivers;
    buffer<int> kept;
    buffer<vec3> centers;
    buffer<complex<T>> bins;
    buffer<projection_pulse> pulses;
    range_shift<T> shift;
  };

  struct pass_state {
    const request& pass;
    const pass_plan& plan;
    projection_plan leaf_plan;
    std::vector<level_memory> levels{};
    const std::uint8_t* near_ends = nullptr;
    const pulse_range* cores = nullptr;
    general_terms<T> leaf_terms{};
  };

  template <class Element>
  buffer<Element> upload(const std::vector<Element>& values) {
    return scratch_.upload(where_, std::span(values));
  }

  level_memory set_up(const level_plan& level) {
    const merge_weights<T>* weights = std::get<std::unique_ptr<merge_weights<T>[]>>(level.merges.weights).get();
    const index_t profiles = level.rows_at_once * level.subimages.count.width * level.kept();
    return {upload(level.merges.subapertures),
            scratch_.upload(where_, std::span(weights, level.sources.size())),
            upload(level.sources),
            upload(level.receivers),
            upload(level.merges.kept),
            upload(level.subimages.centers),
            scratch_.template take<complex<T>>(extent{level.window(), profiles}),
            scratch_.template take<projection_pulse>(profiles),
            level.shift.design<T>()};
  }

  range_model launch_pass(const request& pass, const pass_plan& plan, index_t scratch_bytes) {
    const auto cores = upload(plan.cores);
    const auto near_ends = mark_near_ends(pass, plan, cores.get());
    project_unmerged(pass, plan, cores.get(), near_ends.get(), scratch_bytes);

    const auto leaf_receivers = upload(plan.leaf_receivers);
    const auto leaf_numbers = upload(plan.leaf_numbers);
    pass_state state{.pass = pass,
                     .plan = plan,
                     .leaf_plan = direct_.choose_plan({plan.leaf_pulses, plan.leaf_receivers, 0, true}, 3, most_bins,
                                                      plan.levels.back().subimages.size),
                     .near_ends = cores ? nullptr : near_ends.get(),
                     .cores = cores.get(),
                     .leaf_terms = {leaf_receivers.get(), pass.geometry.first, pass.dwell_window, leaf_numbers.get(),
                                    plan.levels.back().kept()}};
    state.levels.reserve(plan.levels.size());
    for (const level_plan& level : plan.levels) state.levels.push_back(set_up(level));
    const subimage_profiles<T> collection{
        projector::bins_of(pass.bins), pass.geometry.uploaded, static_cast<int>(pass.bins.width()), 0, 1, 0};
    descend(state, 0, collection, 0, plan.levels[0].subimages.count.height);
    return state.leaf_plan.shape.model;
  }

  /// A mark for each of the last level's subimages, or nothing if none can come near the end of a profile.
  buffer<std::uint8_t> mark_near_ends(const request& pass, const pass_plan& plan, pulse_range* cores) {
    const subimage_layout& leaves = plan.levels.back().subimages;
    const index_t count = leaves.count.area();
    auto marks = scratch_.template take<std::uint8_t>(plan.may_reach_ends ? count : 0);
    if (!marks) return marks;
    const auto centers = upload(leaves.centers);
    const auto receivers = scratch_.upload(where_, pass.geometry.receivers);
    backend<space>::clear(where_, marks.get(), count);
    backend<space>::for_each(where_, {count, divide_up(plan.pulses, mark_ends::pulses_per_call)},
                             mark_ends{plan.ends, centers.get(), cores, pass.geometry.uploaded, receivers.get(),
                                       pass.geometry.first, plan.pulses, marks.get()},
                             4 * mark_ends::pulses_per_call);
    if (cores != nullptr) backend<space>::for_each(where_, {count, 1}, empty_marked_cores{marks.get(), cores});
    return marks;
  }

  /// What cannot be merged is done directly: the fringes of a stripmap's dwells, or subimages at the profiles' ends.
  /// Those are few and would leave a GPU idle, so their pulses are split, in the memory that the levels take later.
  void project_unmerged(request rest, const pass_plan& plan, const pulse_range* cores, const std::uint8_t* near_ends,
                        index_t scratch_bytes) {
    constexpr double least_share = 1. / 128;  // that the plan's estimate resolves
    const subimage_layout& leaves = plan.levels.back().subimages;
    if (cores != nullptr) {
      rest.split_bytes = 0;
      for (const bool after : {false, true}) {
        rest.fringe = {cores, leaves.size, after};
        rest.accumulate = rest.accumulate || after;
        direct_.project(rest);
      }
    } else if (near_ends != nullptr) {
      rest.split_bytes = rest.split_bytes > 0 ? scratch_bytes / 2 : 0;
      rest.subimages = {leaves.size, 0, leaves.count.area(), near_ends, false, std::max(plan.end_share, least_share)};
      direct_.project(rest);
    }
  }

  /// Merges rows [first_row, end_row) of a level's subimages, a few at a time, and recurses depth first to the pixels.
  /// That bounds the scratch memory.
  void descend(const pass_state& state, std::size_t depth, const subimage_profiles<T>& parents, index_t first_row,
               index_t end_row) {
    const pass_plan& plan = state.plan;
    const level_plan& level = plan.levels[depth];
    const level_memory& memory = state.levels[depth];
    const index_t across = level.subimages.count.width;
    end_row = std::min(end_row, level.subimages.count.height);
    const index_t each = divide_up(end_row - first_row, divide_up(end_row - first_row, level.rows_at_once));

    for (index_t row = first_row; row < end_row; row += each) {
      const index_t rows = std::min(each, end_row - row);
      const merge_job<T> job{.parents = parents,
                             .ratio = depth == 0 ? INT32_MAX : plan.ratio,
                             .subapertures = memory.subapertures.get(),
                             .weights = memory.weights.get(),
                             .sources = memory.sources.get(),
                             .receivers = memory.receivers.get(),
                             .kept = memory.kept.get(),
                             .shift = memory.shift,
                             .centers = memory.centers.get(),
                             .cores = state.cores,
                             .first_pulse = state.pass.geometry.first,
                             .bins = memory.bins.get(),
                             .pulses = memory.pulses.get(),
                             .window = level.window(),
                             .per_subimage = level.kept(),
                             .subimages_across = across,
                             .first_row = row,
                             .bins_per_metre = plan.bins_per_metre,
                             .cycles_per_metre = plan.cycles_per_metre};
      if (depth > 0 || plan.even) {
        merge(merge_program<T, space, true>{job}, rows * across, level);
      } else {
        merge(merge_program<T, space, false>{job}, rows * across, level);
      }

      if (depth + 1 < plan.levels.size()) {
        descend(state, depth + 1, job.result(), row * plan.ratio, (row + rows) * plan.ratio);
      } else {
        direct_.project_subimages({{job.bins, {job.window, rows * across * job.per_subimage}},
                                   job.pulses,
                                   state.leaf_terms,
                                   {level.subimages.size, row * across, rows * across, state.near_ends, true}},
                                  state.leaf_plan, state.pass.image, state.pass.accumulate || state.cores != nullptr);
      }
    }
  }

  template <class Program>
  void merge(const Program& program, index_t subimages, const level_plan& level) {
    const block_id grid{subimages * program.blocks_per_subimage(), static_cast<int>(level.merges.subapertures.size())};
    backend<space>::run_blocks(where_, grid, Program::shared_bytes, program);
  }

  projector& direct_;
  const Executor& where_;
  const cell_boxes& cells_;
  scratch_pool<space>& scratch_;
};

}  // namespace aperture::sar::detail
