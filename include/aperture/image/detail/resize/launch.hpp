// The host side of a resize: which kernel runs, and with which taps.
#pragma once

#include "aperture/image/detail/resize/cpu.hpp"
#include "aperture/image/detail/resize/kernel_tall_sums.hpp"

namespace aperture::detail {

/// The widest access that suits every row.
template <class T, class Space>
int alignment_of(const image_view<T, Space>& image) {
  int bytes = 16;
  while (!image.is_aligned(bytes)) bytes /= 2;
  return bytes;
}

template <tile_style Style, executor Executor, class Job, class Taps>
APERTURE_HIDDEN resize_facts facts_of(const Executor& where, const Job& job, const Taps& taps) {
  const block_resources resources = backend<memory_space_of<Executor>>::resources(where, Style.resident_blocks);
  const auto tap_bytes = [&taps](int columns, int rows) { return taps.shared_bytes(columns, rows); };
  return {Style, job.across, job.down, job.channels, job.output.frames(), resources, tap_bytes};
}

/// The CPU's few, large tiles share one table.
template <class Executor>
inline constexpr tap_memory resize_tap_memory =
    tap_memory_of<Executor> != tap_memory::automatic ? tap_memory_of<Executor>
    : runs_gpu_tiles<Executor>                       ? tap_memory::computed
                                                     : tap_memory::global;

template <executor Executor, class Job>
APERTURE_HIDDEN void resize_with_two_taps(const Executor& where, const Job& job) {
  using in = typename Job::in;
  using out = typename Job::out;
  using rule = pair_rule<linear_arithmetic<in, out>>;
  constexpr tile_style style = two_tap_style<Executor, in, out>();
  constexpr bool staged = style.gpu && Job::addressable && pixel_memory_of<Executor> == pixel_memory::shared;
  const resize_rules<rule> rules{{job.across}, {job.down}};
  with_taps<resize_tap_memory<Executor>>(where, rules, job.size(), [&]<class Taps>(const Taps& taps) {
    const two_tap_plan plan =
        plan_two_taps(facts_of<style>(where, job, taps), staged, sizeof(in), sizeof(out), alignment_of(job.output));
    const tile_grid grid(job.output.size(), job.output.frames(), plan.width, plan.height);
    launch_tiles(where, grid.count(), plan.shared_bytes, 4 * job.output_channels(),
                 two_tap_program<style, staged, Job, Taps>{{job, plan, grid, taps}});
  });
}

/// The vertical pass is the faster, so it comes first, unless the other order gives a much smaller intermediate image.
template <executor Executor, class Input, class Out, class Space>
APERTURE_HIDDEN void resize_in_passes(const Executor& where, const resize_job<Input, Out, Space>& job) {
  using rule = window_rule<double>;
  const resize_rules<rule> rules{rule(job.across), rule(job.down)};
  const extent shorter{job.input_width(), job.down.to};
  const extent narrower{job.output.width(), job.down.from};
  const bool down_first = shorter.area() <= std::max(narrower.area(), shorter.width * job.down.from / 8);
  const extent size = down_first ? shorter : narrower;
  constexpr bool gpu = runs_gpu_tiles<Executor>;
  constexpr bool has_tall_sums = sizeof(typename Input::value_type) == 1 && !std::same_as<Out, double>;
  using between = std::conditional_t<has_tall_sums, float, double>;
  middle_image<between, gpu> middle{nullptr, size, job.output.frames(), gpu && down_first};
  scratch_pool<Space> scratch(where, scratch_life::call);
  const auto memory = scratch.template take<between>(middle.padded(), middle.frames());
  middle.data = memory.get();

  const auto records = scratch.template take<std::byte>(rules.bytes_for(job.across.to, job.down.to));
  write_table(where, rules, job.size(), records.get());

  const auto table = [&](bool vertical) -> tap_table<tap_window<double>, index_t> {
    return {records.get() + rules.bytes_for(vertical ? job.across.to : 0, 0),
            (vertical ? rules.down : rules.across).record_bytes()};
  };
  const auto pass = [&]<class From, class To>(const From& from, const To& to, bool vertical, bool transposed) {
    const pass_program<gpu, From, To> program{from, to, table(vertical), vertical, job.channels, transposed};
    const int taps = (vertical ? rules.down : rules.across).most_taps();
    launch_tiles(where, program.grid.count(), 0, static_cast<double>(to.size().area() * to.frames()) * taps, program);
  };
  if (!has_tall_sums || !down_first) {
    pass(job.input, middle, down_first, false);
  } else if constexpr (has_tall_sums) {
    const tall_sum_program<gpu, Input> program{job.input, middle, table(true)};
    launch_tiles(where, program.grid.count(), program.shared_bytes,
                 static_cast<double>(size.area() * middle.frames()) * rules.down.most_taps(), program);
  }
  pass(middle, job.output, !down_first, middle.transposed);
}

template <executor Executor, class Job>
APERTURE_HIDDEN void resize_with_many_taps(const Executor& where, const Job& job) {
  using in = typename Job::in;
  using sum = working_type<in, typename Job::out>;
  constexpr tile_style style = many_tap_style<Executor, in, sum>();
  const resize_rules<window_rule<sum>> rules{window_rule<sum>(job.across), window_rule<sum>(job.down)};
  if (std::max(rules.across.most_taps(), rules.down.most_taps()) > most_tiled_taps) return resize_in_passes(where, job);

  bool aligned = false;
  if constexpr (Job::addressable) aligned = job.input.is_aligned(widest_access(style.columns * sizeof(in)));
  with_taps<resize_tap_memory<Executor>>(where, rules, job.size(), [&]<class Taps>(const Taps& taps) {
    const many_tap_plan plan = plan_many_taps(facts_of<style>(where, job, taps), rules.across.most_taps(), sizeof(sum));
    const tile_grid grid(job.output.size(), job.output.frames(), plan.width, plan.height);
    const double taps_each = rules.across.most_taps() + job.across.scale * rules.down.most_taps();
    launch_tiles(where, grid.count(), plan.shared_bytes, taps_each * job.output_channels(),
                 many_tap_program<style, Job, Taps>{{job, plan, grid, aligned, taps}});
  });
}

template <executor Executor, class Job>
APERTURE_HIDDEN void launch_resize(const Executor& where, const Job& job) {
  if (job.across.filter <= interpolation::linear && !job.across.antialias) return resize_with_two_taps(where, job);
  resize_with_many_taps(where, job);
}

}  // namespace aperture::detail
