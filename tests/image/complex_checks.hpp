// Complex pixels in filters and resamplers, and volumes in samplers, for any executor.
#pragma once

#include "aperture/image.hpp"
#include "tests/image/oracle.hpp"
#include "tests/image/pictures_on.hpp"
#include "tests/reference/interpolation.hpp"

namespace testing {

struct power {
  APERTURE_HOST_DEVICE float operator()(ap::complex<float> z) const { return norm(z); }
};

inline picture power_of(const picture& parts) {
  return each_value(parts.channel(0), parts.channel(1), [](double re, double im) { return re * re + im * im; });
}

template <class Executor>
void check_complex_pixels(const Executor& where) {
  using number = ap::complex<float>;
  const pictures_on on{where};
  random_source random{7};
  const picture parts = random_picture(random, {75, 43}, {storage::f32, 2});
  const auto field = on.template put<number>(parts);
  auto same = ap::make_image<number>(where, parts.size);
  auto real = ap::make_image<float>(where, parts.size);
  constexpr double rounding = 16 * 300 * 0x1p-24;

  const reference::border edge{ap::border_mode::constant, {3, -4}};
  const float taps[3] = {0.25, 0.5, 0.25};
  const picture smooth = gaussian(parts, 3, 0, storage::f64, edge);
  ap::convolve_separable(where, field, same, taps, taps, {edge.mode, edge.value});
  CHECK(largest_difference(on.get(same), smooth) < rounding);
  check_throws("take no offset", [&] { ap::convolve_separable(where, field, same, taps, taps, {.offset = 1}); });
  ap::apply(where, field, real, ap::stage::gaussian<3>{} | ap::stage::transform{power{}}, {edge.mode, edge.value});
  CHECK(largest_difference(on.get(real), power_of(smooth)) < 1200 * rounding);

  auto wide = ap::make_image<ap::complex<double>>(where, parts.size);
  ap::convert(where, field, wide, {.scale = 2, .offset = 5});
  CHECK(largest_difference(on.get(wide).channel(0), each_value(parts.channel(0), [](double x) { return 2 * x + 5; })) ==
        0);
  CHECK(largest_difference(on.get(wide).channel(1), each_value(parts.channel(1), [](double x) { return 2 * x; })) == 0);
  ap::convert(where, real, same);
  CHECK(largest_difference(on.get(same).channel(0), on.get(real)) == 0);
  CHECK(largest_difference(on.get(same).channel(1), picture{parts.size}) == 0);

  const reference::resizing how{{30, 100}, ap::interpolation::cubic, true};
  auto other = ap::make_image<number>(where, how.size);
  ap::resize(where, field, other, {how.filter, how.antialias});
  CHECK(largest_difference(on.get(other), resize(parts, how)) < rounding);
  check_throws("premultiply needs", [&] { ap::resize(where, field, other, {.premultiply = true}); });
  auto intensity = ap::make_image<float>(where, how.size);
  ap::apply(where, field, intensity, ap::stage::resize{how.filter, how.antialias} | ap::stage::transform{power{}});
  CHECK(largest_difference(on.get(intensity), power_of(resize(parts, how))) < 1200 * rounding);

  ap::apply(where, field, same,
            ap::stage::warp({{1, 0.25, -3}, {0, 1, 0.5}}, {how.filter, edge.mode, edge.value, true}));
  const picture points = reference::projected_points({1, 0.25, -3, 0, 1, 0.5, 0, 0, 1}, {0, 0, 75, 43});
  CHECK(largest_difference(on.get(same), sample(source_of(parts), points, how.filter, edge)) < rounding);
}

template <class Sampler>
struct sample_volume {
  Sampler volume;

  APERTURE_HOST_DEVICE auto operator()(const ap::pixel<double, 3>& at) const { return volume(at[0], at[1], at[2]); }
};

template <class Executor>
void check_volume_sampler(const Executor& where) {
  const pictures_on on{where};
  random_source random{8};
  std::vector<picture> frames(4);
  for (picture& frame : frames) frame = random_picture(random, {6, 5}, {storage::f32, 2});
  const picture points = each_value(picture{{500, 1}, 3}, [&](double) { return between(random, -24, 64) / 8.; });
  const auto volume = on.template put<ap::complex<float>>(frames);
  auto results = ap::make_image<ap::complex<float>>(where, points.size);
  for (int mode = 0; mode < 5; ++mode) {
    const reference::border edge{static_cast<ap::border_mode>(mode), {9, -9}};
    const auto sampler = ap::make_volume_sampler(volume, {edge.mode, edge.value});
    ap::transform(where, on.template put<ap::pixel<double, 3>>(points), results,
                  sample_volume<std::remove_const_t<decltype(sampler)>>{sampler});
    picture want{points.size, 2};
    for (int i = 0; i < 500 * 8 * 2; ++i) {
      const int point = i / 16;
      double weight = 1;
      ap::index_t at[3];
      for (int axis = 0; axis < 3; ++axis) {
        at[axis] = std::lround(std::floor(points(point, 0, axis))) + i / (2 << axis) % 2;
        weight *= 1 - std::abs(points(point, 0, axis) - static_cast<double>(at[axis]));
      }
      const bool beyond = edge.mode == ap::border_mode::constant && (at[2] < 0 || at[2] > 3);
      const ap::index_t frame = edge.mode == ap::border_mode::constant ? at[2] : reference::inside(at[2], 4, edge.mode);
      want(point, 0, i % 2) +=
          weight * (beyond ? edge.value.channel[i % 2] : sample(frames.data()[frame], at[0], at[1], i % 2, edge));
    }
    CHECK(largest_difference(on.get(results), want) < 16 * 300 * 0x1p-24);
  }
}

}  // namespace testing
