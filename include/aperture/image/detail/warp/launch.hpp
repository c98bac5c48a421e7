// The host side of a warp or a remap.
#pragma once

#include "aperture/image/detail/arguments.hpp"
#include "aperture/image/detail/warp/coordinate_maps.hpp"
#include "aperture/image/detail/warp/cpu.hpp"

namespace aperture::detail {

template <interpolation Filter, warp_source Source, executor Executor, class Image, class Map, class Out, class Space>
APERTURE_HIDDEN void launch_warp(const Executor& where, const Image& image, const Map& map,
                                 const image_view<Out, Space>& output) {
  using in = typename Image::pixel_type;
  constexpr tile_style style = warp_style<Executor, in, Out, !std::same_as<Map, matrix_map>>();
  constexpr int taps = footprint<Filter>::taps;
  constexpr int width = style.block_x * style.columns;
  constexpr int height = style.block_y * std::max(style.pixels / style.columns, 1);
  const warp_plan plan = plan_warp<Source, in, Out>(style, {width, height}, taps, [&] {
    return backend<Space>::resources(where, style.resident_blocks).shared_bytes;
  });
  const tile_grid grid(output.size(), output.frames(), width, height);
  const double effort =
      static_cast<double>(output.size().area() * output.frames()) * (20 + 4 * taps * taps * channel_count<in>);
  launch_tiles(where, grid.count(), plan.box_start + plan.box_bytes, effort,
               warp_program<style, Filter, Source, Image, Map, Out, Space>{image, map, output, grid, plan});
}

/// Calls `use(source, image)` with the input as the tuning says to read it.
template <executor Executor, class In, class Out, class Space, class Use>
APERTURE_HIDDEN void with_bordered_image(std::string_view name, const Executor& where, const In& input,
                                         const image_view<Out, Space>& output, border_mode border,
                                         const channel_values& border_value, const Use& use) {
  using in = typename view_of<const In>::value_type;
  const image_view<const in, Space> source = as_view(input);
  const auto read = [&]<warp_source Source, class Reader>(const Reader& reader) {
    use(std::integral_constant<warp_source, Source>{},
        bordered_image<in, Reader>{reader, source.size(), border, pixel_of<in>(border_value)});
  };
  if constexpr (filters_in_hardware<Executor>) {
    const auto reader = texture_reader_of(name, input, output);
    static_assert(decltype(reader.texture)::can_filter, "the texture unit cannot filter three channels or double");
    read.template operator()<warp_source::filtered>(reader);
  } else if constexpr (pixel_memory_of<Executor> == pixel_memory::texture) {
    read.template operator()<warp_source::image>(texture_reader_of(name, input, output));
  } else {
    constexpr bool staged = runs_gpu_tiles<Executor> && pixel_memory_of<Executor> == pixel_memory::shared;
    const safe_input<in, Executor> safe(where, source, output, false);
    read.template operator()<staged ? warp_source::staged : warp_source::image>(reader_of(safe.view()));
  }
}

/// Only the kernels of `Filters` are compiled.
template <interpolation... Filters, executor Executor, class In, class Out, class Space, class Map, class Options>
APERTURE_HIDDEN void run_warp(std::string_view name, const Executor& where, const In& input,
                              const image_view<Out, Space>& output, const Map& map, const Options& options) {
  require_border(name, options.border);
  require(((options.filter == Filters) || ...), name, ": filter is ", static_cast<int>(options.filter),
          filters_in_hardware<Executor> ? ", but the texture unit filters only linearly"
                                        : ", but must be nearest, linear, cubic or lanczos");
  if (!check_resampling(name, as_view(input), output)) return;
  with_bordered_image(
      name, where, input, output, options.border, options.border_value, [&]<class Source>(Source, const auto& image) {
        ((options.filter == Filters ? launch_warp<Filters, Source::value>(where, image, map, output) : void()), ...);
      });
}

/// With every filter that the tuning allows.
template <executor Executor, class In, class Out, class Space, class Map, class Options>
APERTURE_HIDDEN void run_any_warp(std::string_view name, const Executor& where, const In& input,
                                  const image_view<Out, Space>& output, const Map& map, const Options& options) {
  using enum interpolation;
  if constexpr (filters_in_hardware<Executor>) {
    run_warp<linear>(name, where, input, output, map, options);
  } else {
    run_warp<nearest, linear, cubic, lanczos>(name, where, as_parts(input), as_parts(output), map, options);
  }
}

}  // namespace aperture::detail
