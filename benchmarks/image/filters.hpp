// Each workload as a user would call it, on either executor.
#pragma once

#include <memory>
#include <utility>

#include "aperture/image/derivatives.hpp"
#include "aperture/image/pointwise.hpp"
#include "aperture/image/smoothing.hpp"
#include "benchmarks/image/filter_workloads.hpp"

namespace benchmarks {

inline constexpr auto border = ap::border_mode::replicate;

template <class Executor>
named_filters library_filters(const Executor& where) {
  using u8 = std::uint8_t;
  const auto gaussian = [=](int size) {
    return [=](auto in, auto out) { ap::gaussian_blur(where, in, out, {.size = size, .border = border}); };
  };
  const auto convolve = [=](int size) {
    return typed<float, float>(where, [where, taps = std::make_shared<ap::host_image<float>>(convolution_taps(size))](
                                          auto in, auto out) { ap::convolve(where, in, out, *taps, {border}); });
  };
  const auto edges = [=](auto in, auto out) {
    ap::apply(where, in, out, ap::stage::gray{} | ap::stage::gaussian<3>{} | ap::stage::sobel_magnitude{}, {border});
  };
  return {{"sobel_u8",
           typed<u8, u8>(where, [=](auto in, auto out) { ap::sobel_magnitude(where, in, out, {.border = border}); })},
          {"gaussian3_u8", typed<u8, u8>(where, gaussian(3))},
          {"gaussian5_u8", typed<u8, u8>(where, gaussian(5))},
          {"gray_u8", typed<ap::rgb8, u8>(where, [=](auto in, auto out) { ap::to_gray(where, in, out); })},
          {"gaussian5_rgb8", typed<ap::rgb8, ap::rgb8>(where, gaussian(5))},
          {"edges_rgb8", typed<ap::rgb8, u8>(where, edges)},
          {"gaussian5_f32", typed<float, float>(where, gaussian(5))},
          {"gaussian31_f32", typed<float, float>(where, gaussian(31))},
          {"convolve3_f32", convolve(3)},
          {"convolve5_f32", convolve(5)},
          {"convolve7_f32", convolve(7)}};
}

/// `edges_rgb8` as three calls, with two images between them.
template <class Executor>
filter separate_edges(const Executor& where) {
  const auto between = std::make_shared<ap::image<std::uint8_t, ap::memory_space_of<Executor>>>();
  return typed<ap::rgb8, std::uint8_t>(where, [=](auto in, auto out) {
    if (between->size() != in.size()) *between = {where, in.size(), 2};
    const auto grey = between->view().frame(0);
    const auto smooth = between->view().frame(1);
    ap::to_gray(where, in, grey);
    ap::gaussian_blur(where, grey, smooth, {.size = 3, .border = border});
    ap::sobel_magnitude(where, smooth, out, {.border = border});
  });
}

}  // namespace benchmarks
