// The whole chain, against the exact sum and against what theory says of a point target.
#include <algorithm>
#include <numbers>

#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

constexpr double chain_tolerance_db = -72;  // the cubic's error at the default upsampling
const ap::complex<double> amplitude{0.6, -1.7};
const sar::plane patch = sar::ground_plane({24, 22}, 0.3, {1, -1, 0});

/// The middle pixel of a grid at the target holds its amplitude, and no other is as bright.
void check_target(const rig& on, const history& data, const ap::vec3& place, const sar::compression_options& options,
                  double spacing = 0.15) {
  const auto got = values_of(on.form(data, sar::ground_plane({9, 9}, spacing, place), options).image.view());
  CHECK(std::abs(got[40] - reference::value(amplitude.re, amplitude.im)) < 1e-3);
  CHECK(std::ranges::max_element(got, {}, [](auto z) { return std::abs(z); }) - got.begin() == 40);
}

TEST_ON_EACH_RIG("a target has its complex amplitude at its place, for odd and even K and N, and either sign") {
  for (const ap::vec3& place : {ap::vec3{0, 0, 0}, {19, -11, 0.5}}) {
    for (const auto& [samples, bins] : {std::pair{128, 512}, {128, 525}, {127, 512}, {127, 509}}) {
      for (const auto sign : {sar::phase_sign::negative, sar::phase_sign::positive}) {
        INFO(place, ", ", samples, " samples, ", bins, " bins, sign ", static_cast<int>(sign));
        const history data = echoes(sar::make_pulses({.pulses = 101, .samples_per_pulse = samples}), samples,
                                    {{place, amplitude}}, sign);
        sar::compression_options options = options_for(data);
        options.sign = sign;
        options.bins = bins;
        check_target(on, data, place, options);
      }
    }
  }
}

// LeakSanitizer is what would see a leak.
TEST_CASE("a thousand plans are made and destroyed [cpu]") { make_and_destroy_plans(cpu_float_rig(), 1000); }

TEST_ON_EACH_RIG("targets stay in place when f0, df and r vary by pulse, and under phase compensation") {
  auto pulses = sar::make_pulses({.pulses = 100, .samples_per_pulse = 128});
  for (double n = 0; sar::pulse& one : pulses) {
    one.first_frequency += 3e7 * std::sin(++n);
    one.frequency_step *= 1 + 0.05 * std::cos(n);
    one.reference_range += 2 * std::sin(3 * n);
    if (std::sin(7 * n) < 0) continue;
    one.first_frequency += 127 * one.frequency_step;
    one.frequency_step *= -1;
  }
  const ap::vec3 near{7, 5, 0};
  const history data = echoes(pulses, 128, {{near, amplitude}});
  check_target(on, data, near, options_for(data));

  // This one is beyond the profiles until their reference range is moved.
  const ap::vec3 far{-60, 5, 0};
  history moved = echoes(pulses, 128, {{far, amplitude}});
  for (sar::pulse& one : moved.pulses) one.reference_shift = length(far - one.position) - one.reference_range + 1;
  check_target(on, moved, far, options_for(moved));
}

TEST_ON_EACH_RIG("with no reference range, a profile starts at the antenna") {
  std::vector<sar::pulse> rail;
  for (int n = -100; n <= 100; ++n) rail.push_back({{n * 0.001, 0, 0}, 0, 77e9, 15e6});
  const ap::vec3 place{0.3, 8.5, 0};  // in the far half of the 10 m profile
  const history data = echoes(rail, 256, {{place, amplitude}});
  check_target(on, data, place, options_for(data), 0.03);
}

TEST_ON_EACH_RIG("the image is the exact sum, for each window and interpolator") {
  const history data = clutter({.pulses = 60, .samples_per_pulse = 64});
  for (const auto shape : {ap::window_shape::taylor, ap::window_shape::hamming, ap::window_shape::none}) {
    sar::compression_options options = options_for(data, shape);
    const auto want = exact_image(data, patch, options);
    CHECK(error_db(on.form(data, patch, options).image, want) < chain_tolerance_db);
    options.interpolation = ap::interpolation::linear;
    CHECK(error_db(on.form(data, patch, options).image, want) < -35);
    options.interpolation = ap::interpolation::cubic;
    options.upsample = 8;
    CHECK(error_db(on.form(data, patch, options).image, want) < (on.is_double() ? -95 : -90));
  }
}

TEST_ON_EACH_RIG("a target leaves no ghost one profile's length away") {
  const history data =
      echoes(sar::make_pulses({.pulses = 40, .samples_per_pulse = 64, .grazing = 0}), 64, {{{3, 0, 0}}});
  const double length = 299792458 / (2 * data.pulses[0].frequency_step);
  for (const double ghost : {3 - length, 3 + length}) {
    const formed got = on.form(data, sar::ground_plane({8, 8}, 0.1, {ghost, 0, 0}), options_for(data));
    CHECK(values_of(got.image.view()) == std::vector<reference::value>(64));
  }
}

TEST_ON_EACH_RIG("with no window a target is 0.886 of the resolution wide, with sidelobes at -13.26 dB") {
  const sar::spotlight track{.pulses = 256,
                             .samples_per_pulse = 256,
                             .bandwidth = 100e6,
                             .grazing = 0,
                             .first_azimuth = -0.3,
                             .last_azimuth = 0.3};
  const history data = echoes(make_pulses(track), 256, {{}});
  const double in_range = 299792458 / (2 * track.bandwidth);
  const double across = 299792458 / (2 * track.carrier * (0.6 * 256 / 255 * std::numbers::pi / 180));
  for (const ap::vec3& resolution : {ap::vec3{in_range, 0, 0}, {0, across, 0}}) {
    const sar::plane cut{{2000, 1}, {}, resolution * 0.001, {}};
    std::vector<double> power;
    for (const auto& pixel : values_of(on.form(data, cut, options_for(data, ap::window_shape::none)).image.view())) {
      power.push_back(std::norm(pixel));
    }
    const auto half_width = std::ranges::find_if(power, [](double p) { return p < 0.5; }) - power.begin();
    CHECK(std::abs(0.002 * static_cast<double>(half_width) - 0.886) < 0.003);
    CHECK(std::abs(10 * std::log10(*std::max_element(power.begin() + 1000, power.end())) + 13.26) < 0.03);
  }
}

TEST_ON_EACH_RIG("a pulse with a NaN position or sample is left out of the sum and of its weight, and counted") {
  history data = clutter({.pulses = 60, .samples_per_pulse = 64});
  data.pulses[3].position.z = not_a_number;
  data.samples(63, 30).re = not_a_number;
  data.samples(0, 59).im = std::numeric_limits<double>::infinity();
  const formed got = on.form(data, patch, options_for(data), {.block_pulses = 16});
  CHECK(got.report.pulses == 60);
  CHECK(got.report.pulses_left_out == 3);
  CHECK(error_db(got.image, exact_image(data, patch, options_for(data), {3, 30, 59})) < chain_tolerance_db);

  ap::fill(ap::cpu{}, data.samples, {not_a_number, 0});
  const formed none = on.form(data, patch, options_for(data));
  CHECK(none.report.pulses_left_out == 60);
  CHECK(values_of(none.image.view()) == std::vector<reference::value>(528));
}

TEST_ON_EACH_RIG("pulses added in one block or in many give the same image, and a repeat gives the same bits") {
  const history data = clutter({.pulses = 500, .samples_per_pulse = 64});
  const auto options = options_for(data);
  const formed whole = on.form(data, patch, options);
  CHECK(same_bits(whole.image, on.form(data, patch, options).image));
  CHECK(same_bits(whole.image, on.form(data, patch, options, {}, {.pulses_per_call = 1}).image));
  CHECK(same_bits(whole.image, on.form(data, patch, options, {}, {.collections = 2}).image));
  for (const ap::index_t block : {1, 37, 250}) {
    const formed parts =
        on.form(data, patch, options, {.block_pulses = block}, {.pulses_per_call = 23, .alternate_memory = true});
    CHECK(error_db(parts.image, whole.image) < (on.is_double() ? -130 : -90));
    CHECK(parts.bytes < whole.bytes);
  }
}

TEST_ON_EACH_RIG("with no total there is no pulse window") {
  const history data = clutter({.pulses = 60, .samples_per_pulse = 64});
  sar::compression_options options = options_for(data);
  options.pulses = 0;
  const formed got = on.form(data, patch, options, {.block_pulses = 25});
  options.pulse_window.shape = ap::window_shape::none;
  CHECK(error_db(got.image, exact_image(data, patch, options)) < chain_tolerance_db);
  CHECK(values_of(on.form(history{}, patch, options).image.view()) == std::vector<reference::value>(528));
}

TEST_ON_EACH_RIG("progress is reported for each block, and can cancel") {
  const history data = clutter({.pulses = 60, .samples_per_pulse = 64});
  std::vector<ap::index_t> seen;
  ap::index_t stop_at = 1000;
  const auto watch = [&](const sar::progress& now) {
    CHECK(now.pulses_expected == 60);
    seen.push_back(now.pulses_done);
    return now.pulses_done < stop_at;
  };
  const formed whole = on.form(data, patch, options_for(data), {watch, 16});
  CHECK(seen == std::vector<ap::index_t>{16, 32, 48, 60});
  CHECK((whole.last_add_went_on && !whole.report.cancelled));

  seen.clear();
  stop_at = 16;
  const formed part = on.form(data, patch, options_for(data), {watch, 16}, {.pulses_per_call = 10});
  CHECK(seen == std::vector<ap::index_t>{16});
  CHECK((part.report.cancelled && !part.last_add_went_on));
  REQUIRE(part.report.pulses <= 32);
  std::vector<std::size_t> never_taken;
  for (auto n = static_cast<std::size_t>(part.report.pulses); n < 60; ++n) never_taken.push_back(n);
  CHECK(error_db(part.image, exact_image(data, patch, options_for(data), never_taken)) < chain_tolerance_db);
}

TEST_ON_EACH_RIG("the image former names a bad argument") {
  const history data = clutter({.pulses = 60, .samples_per_pulse = 64});
  const auto refuses = [&](const char* words, const sar::compression_options& options, ap::index_t block = 0) {
    check_throws(words, [&] { static_cast<void>(on.form(data, patch, options, {.block_pulses = block})); });
  };
  refuses("60 pulses are more than the 59", {.pulses = 59, .samples_per_pulse = 64});
  refuses("is 64 x 60, but must be 65 x 60", {.pulses = 60, .samples_per_pulse = 65});
  refuses("pulses is -1", {.pulses = -1, .samples_per_pulse = 64});
  refuses("block_pulses is -2", options_for(data), -2);
  check_throws<ap::memory_error>(
      "out of", [&] { static_cast<void>(on.form(data, sar::ground_plane({1 << 24, 1 << 24}, 1), options_for(data))); });
  CHECK(on.form(data, patch, options_for(data)).report.pulses == 60);
}

}  // namespace
}  // namespace testing
