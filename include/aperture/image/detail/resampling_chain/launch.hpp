// The host side of a resize or a warp that has pixel ops at its ends. Each launcher takes a source and a sink.
#pragma once

#include "aperture/image/detail/arguments.hpp"
#include "aperture/image/detail/resampling_chain/alpha.hpp"
#include "aperture/image/detail/resampling_chain/kernel.hpp"
#include "aperture/image/detail/warp/coordinate_maps.hpp"
#include "aperture/image/detail/warp/sampling.hpp"

namespace aperture::detail {

template <executor Executor, class Value, class Sink>
APERTURE_HIDDEN void launch_sampling(const Executor& where, const Value& value, const Sink& sink, index_t frames,
                                     int taps) {
  const tile_grid grid(sink.image.size(), frames, resampling_block::columns, resampling_block::rows);
  launch_tiles(where, grid.count(), 0, 40. * taps * static_cast<double>(sink.image.size().area() * frames),
               sampling_program<Value, Sink>{{}, value, sink, grid});
}

template <interpolation Filter, real T, class Image>
struct warped_value {
  Image image;
  matrix_map map;

  APERTURE_INLINE auto operator()(index_t x, index_t y, index_t frame) const {
    const point at = map.line(x, y, frame)(0);
    return image.template sample<Filter, T>(at.x, at.y, frame);
  }
};

/// Tiles get smaller until the taps of the largest box fit in shared memory.
template <class Rule, executor Executor, class Source, class Sink>
APERTURE_HIDDEN void launch_crops_by(const Executor& where, const Source& source, const Sink& sink, index_t frames,
                                     const placement& boxes, const typename Sink::value_type& border) {
  using program = crop_program<Rule, Source, Sink>;
  const resize_rules<Rule> most{Rule{boxes.steepest(true)}, Rule{boxes.steepest(false)}};
  const index_t room = backend<memory_space_of<Executor>>::resources(where, 1).shared_bytes - program::records_start;
  int width = program::columns;
  int height = program::rows;
  while (most.bytes_for(width, height) > room / (height > program::band_height ? program::resident_blocks : 1)) {
    require(width * height > 1, "a resize from ", boxes.largest, " to ", boxes.output,
            " has too many taps to run with other stages; shrink the image with a plain `resize` first");
    const bool shortens = height > program::band_height || width == 1 ||
                          (height > 1 && most.bytes_for(0, height) > most.bytes_for(width, 0));
    (shortens ? height : width) /= 2;
  }
  const tile_grid grid(boxes.output, frames, width, height);
  launch_tiles(where, grid.count(), program::records_start + most.bytes_for(width, height),
               10. * static_cast<double>(most.bytes_for(1, 1) * boxes.output.area() * frames),
               program{{}, source, sink, boxes, border, grid});
}

template <executor Executor, class Source, class Sink>
APERTURE_HIDDEN void launch_crops(const Executor& where, const Source& source, const Sink& sink, index_t frames,
                                  const placement& boxes, const typename Sink::value_type& border) {
  using in = channel_of<typename Source::value_type>;
  using out = channel_of<typename Sink::value_type>;
  if (boxes.filter <= interpolation::linear && !boxes.antialias)
    return launch_crops_by<pair_rule<linear_arithmetic<in, out>>>(where, source, sink, frames, boxes, border);
  launch_crops_by<window_rule<working_type<in, out>>>(where, source, sink, frames, boxes, border);
}

/// Every frame is one box, which fills the output.
inline placement whole_frames(extent input, extent output, interpolation filter, bool antialias) {
  placement boxes{.input = input, .output = output, .filter = filter, .antialias = antialias, .shares_box = true};
  boxes.held[0] = small_box::of({0, 0, input.width, input.height}, input);
  return boxes;
}

}  // namespace aperture::detail
