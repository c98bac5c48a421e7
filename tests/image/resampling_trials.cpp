#include "tests/image/resampling_trials.hpp"

#include <algorithm>
#include <cmath>

namespace testing {
namespace {

using ap::index_t;

double uniform(random_source& random, double low, double high) {
  return std::uniform_real_distribution(low, high)(random);
}

picture points_of(const ap::warp_matrix& m, ap::extent size) {
  return reference::projected_points({m.x[0], m.x[1], m.x[2], m.y[0], m.y[1], m.y[2], m.w[0], m.w[1], m.w[2]},
                                     {0, 0, size.width, size.height});
}

/// Any turn about the centres, with some zoom and shear. A third are perspective.
ap::warp_matrix random_matrix(random_source& random, ap::extent from, ap::extent to) {
  const double angle = uniform(random, 0, 7);
  const double zoom = between(random, 0, 3) == 0 ? uniform(random, 0.1, 5) : uniform(random, 0.7, 1.2);
  ap::warp_matrix matrix{{zoom * std::cos(angle), zoom * std::sin(angle) + uniform(random, -0.1, 0.1)},
                         {-zoom * std::sin(angle), zoom * std::cos(angle)}};
  const auto middle = [](index_t length) { return static_cast<double>(length) / 2; };
  matrix.x[2] =
      middle(from.width) - matrix.x[0] * middle(to.width) - matrix.x[1] * middle(to.height) + uniform(random, -2, 2);
  matrix.y[2] =
      middle(from.height) - matrix.y[0] * middle(to.width) - matrix.y[1] * middle(to.height) + uniform(random, -2, 2);
  if (between(random, 0, 2) == 0) {
    matrix.w[0] = uniform(random, -0.1, 0.1) / middle(to.width + 1);
    matrix.w[1] = uniform(random, -0.1, 0.1) / middle(to.height + 1);
  }
  return matrix;
}

void check_trial(random_source& random, const resampler_rig& rig, const resampler& tested, ap::extent from,
                 ap::extent to, bool always_antialiased = false) {
  resampling asked = random_resampling(random, tested, from, to);
  asked.antialias = asked.antialias || always_antialiased;
  std::vector frames{random_picture(random, from, tested.input)};
  if (between(random, 0, 3) == 0) frames.push_back(random_picture(random, from, tested.input));
  const layout input = random_layout(random, from, tested.input);
  const auto results = resample_frames(rig, tested, asked, frames, input, random_layout(random, to, tested.output));
  for (std::size_t frame = 0; frame < frames.size(); ++frame)
    check_result(tested, asked, frames[frame], results[frame]);
}

/// In turn: tiny, several tiles wide, several tiles tall, a modest ratio on aligned rows, and a large reduction.
std::pair<ap::extent, ap::extent> random_sizes(random_source& random, int trial, int channels) {
  const auto up_to = [&](int width, int height) {
    return ap::extent{between(random, 1, width), between(random, 1, height)};
  };
  const int wide = 1200 / channels;
  switch (trial % 5) {
    case 0: return {up_to(9, 9), up_to(9, 9)};
    case 1: return {up_to(wide, 12), up_to(wide, 12)};
    case 2: return {up_to(24, 200), up_to(24, 200)};
    case 3: return {up_to(120, 70), {index_t{16} * between(random, 2, 6), between(random, 20, 70)}};
    default: return {between(random, 0, 1) == 0 ? up_to(3000, 8) : up_to(40, 700), up_to(24, 12)};
  }
}

}  // namespace

const resampler& resampler_rig::find(method kind, format input, ap::interpolation filter,
                                     std::optional<format> output) const {
  const auto found = std::ranges::find_if(all, [&](const resampler& one) {
    return one.kind == kind && one.input == input && one.output == output.value_or(input) &&
           std::ranges::count(one.filters, filter) > 0;
  });
  REQUIRE(found != all.end());
  return *found;
}

std::string describe(const resampler& tested, const resampling& asked, ap::extent size) {
  const auto number = [](auto value) { return static_cast<int>(value); };
  return ap::detail::message("method ", number(tested.kind), " ", tested.tuning, ", types ", number(tested.input.type),
                             " to ", number(tested.output.type), " x ", tested.input.channels, ", ", size, " to ",
                             asked.size, ", filter ", number(asked.filter), asked.antialias ? " antialiased" : "",
                             ", border ", number(asked.edge.mode));
}

std::vector<picture> resample_frames(const resampler_rig& rig, const resampler& tested, const resampling& asked,
                                     const std::vector<picture>& frames, layout input, layout output) {
  const auto run = [&](const buffer& in, const buffer& out) { tested.run(in, out, asked); };
  return run_placed(rig, {tested.input, tested.output, asked.size, run, describe(tested, asked, frames[0].size)},
                    frames, input, output);
}

picture resample(const resampler_rig& rig, const resampler& tested, const resampling& asked, const picture& input) {
  return resample_frames(rig, tested, asked, {input})[0];
}

resampling random_resampling(random_source& random, const resampler& tested, ap::extent from, ap::extent to) {
  const int last = static_cast<int>(tested.filters.size()) - 1;
  resampling asked{to, tested.filters[static_cast<std::size_t>(between(random, 0, last))]};
  if (tested.kind == method::resize) {
    if (between(random, 0, 3) == 0) asked.filter = ap::interpolation::linear;
    asked.antialias = between(random, 0, 2) == 0;
    return asked;
  }
  asked.edge = {static_cast<ap::border_mode>(between(random, 0, 4)), {7.25, 200, -3, 90}};
  asked.matrix = random_matrix(random, from, to);
  if (tested.kind == method::warp) return asked;

  // Some points jump out of line, and some lie on a pixel or midway between two.
  asked.points = each_value(points_of(asked.matrix, to), [&](double x) {
    const int draw = between(random, 0, 19);
    return draw == 0 ? x + uniform(random, -40, 40) : draw < 3 ? std::rint(2 * x) / 2 : x;
  });
  if (tested.kind != method::remap_double) asked.points = stored_as(asked.points, storage::f32);
  return asked;
}

picture expected(const resampler& tested, const resampling& asked, const picture& input) {
  if (tested.kind == method::resize) {
    reference::resizing how{asked.size, asked.filter, asked.antialias};
    how.weight_bits = weight_bits_of(how, tested.input.type, tested.output.type);
    return asked.size.area() == 0 ? picture{asked.size, input.channels} : resize(input, how);
  }
  return sample(source_of(input), tested.kind == method::warp ? points_of(asked.matrix, asked.size) : asked.points,
                asked.filter, asked.edge.of(tested.input.type));
}

void check_result(const resampler& tested, const resampling& asked, const picture& input, const picture& output) {
  const picture want = expected(tested, asked, input);
  double largest = tested.kind == method::resize ? 0 : 200;
  for (const double value : input.values) largest = std::max(largest, std::abs(value));
  const bool in_double = tested.input.type == storage::f64 || tested.output.type == storage::f64;
  double slack = 16 * (in_double ? 0x1p-53 : 0x1p-24) * largest;
  if (tested.kind == method::warp) {
    // Its coordinates are rounded too, at their own size.
    slack += 64 * 0x1p-53 * largest *
             static_cast<double>(asked.size.width + asked.size.height + input.size.width + input.size.height);
  }

  REQUIRE(output.values.size() == want.values.size());
  for (std::size_t i = 0; i < want.values.size(); ++i) {
    const double got = output.values[i];
    if (got >= stored_as(want.values[i] - slack, tested.output.type) &&
        got <= stored_as(want.values[i] + slack, tested.output.type))
      continue;
    FAIL_CHECK(ap::detail::message(describe(tested, asked, input.size), ": value ", i, " is ", got, " and errs by ",
                                   got - want.values[i]));
    return;
  }
}

void check_random_resampling(const resampler_rig& rig, int trials) {
  random_source random(21);
  for (const resampler& tested : rig.all) {
    for (int trial = 0; trial < trials; ++trial) {
      const auto [from, to] = random_sizes(random, trial, tested.input.channels);
      check_trial(random, rig, tested, from, to);
    }
  }
}

void check_resampling_edge_sizes(const resampler_rig& rig) {
  random_source random(22);
  const std::vector<ap::extent> small{{1, 1}, {1, 37}, {37, 1}, {2, 2}};
  for (const resampler& tested : rig.all) {
    for (const ap::extent from : small) {
      for (const ap::extent to : small) check_trial(random, rig, tested, from, to);
      check_trial(random, rig, tested, from, {0, 5});
    }
    check_trial(random, rig, tested, {0, 0}, {0, 0});
    if (tested.kind == method::sampler) continue;
    for (const index_t step : {-1, 0, 1}) {
      for (const index_t width : {64, 128, 256, 512, 4096})
        check_trial(random, rig, tested, {width / 2 + step, 2}, {width + step, 1});
      for (const index_t height : {8, 32, 64}) check_trial(random, rig, tested, {5, height + 20}, {8, height + step});
    }
    if (tested.kind != method::resize || tested.input.type != storage::u8) continue;
    // Thumbnails, with hundreds of taps down: several tiles, and rows that end at each place in a thread's columns.
    for (index_t width = 1; width < 1100; width += 157)
      check_trial(random, rig, tested, {width, 700}, {between(random, 1, 9), between(random, 1, 9)}, true);
  }
}

void check_same_resampling(const resampler_rig& rig, const resampler_rig& standard) {
  random_source random(23);
  for (const resampler& tested : rig.all) {
    for (int trial = 0; trial < (tested.kind == method::resize ? 25 : 10); ++trial) {
      const auto [from, to] = random_sizes(random, trial, tested.input.channels);
      const resampling asked = random_resampling(random, tested, from, to);
      const picture input = random_picture(random, from, tested.input);
      const resampler& like = standard.find(tested.kind, tested.input, asked.filter, tested.output);
      CHECK_MESSAGE(
          largest_difference(resample(rig, tested, asked, input), resample(standard, like, asked, input)) == 0,
          describe(tested, asked, from));
    }
  }
}

}  // namespace testing
