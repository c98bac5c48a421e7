// The instruments for any executor. Stacks go through in batches, so the device needs room for only a few frames.
#pragma once

#include "examples/optics/instruments.hpp"
#include "examples/support/on_executor.hpp"
#include "examples/support/program.hpp"

namespace instruments {

template <class T>
double canvas_bytes(ap::extent canvas) {
  return static_cast<double>(canvas.area()) * sizeof(ap::complex<T>);
}

template <class Pixel>
ap::host_view<Pixel> some_frames(ap::host_view<Pixel> all, ap::index_t first, ap::index_t count) {
  return {all.frame(first).data(), all.size(), all.pitch(), {count, all.frame_stride()}};
}

template <class T, class Executor>
void require_room_for(double canvases, ap::extent canvas) {
  if constexpr (std::same_as<Executor, ap::cpu>) {
    support::require_host_memory(canvases * canvas_bytes<T>(canvas),
                                 support::message("a canvas of ", canvas, " pixels"));
  }
}

template <class T, class Executor>
void observe_on(ap::host_view<T> frames, microscope_setup setup) {
  const Executor where;
  const auto observe_with = [&](auto& options) {
    const ap::extent canvas = ap::optics::canvas_for(frames.size(), options);
    require_room_for<T, Executor>(3, canvas);
    const auto fitting = static_cast<ap::index_t>(std::min(1e8 / canvas_bytes<T>(canvas), 256.));
    options.frames = std::clamp<ap::index_t>(fitting, 1, frames.frames());
    auto microscope = ap::optics::make_microscope<T>(where, frames.size(), options);
    for (ap::index_t first = 0; first < frames.frames(); first += options.frames) {
      const auto batch = some_frames(frames, first, std::min(options.frames, frames.frames() - first));
      support::run_on<Executor, T, T>(where, batch, batch, [&](auto in, auto out) { microscope.observe(in, out); });
    }
  };
  std::visit(observe_with, setup);
}

template <class T, class Executor>
void refocus_on(ap::host_view<const ap::complex<T>> field, ap::host_view<ap::complex<T>> planes,
                const ap::optics::propagation_options& options, std::span<const double> distances) {
  const Executor where;
  require_room_for<T, Executor>(4.25, ap::optics::canvas_for(field.size(), options));
  auto propagator = ap::optics::make_propagator<T>(where, field.size(), options);
  for (ap::index_t frame = 0; frame < field.frames(); ++frame) {
    support::run_on(where, field.frame(frame),
                    some_frames(planes, frame * std::ssize(distances), std::ssize(distances)),
                    [&](auto in, auto out) { propagator.focal_stack(in, out, distances); });
  }
}

}  // namespace instruments
