// Boxes from a 1080p NV12 frame, as normalised planes of `half`.
#pragma once

#include "aperture/image/pointwise.hpp"
#include "aperture/image/resampling_stages.hpp"
#include "benchmarks/image/workloads.hpp"

namespace benchmarks {

inline constexpr ap::stage::normalize imagenet{.scale = {1 / 58.395, 1 / 57.12, 1 / 57.375},
                                               .offset = {-2.118, -2.036, -1.804}};

/// 64 of them, with sides of 50 to 600 pixels.
const std::vector<ap::rectangle>& network_boxes();

workload network_workload();

template <class Executor>
filter network_input(const Executor& where) {
  return typed<std::uint8_t, ap::half>(where, [=](auto surface, auto tensor) {
    ap::apply(where, ap::as_nv12(surface, ap::ycbcr::bt709_limited), ap::as_planar(tensor),
              ap::stage::crops(network_boxes()) | imagenet);
  });
}

}  // namespace benchmarks
