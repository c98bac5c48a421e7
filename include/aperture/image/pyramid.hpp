// The two steps of a Gaussian pyramid, as OpenCV's `pyrDown` and `pyrUp`. Integer pixels are the same as theirs.
#pragma once

#include "aperture/image/detail/arguments.hpp"
#include "aperture/image/detail/pyramid/kernel.hpp"

namespace aperture {
namespace detail {

template <pyramid_step Step, executor Executor, class In, class Out>
APERTURE_HIDDEN void run_pyramid(std::string_view name, const Executor& where, const In& input, Out&& output,
                                 border_mode border) {
  if constexpr (passes_checks<Executor, In, Out>) {
    using pixel = typename view_of<const In>::value_type;
    static_assert(std::same_as<pixel, typename view_of<Out>::value_type>, "a pyramid's levels have one pixel type");
    static_assert(Executor::tuning_type::template has_only<rehearsal_kind>, "a pyramid takes no tuning");
    const auto source = readable(input);
    const auto target = as_view(output);
    require_border(name, border);
    const bool goes_down = Step == pyramid_step::down;
    const extent large = goes_down ? source.size() : target.size();
    const extent small = goes_down ? target.size() : source.size();
    const auto is_half = [&](index_t part, index_t whole) {
      return part == divide_up(whole, 2) || (goes_down && part == whole / 2);
    };
    require(is_half(small.width, large.width) && is_half(small.height, large.height), name, ": the output is ",
            target.size(), ", but each side must be ", goes_down ? "half of" : "twice, or one less than twice,",
            " that of the input, which is ", source.size());
    if (!check_resampling(name, source, target)) return;

    constexpr tile_style style =
        runs_gpu_tiles<Executor>
            ? tile_style{.block_x = 32, .block_y = 8, .resident_blocks = sizeof(pixel) <= 4 ? 4 : 2}
            : tile_style{.gpu = false};
    const safe_input<pixel, Executor> safe(where, source, target, false);
    const pyramid_program<style, Step, pixel, memory_space_of<Executor>> program{reader_of(safe.view()), target,
                                                                                 border};
    launch_tiles(where, program.grid.count(), program.shared_bytes(),
                 2. * static_cast<double>(large.area() * source.frames()), program);
  }
}

}  // namespace detail

/// Blurs by 1 4 6 4 1 and keeps the even pixels. Each side of the output is half the input's, rounded either way.
/// A constant border is 0. Throws `argument_error` for any other size.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void pyramid_down(const Executor& where, const In& input, Out&& output,
                                  border_mode border = border_mode::mirror) {
  detail::run_pyramid<detail::pyramid_step::down>("pyramid_down", where, detail::as_parts(input),
                                                  detail::as_parts(output), border);
}

/// Puts the pixels at the even places, and interpolates by the same taps. Each side of the output is twice the input's,
/// or one less, so that it can undo any `pyramid_down` that rounded up. Throws `argument_error` for any other size.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void pyramid_up(const Executor& where, const In& input, Out&& output) {
  detail::run_pyramid<detail::pyramid_step::up>("pyramid_up", where, detail::as_parts(input), detail::as_parts(output),
                                                border_mode::replicate);
}

}  // namespace aperture
