// Each resize and warp as a user would call it, on either executor.
#pragma once

#include <memory>

#include "aperture/image/resize.hpp"
#include "aperture/image/warp.hpp"
#include "benchmarks/image/resampling_workloads.hpp"

namespace benchmarks {

template <class Pixel, class Executor>
filter resizer(const Executor& where, const resampling& task) {
  return typed<Pixel, Pixel>(where,
                             [=](auto in, auto out) { ap::resize(where, in, out, {task.filter, task.antialias}); });
}

template <class Pixel, class Executor>
filter rotator(const Executor& where, const resampling& task) {
  return typed<Pixel, Pixel>(where, [=](auto in, auto out) { ap::warp(where, in, out, task.matrix(), {task.filter}); });
}

template <class Pixel, class Executor>
filter remapper(const Executor& where, const resampling& task) {
  const auto points =
      std::make_shared<ap::image<float, ap::memory_space_of<Executor>>>(ap::make_copy(where, task.points()));
  return typed<Pixel, Pixel>(where, [=](auto in, auto out) {
    ap::remap(where, in, out, points->view().frame(0), points->view().frame(1), {task.filter});
  });
}

/// For the resizes, and the rotations of RGB.
template <class Executor>
filter library_resampler(const Executor& where, const resampling& task) {
  if (task.kind == geometry::rotate) return rotator<ap::rgb8>(where, task);
  switch (task.type.bytes()) {
    case 1: return resizer<std::uint8_t>(where, task);
    case 2: return resizer<ap::half>(where, task);
    case 3: return resizer<ap::rgb8>(where, task);
    default: return resizer<float>(where, task);
  }
}

/// "npp/resize_up_u8" for "npp" and "headline/resize_up_u8".
inline std::string peer_row(const char* peer, const resampling& task) {
  return peer + task.name.substr(task.name.find('/'));
}

}  // namespace benchmarks
