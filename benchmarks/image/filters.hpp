// Each workload as a user would call it, on either executor.
#pragma once

#include <map>
#include <memory>

#include "aperture/image.hpp"
#include "benchmarks/image/filter_workloads.hpp"

namespace benchmarks {

inline constexpr auto border = ap::border_mode::replicate;

/// The manual's own stencil.
struct brightest {
  template <class Neighbourhood>
  APERTURE_HOST_DEVICE std::uint8_t operator()(const Neighbourhood& around) const {
    std::uint8_t most = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) most = around(dx, dy) > most ? around(dx, dy) : most;
    }
    return most;
  }
};

template <class Executor>
filter library_filter(const Executor& where, const std::string& text) {
  using u8 = std::uint8_t;
  const filter_name name(text);
  const ap::extent window{name.number, name.number};
  // Only the types that are named are compiled.
  const auto on = [&]<class... Pixels>(const auto& call, Pixels... /*types*/) {
    filter chosen;
    static_cast<void>(
        ((name.type == reference::format_of<Pixels>() && (chosen = typed<Pixels, Pixels>(where, call))) || ...));
    return chosen;
  };
  if (name.kind == "gaussian" || name.kind == "sigma") {
    const ap::gaussian_options options{name.sigma(), name.sigma() > 0 ? 0 : name.number, border};
    return on([=](auto in, auto out) { ap::gaussian_blur(where, in, out, options); }, u8{}, ap::rgb8{}, std::uint16_t{},
              float{});
  }
  if (name.kind == "box")
    return on([=](auto in, auto out) { ap::box_blur(where, in, out, window, {border}); }, u8{}, float{});
  if (name.kind == "convolve") {
    const auto taps = std::make_shared<ap::host_image<float>>(convolution_taps(name.number));
    return on([=](auto in, auto out) { ap::convolve(where, in, out, *taps, {border}); }, u8{}, float{});
  }
  if (name.kind == "gray") return typed<ap::rgb8, u8>(where, [=](auto in, auto out) { ap::to_gray(where, in, out); });
  if (name.kind == "edges") {
    return typed<ap::rgb8, u8>(where, [=](auto in, auto out) {
      ap::apply(where, in, out, ap::stage::gray{} | ap::stage::gaussian<3>{} | ap::stage::sobel_magnitude{}, {border});
    });
  }
  const std::map<std::string, filter> of_bytes{
      {"sobel", on([=](auto in, auto out) { ap::sobel_magnitude(where, in, out, {.border = border}); }, u8{})},
      {"own_stencil",
       on([=](auto in, auto out) { ap::apply(where, in, out, ap::stage::stencil<3, 3>(brightest{}), {border}); },
          u8{})},
      {"dilate", on([=](auto in, auto out) { ap::dilate(where, in, out, window); }, u8{})},
      {"median", on(
                     [=](auto in, auto out) {
                       window.width == 3 ? ap::median_blur<3>(where, in, out) : ap::median_blur<5>(where, in, out);
                     },
                     u8{})},
      {"pyramid_down", on([=](auto in, auto out) { ap::pyramid_down(where, in, out, border); }, u8{})},
      {"pyramid_up", on([=](auto in, auto out) { ap::pyramid_up(where, in, out); }, u8{})}};
  return of_bytes.at(name.kind);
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
