// Bistatic and stripmap collections, guard samples, and FMCW radars.
#include <random>

#include "aperture/sar/beam.hpp"
#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

const sar::plane level = sar::ground_plane({90, 75}, 0.1875);

sar::backprojection_report check_general(const rig& on, const host_profiles& profiles, const any_grid& grid,
                                         projection_style style = {}) {
  const auto weight = [&](std::size_t pulse, std::size_t pixel) {
    const sar::dwell lit = style.dwells.data()[pixel];
    const ap::index_t place = style.options.first_pulse + static_cast<ap::index_t>(pulse) - lit.first;
    return place < 0 || place >= lit.count ? 0 : ap::window_weights(style.options.dwell_window, lit.count)(place);
  };
  sar::backprojection_report report;
  for (const auto kind : {ap::interpolation::cubic, ap::interpolation::linear}) {
    style.options.interpolation = kind;
    const projected got = on.project(profiles, grid, style);
    const auto want = reference::interpolated_sum(profiles, positions_of(grid), kind,
                                                  style.dwells.empty() ? reference::pixel_weight{} : weight);
    CHECK(error_db(got.image, want) < on.tolerance_db());
    report = got.report;
  }
  return report;
}

/// Moves each profile so that it is centred on the origin's range, with both legs.
std::vector<ap::vec3> receive_at(noisy_profiles& profiles, const ap::vec3& first, const ap::vec3& step) {
  std::vector<ap::vec3> receivers;
  for (sar::profile_geometry& one : profiles.geometry) {
    receivers.push_back(first + step * static_cast<double>(receivers.size()));
    one.reference_range = (length(one.position) + length(receivers.back())) / 2;
  }
  return receivers;
}

TEST_ON_EACH_RIG("two legs take the tiled path, and are right wherever the receiver is") {
  const auto heights = hills(level.size, 2);
  for (const ap::vec3 place : {ap::vec3{-3000, 4000, 2000}, {-7071, 0, -7071}, {40, 0, 10}, level.position(40, 30)}) {
    INFO(place);
    noisy_profiles profiles = aircraft();
    const auto receivers = receive_at(profiles, place, {0, 0.01, 0});
    host_profiles both = profiles.get();
    both.receivers = receivers;
    const auto report = check_general(on, both, level);
    if (length(place) > 1000)
      if (!shared_memory_is_cut()) CHECK((report.model == sar::range_model::general && report.direct_share == 0));
    check_general(on, both, sar::terrain{level, heights.view()});
  }
}

TEST_ON_EACH_RIG("a receiver with no position is left out, and too few are refused") {
  noisy_profiles profiles = aircraft();
  auto receivers = receive_at(profiles, {0, 5000, 5000}, {});
  receivers[3].x = not_a_number;
  host_profiles both = profiles.get();
  both.receivers = receivers;
  CHECK(check_general(on, both, level).pulses_left_out == 1);
  both.receivers = both.receivers.first(39);
  check_throws("39 receivers for 40 pulses", [&] { check_general(on, both, level); });
}

/// They slide along the rows, and a few are odd: empty, very short, or beyond the collection.
ap::host_image<sar::dwell> sliding_dwells(ap::extent size, int pulses) {
  ap::host_image<sar::dwell> dwells(size);
  std::mt19937 random(1);
  for (ap::index_t y = 0; y < size.height; ++y) {
    for (ap::index_t x = 0; x < size.width; ++x) {
      dwells(x, y) = {static_cast<int>(y * pulses / size.height) - 9, 30 + static_cast<int>(x % 7)};
      if (random() % 20 == 0) dwells(x, y).count = static_cast<int>(random() % 6) - 1;
    }
  }
  dwells(5, 5) = {INT32_MAX, 9};
  dwells(6, 5) = {INT32_MIN, 9};
  return dwells;
}

TEST_ON_EACH_RIG("each pixel of a stripmap has its own window") {
  const auto dwells = sliding_dwells(level.size, 200);
  for (const ap::window kind :
       {ap::window{ap::window_shape::none}, {ap::window_shape::hamming}, {ap::window_shape::taylor, 9, -60}}) {
    const projection_style style{.options = {.first_pulse = 20, .dwell_window = kind}, .dwells = dwells.view()};
    const auto report = check_general(on, aircraft(150).get(), level, style);
    if (!shared_memory_is_cut()) CHECK((report.model == sar::range_model::general && report.direct_share == 0));

    // Two legs too, with profiles so short that many tiles are left to the direct program.
    noisy_profiles narrow({.pulses = 60}, 130, 0.0625);
    const auto receivers = receive_at(narrow, {5000, 3000, 4000}, {1, 1, 0});
    host_profiles both = narrow.get();
    both.receivers = receivers;
    check_general(on, both, level, style);
  }
  check_throws("nbar is 17", [&] {
    check_general(on, aircraft().get(), level, {.options = {.dwell_window = {.nbar = 17}}, .dwells = dwells.view()});
  });
  check_throws("the array of dwells",
               [&] { check_general(on, aircraft().get(), level, {.dwells = dwells.crop({0, 0, 9, 9})}); });
}

TEST_ON_EACH_RIG("a stripmap's pixel is divided by the weights of the pulses that it took") {
  const sar::plane small = sar::ground_plane({12, 40}, 0.25);
  history data =
      echoes(sar::make_pulses({.pulses = 120, .samples_per_pulse = 48}), 48, {{{0.5, 1, 0}, {0, 2}}, {{-1, -3, 0}}});
  const auto dwells = sliding_dwells(small.size, 120);
  const std::vector<std::size_t> missing{0, 50, 51, 52, 90};
  for (const auto shape : {ap::window_shape::taylor, ap::window_shape::hamming}) {
    sar::compression_options options = options_for(data, shape);
    options.upsample = 8;
    const ap::window_weights across(options.range_window, 48);
    std::vector<double> range_weights;
    for (int k = 0; k < 48; ++k) range_weights.push_back(across(k));
    for (const std::size_t n : missing) data.samples(7, static_cast<ap::index_t>(n)) = {};
    const auto samples = values_of(data.samples.view());

    std::vector<reference::value> want;
    for (const ap::vec3& pixel : positions_of(small)) {
      const sar::dwell lit = dwells.data()[want.size()];
      std::vector<double> weights(120);
      for (ap::index_t n = std::max(lit.first, 0); n < std::min<ap::index_t>(120, ap::index_t{lit.first} + lit.count);
           ++n)
        weights[static_cast<std::size_t>(n)] = ap::window_weights(options.pulse_window, lit.count)(n - lit.first);
      for (const std::size_t n : missing) weights[n] = 0;
      want.push_back(reference::exact_sum(samples, data.pulses, weights, range_weights, options.sign, {&pixel, 1})[0]);
    }
    for (const std::size_t n : missing) data.samples(7, static_cast<ap::index_t>(n)).re = not_a_number;
    const formed got = on.form(data, small, options, {.block_pulses = 32},
                               {.pulses_per_call = 25, .collections = 2, .dwells = dwells.view()});
    CHECK(error_db(got.image, want) < -85);
    CHECK(got.report.pulses_left_out == 5);
    options.pulses = 0;
    check_throws("a stripmap needs the count",
                 [&] { static_cast<void>(on.form(data, small, options, {}, {.dwells = dwells.view()})); });
  }
}

TEST_ON_EACH_RIG("guard samples are never read, and a band gives the image of its samples alone") {
  const sar::plane small = sar::ground_plane({20, 20}, 0.25);
  const history inner = echoes(sar::make_pulses({.pulses = 40, .samples_per_pulse = 51}), 51, {{{1, -2, 0}, {0, 2}}});
  history outer{complex_image({64, 40}), inner.pulses};
  ap::fill(ap::cpu{}, outer.samples, {not_a_number, 1e9});
  std::vector<sar::sample_band> bands;
  for (sar::pulse& one : outer.pulses) {
    const ap::index_t n = std::ssize(bands);
    bands.push_back({n % 14, 51});
    one.first_frequency -= static_cast<double>(n % 14) * one.frequency_step;
    ap::copy(ap::cpu{}, inner.samples.crop({0, n, 51, 1}), outer.samples.crop({n % 14, n, 51, 1}));
  }
  bands[9].count = 0;
  const formed got =
      on.form(outer, small, options_for(outer), {.block_pulses = 16}, {.pulses_per_call = 7, .bands = bands});
  CHECK(error_db(got.image, exact_image(inner, small, options_for(inner), {9})) < -70);
  CHECK(got.report.pulses_left_out == 1);
  bands[4].first = 14;
  check_throws("the band of pulse 4",
               [&] { static_cast<void>(on.form(outer, small, options_for(outer), {}, {.bands = bands})); });
}

TEST_ON_EACH_RIG("an FMCW radar with one mixer, long cables and a fast sweep, rising or falling") {
  const sar::plane around = sar::ground_plane({9, 9}, 0.05, {0.5, 20, 0});
  for (const double step : {1e6, -1e6}) {
    for (const auto sign : {sar::phase_sign::negative, sar::phase_sign::positive}) {
      history data{complex_image({400, 60}), {}};
      for (ap::index_t n = 0; n < 60; ++n) {
        data.pulses.push_back({{0.005 * static_cast<double>(n), 0, 1}, 0, 24e9, step});
        const double delay =
            2 * (length(data.pulses.back().position - around.position(4, 4)) + 1.3) / sar::speed_of_light;
        for (int k = 0; k < 400; ++k) {
          const double turns = (24e9 + k * step) * delay - 2e7 * step * delay * delay / 2;
          data.samples(k, n) = {3 * std::cos(static_cast<int>(sign) * 2 * std::numbers::pi * turns + 1), 0};
        }
      }
      const formed got = on.form(data, around,
                                 {.pulses = 60,
                                  .samples_per_pulse = 400,
                                  .sign = sign,
                                  .real_samples = true,
                                  .range_offset = 1.3,
                                  .chirp_rate = 2e7 * step});
      CHECK(norm(got.image(4, 4) - ap::complex<double>{3 * std::cos(1), 3 * std::sin(1)}) < 1e-4);
    }
  }
}

TEST_CASE("a beam lights the pulses that are within its angles") {
  std::vector<sar::pulse> track;
  for (int x = -500; x < 500; ++x) track.push_back({{x + 0.25, -800, 600}});
  track[10].position.x = not_a_number;
  const auto dwell_at = [&](const ap::vec3& pixel, const sar::beam& beam) {
    const sar::dwell lit = find_dwells(ap::cpu{}, track, sar::plane{{1, 1}, pixel, {}, {}}, beam)(0, 0);
    return std::pair{lit.first, lit.count};
  };
  // At 1,000 m, 2 degrees are 34.9 m, and 8 and 12 are 140.5 m and 212.6 m.
  CHECK(dwell_at({}, {4}) == std::pair{465, 70});
  CHECK(dwell_at({}, {4, 10}) == std::pair{288, 72});
  CHECK(dwell_at({490, 0, 0}, {4}) == std::pair{955, 45});
  CHECK(dwell_at({900, 0, 0}, {4}).second == 0);
  ap::host_image<double> height({1, 1});
  height(0, 0) = not_a_number;
  CHECK(find_dwells(ap::cpu{}, track, sar::terrain{sar::ground_plane({1, 1}, 1), height.view()}, {4})(0, 0).count == 0);
  check_throws("must be positive", [&] { dwell_at({}, {}); });
  track.assign(9, {});
  check_throws("stands still", [&] { dwell_at({}, {4}); });
}

}  // namespace
}  // namespace testing
