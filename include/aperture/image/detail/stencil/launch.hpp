// The host side of a chain: one launch where its tiles fit on the chip, and otherwise a launch for each op.
#pragma once

#include <array>

#include "aperture/core/copy.hpp"
#include "aperture/image/detail/stencil/binder.hpp"
#include "aperture/image/detail/stencil/kernel.hpp"

namespace aperture::detail {

/// A pixel op reads the image only at the head of a chain.
template <class Op>
auto as_stencil(const link<Op>& given) {
  if constexpr (Op::kind == op_kind::pixel) {
    return link<pixel_stencil<Op>>{{{}, given.op}, given.outside};
  } else {
    return given;
  }
}

/// Plans and launches one kernel for all the ops. Returns false, having done nothing, if `plan_tiles` finds no tile.
template <pixel_memory Source, executor Executor, class Reader, class First, class... Rest>
APERTURE_HIDDEN bool launch_fused(const Executor& where, const Reader& reader, const chain_job& job, need wanted,
                                  const link<First>& first, const link<Rest>&... rest) {
  constexpr tile_style style = style_of<Executor, Source, First, Rest...>();
  const auto launch = [&]<class... Ops>(const link<Ops>&... links) {
    chain_program<style, Reader, Ops...> program{reader, job, {}, {}, link_list<link<Ops>...>{links...}};
    const std::array facts{op_facts::of<style>(links.op)...};
    const auto resources = [&](int blocks) { return backend<memory_space_of<Executor>>::resources(where, blocks); };
    const std::optional<tile_plan> plan = plan_tiles(style, facts, program.slots, job, wanted, resources);
    if (!plan) return false;
    program.plan = *plan;
    const halo reach = (links.op.reach() + ...);
    const index_t effort = job.region.width * job.region.height * job.frames * (2 + (reach.x + reach.y) / 2);
    launch_tiles(where, plan->grid.count(), plan->shared_bytes, static_cast<double>(effort), program);
    return true;
  };
  if constexpr ((Source == pixel_memory::shared || !style.gpu) && First::kind != op_kind::pixel) {
    return launch(link<staging_op<typename First::input>>{}, first, as_stencil(rest)...);
  } else {
    return launch(first, as_stencil(rest)...);
  }
}

/// The part of the input on which `job.region` depends.
inline rectangle support_of(const chain_job& job, halo reach) {
  const auto along = [&](index_t start, index_t length, index_t margin, index_t whole) {
    const index_t first = std::max<index_t>(start - margin, 0);
    const index_t count = std::min(start + length + margin, whole) - first;
    const bool wraps = job.border == border_mode::wrap && count < length + 2 * margin;
    return wraps ? std::pair{index_t{0}, whole} : std::pair{first, count};
  };
  const auto [x, width] = along(job.region.x, job.region.width, reach.x, job.input_size.width);
  const auto [y, height] = along(job.region.y, job.region.height, reach.y, job.input_size.height);
  return {x, y, width, height};
}

/// With no tile, a stencil of any size fits.
template <pixel_memory Source, executor Executor, class Reader, class Op>
APERTURE_HIDDEN void launch_alone(const Executor& where, const Reader& reader, const chain_job& job,
                                  const link<Op>& only) {
  if constexpr (runs_gpu_tiles<Executor> && Source == pixel_memory::shared && Op::kind == op_kind::any_size) {
    if (!launch_fused<Source>(where, reader, job, need::if_it_fits, only))
      launch_fused<pixel_memory::global>(where, reader, job, need::always, only);
  } else {
    launch_fused<Source>(where, reader, job, need::always, only);
  }
}

/// `reader_at(x)` reads the input for tiles that start at column x.
template <pixel_memory Source, executor Executor, class ReaderAt, class First, class... Rest>
APERTURE_HIDDEN void launch_apart(const Executor& where, const ReaderAt& reader_at, const chain_job& job,
                                  const link<First>& first, const link<Rest>&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    launch_alone<Source>(where, reader_at(job.region.x), job, first);
  } else {
    using space = memory_space_of<Executor>;
    using between = typename First::output;
    const rectangle part = support_of(job, (rest.op.reach() + ...));
    const extent padded{round_up(part.width, 16), part.height};
    scratch_pool<space> scratch(where, scratch_life::call);
    const auto memory = scratch.template take<between>(padded, job.frames);
    const auto image =
        image_view<between, space>{memory.get(), padded, 0, {job.frames}}.crop({0, 0, part.width, part.height});
    launch_alone<Source>(where, reader_at(part.x), chain_job::of(job.input_size, job.border, part, image), first);

    chain_job remainder = job;
    remainder.input_size = image.size();
    remainder.region.x -= part.x;
    remainder.region.y -= part.y;
    launch_apart<Source == pixel_memory::texture ? pixel_memory::shared : Source>(
        where, [&](index_t left) { return reader_of(image, left); }, remainder, rest...);
  }
}

/// A lone stage may have a way round the tiles. Returns whether that did the job.
template <class Out, executor Executor, class ReaderAt, class First, class... Rest>
APERTURE_HIDDEN bool launch_unstaged([[maybe_unused]] const Executor& where, [[maybe_unused]] const ReaderAt& reader_at,
                                     [[maybe_unused]] const chain_job& job,
                                     [[maybe_unused]] const channel_values& border,
                                     [[maybe_unused]] const std::tuple<First, Rest...>& stages) {
  if constexpr (sizeof...(Rest) == 0 &&
                requires(First only) { only.template run_unstaged<Out>(where, reader_at(0), job, border); }) {
    return std::get<0>(stages).template run_unstaged<Out>(where, reader_at(0), job, border);
  } else {
    return false;
  }
}

/// Binds the stages, which checks their options, and runs them.
template <class In, class Out, executor Executor, class ReaderAt, class... Stages>
APERTURE_HIDDEN void launch_stages(const Executor& where, const ReaderAt& reader_at, const chain_job& job,
                                   const channel_values& border_value, const std::tuple<Stages...>& stages) {
  constexpr pixel_memory source = pixel_memory_of<Executor>;
  binder<Executor, tap_memory_of<Executor>> context(where, border_value);
  const auto fused = [&]<class... Ops>(const link<Ops>&... links) {
    if (job.region.width == 0 || job.region.height == 0 || job.frames == 0) return;
    if (launch_unstaged<Out>(where, reader_at, job, border_value, stages)) return;
    constexpr bool any_size = (has_any_size(Ops::kind) || ...);
    const need wanted = any_size ? need::if_it_pays : need::always;
    if (!context.overflowed() && launch_fused<source>(where, reader_at(job.region.x), job, wanted, links...)) return;
    if constexpr (any_size) {
      binder<Executor, tap_memory::global> roomy(where, border_value);
      std::apply([&](const auto&... each) { launch_apart<source>(where, reader_at, job, each...); },
                 bind_stages<In, Out>(roomy, stages));
    }
  };
  std::apply(fused, bind_stages<In, Out>(context, stages));
}

}  // namespace aperture::detail
