// Chains that resample, NV12, planes and alpha, for any executor. Separate calls on the CPU give the bits to match.
#pragma once

#include "aperture/image.hpp"
#include "tests/image/pictures_on.hpp"
#include "tests/image/resampling_trials.hpp"

namespace testing {

inline picture resized(const picture& input, format type, const resampling& asked) {
  static const resampler_rig rig = cpu_resamplers();
  return resample(rig, rig.find(method::resize, type, asked.filter), asked, input);
}

/// The standards' formulae, with no rounding.
inline picture rgb_of(const picture& luma, const picture& chroma, ap::ycbcr standard) {
  const bool limited = standard == ap::ycbcr::bt601_limited || standard == ap::ycbcr::bt709_limited;
  const double kr = standard <= ap::ycbcr::bt601_full ? 0.299 : 0.2126;
  const double kb = standard <= ap::ycbcr::bt601_full ? 0.114 : 0.0722;
  picture rgb{luma.size, 3};
  for (ap::index_t y = 0; y < luma.size.height; ++y) {
    for (ap::index_t x = 0; x < luma.size.width; ++x) {
      const double level = limited ? std::max(luma(x, y) - 16, 0.) / 219 : luma(x, y) / 255;
      const double blue = level + 2 * (1 - kb) * (chroma(x / 2, y / 2, 0) - 128) / (limited ? 224 : 255);
      const double red = level + 2 * (1 - kr) * (chroma(x / 2, y / 2, 1) - 128) / (limited ? 224 : 255);
      const double green = (level - kr * red - kb * blue) / (1 - kr - kb);
      for (int c = 0; const double value : {red, green, blue}) rgb(x, y, c++) = std::clamp(255 * value, 0., 255.);
    }
  }
  return rgb;
}

template <class Executor>
void check_nv12(const Executor& where) {
  const pictures_on on{where};
  random_source random{1};
  const picture luma = random_picture(random, {101, 37}, {storage::u8});
  const picture chroma = random_picture(random, {51, 19}, {storage::u8, 2});
  const auto ys = on.template put<u8>(luma);
  const auto pairs = on.template put<ap::pixel<u8, 2>>(chroma);
  auto rgb = ap::make_image<ap::rgb8>(where, luma.size);
  using enum ap::ycbcr;
  for (const ap::ycbcr standard : {bt601_limited, bt601_full, bt709_limited, bt709_full}) {
    ap::apply(where, ap::as_nv12(ys, pairs, standard), rgb, ap::stage::convert<u8>{});
    // OpenCV's weights have three decimals.
    CHECK(largest_difference(on.get(rgb), rgb_of(luma, chroma, standard)) < (standard == bt601_limited ? 0.75 : 0.501));
  }
  check_throws("the chroma is 50 x 19, but must be 51 x 19",
               [&] { ap::as_nv12(ys, pairs.crop({0, 0, 50, 19}), bt709_full); });
  check_throws("the surface is 101 x 37", [&] { ap::as_nv12(ys, bt709_full); });
  check_throws("must have 1 of 101 x 37", [&] {
    ap::apply(where, ap::as_nv12(ys, pairs, bt709_full), rgb.crop({0, 0, 9, 9}), ap::stage::convert<u8>{});
  });
}

inline picture cropped(const picture& rgb, const ap::rectangle& box, ap::extent size, const ap::crop_options& options) {
  picture result{size, 3};
  for (std::size_t i = 0; i < result.values.size(); ++i) result.values[i] = options.border_value.channel[i % 3];
  const ap::index_t left = std::max<ap::index_t>(box.x, 0);
  const ap::index_t top = std::max<ap::index_t>(box.y, 0);
  const ap::rectangle part{left, top, std::min(box.x + box.width, rgb.size.width) - left,
                           std::min(box.y + box.height, rgb.size.height) - top};
  if (part.width <= 0 || part.height <= 0) return result;
  ap::extent inner = size;
  if (options.letterbox) {
    const auto scaled = [](ap::index_t side, ap::index_t to, ap::index_t from) {
      return std::max(1L, std::lround(static_cast<double>(side * to) / static_cast<double>(from)));
    };
    if (part.width * size.height > part.height * size.width) {
      inner.height = scaled(part.height, size.width, part.width);
    } else {
      inner.width = scaled(part.width, size.height, part.height);
    }
  }
  const picture shown = resized(rgb.crop(part), {storage::u8, 3}, {inner, options.filter, options.antialias});
  for (ap::index_t i = 0; i < 3 * inner.area(); ++i) {
    result((size.width - inner.width) / 2 + i / 3 % inner.width, (size.height - inner.height) / 2 + i / 3 / inner.width,
           static_cast<int>(i % 3)) = shown.values[static_cast<std::size_t>(i)];
  }
  return result;
}

template <class Executor>
void check_crops(const Executor& where) {
  const pictures_on on{where};
  random_source random{2};
  const auto surface = on.template put<u8>(random_picture(random, {420, 180}, {storage::u8}));
  const auto frame = ap::as_nv12(surface.crop({2, 0, 400, 180}), ap::ycbcr::bt709_limited);
  auto colours = ap::make_image<ap::rgb8>(where, {400, 120});
  ap::apply(where, frame, colours, ap::stage::convert<u8>{});
  const picture rgb = on.get(colours);
  const ap::stage::normalize normalize{.scale = {0.017, 0.018, 0.019}, .offset = {-2.1, -2, -1.8}};

  for (int trial = 0; trial < 40; ++trial) {
    const ap::crop_options options{
        static_cast<ap::interpolation>(trial % 5), trial / 5 % 2 == 1, trial / 10 % 2 == 1, {114, 7, 250}};
    const ap::extent size{between(random, 20, 80), between(random, 8, 70)};
    std::vector<ap::rectangle> boxes{{0, 0, 400, 120}, {5, 5, 0, 9}, {400, 0, 9, 9}, {9, 9, -4, 4}, {0, 50, 400, 1}};
    while (std::ssize(boxes) < (trial == 1 ? 130 : 9))
      boxes.push_back(
          {between(random, -20, 380), between(random, -20, 110), between(random, 1, 300), between(random, 1, 100)});
    auto tensor = ap::make_image<ap::half>(where, size, 3 * std::ssize(boxes));
    const auto listed = ap::make_copy(where, ap::make_host_view(boxes.data(), {std::ssize(boxes), 1}));
    if (trial < 20) {
      ap::apply(where, frame, ap::as_planar(tensor), ap::stage::crops(boxes, options) | normalize);
    } else {
      ap::apply(where, frame, ap::as_planar(tensor), ap::stage::crops(listed, options) | normalize);
    }
    for (int plane = 0; const ap::rectangle& box : boxes) {
      const picture want = cropped(rgb, box, size, options);
      for (const int c : {0, 1, 2}) {
        const auto normalized = [&](double value) {
          return stored_as(std::fma(static_cast<float>(value), static_cast<float>(normalize.scale.channel[c]),
                                    static_cast<float>(normalize.offset.channel[c])),
                           storage::f16);
        };
        INFO("trial ", trial, ", plane ", plane);
        CHECK(largest_difference(on.get(tensor, plane++), each_value(want.channel(c), normalized)) == 0);
      }
    }
  }

  const auto refuses = [&](const char* words, ap::index_t planes, const ap::stencil_options& options = {}) {
    auto tensor = ap::make_image<ap::half>(where, {4, 4}, planes);
    const std::vector<ap::rectangle> two(2);
    check_throws(words,
                 [&] { ap::apply(where, frame, ap::as_planar(tensor), ap::stage::crops(two) | normalize, options); });
  };
  refuses("7 planes, which is no multiple of 3", 7);
  refuses("1 frames, but there are 2 boxes", 3);
  refuses("takes no region", 6, {.region = ap::rectangle{}});
}

struct nan_if_dark {
  APERTURE_HOST_DEVICE float operator()(u8 level) const { return level == 7 ? NAN : static_cast<float>(level) / 4; }
};

template <class Executor>
void check_stages_around_resize(const Executor& where) {
  namespace stage = ap::stage;
  const pictures_on on{where};
  random_source random{3};
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector frames(
        2, random_picture(random, {between(random, 1, 700), between(random, 1, 90)}, {storage::u8, 3}));
    const resampling asked{
        {between(random, 40, 99), between(random, 5, 99)}, static_cast<ap::interpolation>(trial % 5), trial % 2 == 1};
    auto output = ap::make_image<i16>(where, asked.size, 2);
    ap::apply(where, on.template put<ap::rgb8>(frames), output,
              stage::gray{} | stage::transform{nan_if_dark{}} | stage::resize{asked.filter, asked.antialias} |
                  stage::convert<i16>{.scale = 256, .offset = -8192});
    const picture levels =
        each_value(gray(frames[1], storage::u8), [](double x) { return nan_if_dark{}(static_cast<u8>(x)); });
    const picture want = each_value(resized(levels, {storage::f32}, asked),
                                    [](double x) { return std::fma(static_cast<float>(x), 256.F, -8192.F); });
    CHECK_MESSAGE(largest_difference(on.get(output, 1), stored_as(want, storage::i16)) == 0, "trial ", trial);
  }
}

template <class Executor>
void check_stages_around_warp(const Executor& where) {
  const pictures_on on{where};
  const resampler_rig rig = cpu_resamplers();
  random_source random{4};
  for (int trial = 0; trial < 24; ++trial) {
    const picture input = random_picture(random, {between(random, 1, 90), between(random, 1, 70)}, {storage::u8, 3});
    const resampler& separate = rig.find(method::warp, {storage::u8, 3});
    const resampling asked =
        random_resampling(random, separate, input.size, {between(random, 1, 90), between(random, 1, 70)});
    auto output = ap::make_image<u8>(where, asked.size);
    ap::apply(where, on.template put<ap::rgb8>(input), output,
              ap::stage::warp(asked.matrix, {asked.filter, asked.edge.mode, asked.edge.value, asked.inverse}) |
                  ap::stage::gray{});
    CHECK(largest_difference(on.get(output), gray(resample(rig, separate, asked, input), storage::u8)) == 0);
  }
}

/// It also has a box for each frame, in place.
template <class Executor>
void check_stencils_around_crops(const Executor& where) {
  namespace stage = ap::stage;
  const pictures_on on{where};
  random_source random{5};
  const ap::extent size{50, 41};
  const std::vector frames{random_picture(random, size, {storage::u8, 3}),
                           random_picture(random, size, {storage::u8, 3})};
  const std::vector<ap::rectangle> boxes{{3, 4, 30, 20}, {10, 0, 40, 41}};
  const reference::border wrap{ap::border_mode::wrap};
  auto image = on.template put<ap::rgb8>(frames);
  auto planes = ap::make_image<u8>(where, size, 6);
  ap::apply(where, image, ap::as_planar(planes), stage::gaussian<3>{} | stage::crops(boxes) | stage::gaussian<3>{},
            {wrap.mode});
  const picture want =
      gaussian(cropped(gaussian(frames[1], 3, 0, storage::u8, wrap), boxes[1], size, {}), 3, 0, storage::u8, wrap);
  CHECK(largest_difference(on.get(planes, 5), want.channel(2)) == 0);

  ap::apply(where, image, image, stage::crops(boxes));
  CHECK(largest_difference(on.get(image), cropped(frames[0], boxes[0], size, {})) == 0);
}

/// Calls `resample` on colours times alpha, and divides its result.
inline picture by_alpha(picture image, const std::function<picture(const picture&)>& resample) {
  for (std::size_t i = 0; i < image.values.size(); ++i) image.values[i] *= i % 4 < 3 ? image.values[i | 3U] : 1;
  image = resample(image);
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    if (i % 4 < 3) image.values[i] = image.values[i | 3U] > 0 ? image.values[i] / image.values[i | 3U] : 0;
  }
  return image;
}

template <class Executor>
void check_premultiplied(const Executor& where) {
  const pictures_on on{where};
  random_source random{6};
  const picture logo = random_picture(random, {61, 45}, {storage::u8, 4});
  const auto input = on.template put<ap::rgba8>(logo);
  for (const reference::resizing& how : {reference::resizing{{122, 90}}, {{20, 16}, ap::interpolation::area}}) {
    auto output = ap::make_image<ap::rgba8>(where, how.size);
    ap::resize(where, input, output, {.filter = how.filter, .premultiply = true});
    CHECK(largest_difference(on.get(output), by_alpha(logo, [&](const picture& wide) { return resize(wide, how); })) <
          0.501);
  }

  auto moved = ap::make_image<ap::rgba8>(where, logo.size);
  const ap::warp_matrix shift{{1, 0, -2.5}, {0, 1, 0.25}};
  ap::apply(where, input, moved,
            ap::stage::premultiplied(ap::stage::warp(shift, {.border_value = {200, 0, 0, 100}, .inverse = true})));
  const picture want = by_alpha(logo, [&](const picture& wide) {
    return sample(source_of(wide), reference::projected_points({1, 0, -2.5, 0, 1, 0.25, 0, 0, 1}, {0, 0, 61, 45}),
                  ap::interpolation::linear, {ap::border_mode::constant, {200 * 100, 0, 0, 100}});
  });
  CHECK(largest_difference(on.get(moved), want) < 0.501);

  const auto opaque = ap::make_image<u8>(where, {2, 2});
  auto other = ap::make_image<u8>(where, {2, 2});
  check_throws("premultiply needs", [&] { ap::resize(where, opaque, other, {.premultiply = true}); });
}

}  // namespace testing
