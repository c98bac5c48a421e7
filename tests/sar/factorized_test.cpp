// The factorised method, against the plain sum of the same profiles and against the exact sum of their samples.
#include <algorithm>
#include <random>

#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

using enum sar::fallback_reason;

projection_style factorized(sar::factorization_options options = {}) {
  options.even_if_slower = true;
  return {.options = {.method = sar::projection_method::factorized, .factorization = options}};
}

/// With 128 m of range.
const sar::spotlight oblique{.pulses = 300, .samples_per_pulse = 512, .first_azimuth = 29, .last_azimuth = 31};
const sar::plane wide_field = sar::ground_plane({270, 200}, 0.2, {2, -1, 0});

/// The error at random pixels, and then at those on either side of where parts can meet.
std::pair<double, double> errors_of(const complex_image& image, const host_profiles& profiles, const any_grid& grid) {
  const std::vector<ap::vec3> all = positions_of(grid);
  std::mt19937 random(1);
  const auto error_at = [&](bool borders) {
    std::vector<ap::vec3> points;
    std::vector<reference::value> got;
    while (points.size() < 400) {
      const auto pick = [&](ap::index_t size, ap::index_t part) {
        const ap::index_t any = std::uniform_int_distribution<ap::index_t>(0, size - 1)(random);
        return borders ? std::max<ap::index_t>(any / part * part - any % 2, 0) : any;
      };
      const ap::index_t x = pick(image.width(), 64);
      const ap::index_t y = pick(image.height(), std::holds_alternative<sar::plane>(grid) ? 64 : 192);
      const ap::vec3& point = all[static_cast<std::size_t>(y * image.width() + x)];
      if (std::isnan(point.z)) continue;
      points.push_back(point);
      got.emplace_back(image(x, y).re, image(x, y).im);
    }
    return reference::error_db(got, reference::interpolated_sum(profiles, points, ap::interpolation::cubic));
  };
  const double anywhere = error_at(false);
  return {anywhere, error_at(true)};
}

/// Even the corners of the parts, which are the worst pixels of all, are within 5 dB of the accuracy.
projected check_factorized(const rig& on, const host_profiles& profiles, const any_grid& grid,
                           const projection_style& style = factorized()) {
  projected got = on.project(profiles, grid, style);
  INFO(ap::detail::message(got.image.size(), ", ", describe(got.report.fallback)));
  CHECK(got.report.pulses_factorized == std::ssize(profiles.geometry));
  const auto [anywhere, at_corners] = errors_of(got.image, profiles, grid);
  CHECK(anywhere < style.options.factorization.accuracy_db);
  CHECK(at_corners < style.options.factorization.accuracy_db + 5);
  return got;
}

void check_track(const rig& on, const history& data, const any_grid& grid = wide_field) {
  check_factorized(on, on.compress(data, options_for(data, ap::window_shape::none)).profiles, grid);
}

TEST_ON_EACH_RIG("factorised: it keeps each accuracy that is asked for, and gives the same bits again") {
  const history data = clutter(oblique);
  const compressed made = on.compress(data, options_for(data, ap::window_shape::none));
  for (const double accuracy : {-20, -35, -50, -65}) {
    INFO(accuracy);
    check_factorized(on, made.profiles, wide_field, factorized({.accuracy_db = accuracy}));
  }
  projection_style style = factorized();
  const projected first = on.project(made.profiles, wide_field, style);
  style.awkward = style.as_graph = true;
  CHECK(error_db(on.project(made.profiles, wide_field, style).image, first.image) < on.rounding_db());
  CHECK(same_bits(on.project(made.profiles, wide_field, factorized()).image, first.image));
}

TEST_ON_EACH_RIG("factorised: a large image takes several levels, and less memory only takes more passes") {
  const sar::spotlight track{.pulses = 1200, .samples_per_pulse = 1024, .first_azimuth = 29.3, .last_azimuth = 30.7};
  const history data = clutter(track);
  const compressed made = on.compress(data, options_for(data, ap::window_shape::none));
  const sar::plane wide = sar::ground_plane({2100, 1300}, 0.1);
  CHECK(check_factorized(on, made.profiles, wide).report.levels >= 2);

  const projected tight = check_factorized(on, made.profiles, wide, factorized({.scratch_bytes = 3 << 20}));
  CHECK(tight.bytes < 3 << 20);
}

TEST_ON_EACH_RIG("factorised: tracks that curve, squint, vibrate, have gaps, come near or go right round") {
  history data = clutter(oblique);
  const auto fly = [&](const char* name, const std::function<ap::vec3(double)>& position_at) {
    INFO(std::string(name));
    for (double n = 0; sar::pulse& one : data.pulses) {
      one.position = position_at(n++ / 149.5 - 1);
      one.reference_range = length(one.position);
    }
    check_track(on, data);
  };
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  fly("squinted by 60 degrees", [](double t) { return ap::vec3{3000, 6000 + 250 * t, 2000}; });
  fly("straight at the scene", [](double t) { return ap::vec3{5000 + 200 * t, 0, 3000}; });
  fly("weaving", [](double t) { return ap::vec3{7000 + 9 * std::sin(9 * t), 120 * t, 7000 + 14 * std::cos(5 * t)}; });
  fly("vibrating", [&](double t) {
    return ap::vec3{7000, 120 * t, 7000} + ap::vec3{normal(random), normal(random), normal(random)} * 0.05;
  });
  fly("with a gap and an uneven speed",
      [](double t) { return ap::vec3{7000, 90 * t * t * t + (t > 0.3 ? 70 : 0), 7000}; });
  fly("a drone beside the image", [](double t) { return ap::vec3{45, 2 * t, 30}; });
  fly("standing still", [](double /*t*/) { return ap::vec3{7000, 0, 7000}; });
  fly("a whole circle", [](double t) { return ap::vec3{7000 * std::cos(3.14 * t), 7000 * std::sin(3.14 * t), 7000}; });
  fly("in no order", [&](double /*t*/) { return ap::vec3{7000, 50 * normal(random), 7000}; });
}

TEST_ON_EACH_RIG("factorised: terrain with holes, slanted planes, thin images, and points far from the origin") {
  history data = clutter(oblique);
  ap::host_image<float> heights = hills(wide_field.size, 12);
  heights(70, 9) = heights(0, 0) = std::numeric_limits<float>::quiet_NaN();
  const compressed made = on.compress(data, options_for(data));
  const projected raised =
      check_factorized(on, made.profiles, sar::terrain<ap::host_view<const float>>{wide_field, heights.view()});
  CHECK(std::ranges::count_if(values_of(raised.image.view()), [](auto z) { return std::isnan(z.real()); }) == 2);

  check_factorized(on, made.profiles, sar::plane{{150, 131}, {-9, 14, -3}, {0.15, -0.1, 0.05}, {-0.02, -0.2, 0.01}});
  for (const ap::extent size : {ap::extent{1, 1}, {300, 1}, {3, 257}})
    check_factorized(on, made.profiles, sar::ground_plane(size, 0.2));

  const ap::vec3 earth{4.1e6, 6.2e5, 4.8e6};
  const auto turned = [&](const ap::vec3& p) {
    return earth + ap::vec3{0.6 * p.x + 0.8 * p.z, p.y, 0.6 * p.z - 0.8 * p.x};
  };
  for (sar::pulse& one : data.pulses) one.position = turned(one.position);
  ap::host_image<double> xyz(wide_field.size, 3);
  for (ap::index_t y = 0; y < xyz.height(); ++y) {
    for (ap::index_t x = 0; x < xyz.width(); ++x) {
      const ap::vec3 point = turned(wide_field.position(x, y) + ap::vec3{0, 0, heights(x, y)});
      xyz(x, y, 0) = point.x;
      xyz(x, y, 1) = point.y;
      xyz(x, y, 2) = point.z;
    }
  }
  check_track(on, data,
              sar::points<ap::host_view<const double>>{xyz.view().frame(0), xyz.view().frame(1), xyz.view().frame(2)});
}

TEST_ON_EACH_RIG("factorised: pulses that differ in frequency, are left out, or end within the image") {
  history data = clutter(oblique);
  for (double n = 0; sar::pulse& one : data.pulses) {
    one.first_frequency += 4e6 * std::sin(++n);
    one.frequency_step *= 1 + 0.009 * std::cos(n);
    one.reference_range += 2 * std::sin(3 * n);
  }
  data.pulses[0].position.x = data.pulses[77].reference_range = data.samples(5, 200).re = not_a_number;
  check_track(on, data);

  // The far end of the profiles crosses this image, and some pixels are beyond it.
  data = clutter(oblique);
  const compressed made = on.compress(data, options_for(data));
  const sar::plane edge = sar::ground_plane({400, 130}, 0.2, {-100, 0, 0});
  const projected got = on.project(made.profiles, edge, factorized());
  const projected direct = on.project(made.profiles, edge, {});
  CHECK(got.report.pulses_factorized == 300);
  CHECK(error_db(got.image, direct.image) < -50);
  const auto is_dark = [](auto z) { return z == 0.; };
  const auto dark = std::ranges::count_if(values_of(direct.image.view()), is_dark);
  CHECK(dark > 5000);
  CHECK(std::ranges::count_if(values_of(got.image.view()), is_dark) == dark);
}

TEST_ON_EACH_RIG("factorised: plain or linear profiles, either sign, reversed bins, and adding to an image") {
  const history data = clutter(oblique);
  sar::compression_options options = options_for(data, ap::window_shape::none);
  options.sign = sar::phase_sign::positive;
  const compressed cubic = on.compress(data, options);
  const complex_image want = on.project(cubic.profiles, wide_field, {}).image;

  projection_style style = factorized();
  options.interpolation = style.options.interpolation = ap::interpolation::linear;
  CHECK(error_db(on.project(on.compress(data, options).profiles, wide_field, style).image, want) < -50);

  options.compensate = false;
  compressed plain = on.compress(data, options);
  for (ap::index_t n = 0; sar::profile_geometry& one : plain.geometry) {
    std::reverse(&plain.bins(0, n), &plain.bins(0, n) + plain.bins.width());
    one.start_range += static_cast<double>(plain.bins.width() - 1) * one.bin_spacing;
    one.bin_spacing *= -1;
    ++n;
  }
  style.options.accumulate = true;
  style.initial = want.view();
  std::vector<reference::value> twice = values_of(want.view());
  for (reference::value& value : twice) value *= 2;
  CHECK(error_db(on.project(plain.profiles, wide_field, style).image, twice) < -56);
}

TEST_ON_EACH_RIG("factorised: a target where four parts meet keeps its width, through the whole chain") {
  const sar::plane fine = sar::ground_plane({256, 256}, 0.03, {3, -2, 0});
  const history data = echoes(sar::make_pulses({.pulses = 200, .samples_per_pulse = 128}), 128, {{{3, -2, 0}}});
  const sar::compression_options options = options_for(data);
  const formed got = on.form(
      data, fine, options,
      {.block_pulses = 120, .method = sar::projection_method::factorized, .factorization = {.even_if_slower = true}},
      {.pulses_per_call = 77});
  CHECK(got.report.pulses_factorized == 200);

  const auto width = [](const std::vector<reference::value>& cut) {
    double pixels = 0;
    for (std::size_t i = 0; i + 1 < cut.size(); ++i) {
      const auto [low, high] = std::minmax({std::norm(cut[i]), std::norm(cut[i + 1])});
      pixels += std::clamp((high - std::norm(cut[128]) / 2) / (high - low), 0., 1.);
    }
    return pixels;
  };
  for (const ap::rectangle line : {ap::rectangle{0, 128, 256, 1}, {128, 0, 1, 256}}) {
    const sar::plane cut{{line.width, line.height}, fine.position(line.x, line.y), fine.column_step, fine.row_step};
    const auto want = exact_image(data, cut, options);
    const auto found = values_of(got.image.crop(line));
    CHECK(reference::error_db(found, want) < -50);
    CHECK(width(found) == doctest::Approx(width(want)).epsilon(0.002));
  }
}

TEST_ON_EACH_RIG("factorised: the default profiles reach -75 dB, which the automatic method keeps to") {
  const history data = clutter(oblique);
  const compressed made = on.compress(data, options_for(data));
  const projected direct = on.project(made.profiles, wide_field, {});
  CHECK(error_db(check_factorized(on, made.profiles, wide_field, factorized({.accuracy_db = -75})).image,
                 direct.image) < -75);

  projection_style style = factorized();
  style.options.method = sar::projection_method::automatic;
  const projected chosen = on.project(made.profiles, wide_field, style);
  const double error = error_db(chosen.image, direct.image);
  CHECK((chosen.report.pulses_factorized == 300 && error < -75));
  CHECK(std::abs(chosen.report.error_db.value_or(0) - error) < 3);
}

TEST_ON_EACH_RIG("factorised: either antenna of two may move, and one that stands may be very near") {
  const auto heights = hills(wide_field.size, 5);
  for (const auto& [first, step] :
       {std::pair<ap::vec3, ap::vec3>{{-3000, 6000, 4000}, {0.4, 0.3, 0}}, {{900, -300, 200}, {}}, {{40, 3, 9}, {}}}) {
    for (const bool swapped : {false, true}) {
      INFO(first, swapped);
      const history data = clutter(oblique);
      compressed made = on.compress(data, options_for(data));
      std::vector<ap::vec3> receivers;
      for (sar::profile_geometry& one : made.geometry) {
        ap::vec3& other = receivers.emplace_back(first + step * static_cast<double>(receivers.size()));
        one.reference_range = (length(one.position) + length(other)) / 2;
        if (swapped) std::swap(one.position, other);
      }
      made.profiles.receivers = receivers;
      if (swapped)
        check_factorized(on, made.profiles, sar::terrain<ap::host_view<const float>>{wide_field, heights.view()},
                         factorized({.accuracy_db = -75}));
      if (!swapped) check_factorized(on, made.profiles, wide_field);
    }
  }
}

TEST_ON_EACH_RIG("factorised: a stripmap keeps each pixel's own window, wherever its dwell ends") {
  const history data = clutter({.pulses = 900, .samples_per_pulse = 512, .first_azimuth = 29, .last_azimuth = 31});
  compressed made = on.compress(data, options_for(data));
  ap::host_image<sar::dwell> dwells(wide_field.size);
  for (ap::index_t y = 0; y < wide_field.size.height; ++y) {
    for (ap::index_t x = 0; x < wide_field.size.width; ++x)
      dwells(x, y) = {static_cast<int>(2 * y + x / 3) + 50, static_cast<int>(500 + x / 2)};
  }
  dwells(3, 3) = {};
  dwells(200, 150).count = 7;
  const std::vector<ap::vec3> receivers(900, {6000, 2000, 7700});
  for (const auto& [shape, scratch] : {std::pair{ap::window_shape::taylor, 1 << 30},
                                       {ap::window_shape::hamming, 2 << 20},
                                       {ap::window_shape::none, 1 << 30}}) {
    projection_style style = factorized({.accuracy_db = -75, .scratch_bytes = scratch, .verify = false});
    style.options.first_pulse = 100;
    style.options.dwell_window = {shape};
    style.dwells = dwells.view();
    const projected got = on.project(made.profiles, wide_field, style);
    CHECK(got.report.pulses_factorized == 900);
    CHECK(norm(got.image(3, 3)) == 0);
    style.options.method = sar::projection_method::direct;
    CHECK(error_db(got.image, on.project(made.profiles, wide_field, style).image) < -75);
    made.profiles.receivers = receivers;
  }
}

TEST_ON_EACH_RIG("factorised: beside a bright target the error is measured, and mended") {
  const sar::spotlight track{.pulses = 400, .samples_per_pulse = 300, .first_azimuth = -1.5, .last_azimuth = 1.5};
  const sar::plane beside = sar::ground_plane({256, 256}, 0.12);
  for (const double y : {17., -20.}) {
    const history data = echoes(sar::make_pulses(track), 300, {{{1, y, 0}}});
    const compressed made = on.compress(data, options_for(data));
    const projected direct = on.project(made.profiles, beside, {});
    REQUIRE(error_db(on.project(made.profiles, beside, factorized({.verify = false})).image, direct.image) > -50);
    CHECK(error_db(on.project(made.profiles, beside, factorized()).image, direct.image) < -50);
  }
}

TEST_ON_EACH_RIG("factorised: a large former picks its own bins, and keeps the accuracy even if the bands differ") {
  history data = clutter({.pulses = 520, .samples_per_pulse = 256});
  const sar::plane large = sar::ground_plane({1024, 1024}, 0.06);
  const sar::plane some{{64, 4}, large.position(900, 700), large.column_step, large.row_step};
  for (const double drift : {0., 3e7}) {
    for (double n = 0; sar::pulse& one : data.pulses) one.first_frequency += drift * std::sin(++n);
    const formed got =
        on.form(data, large, options_for(data),
                {.method = sar::projection_method::factorized, .factorization = {.even_if_slower = true}},
                {.pulses_per_call = 300, .alternate_memory = true});
    CHECK(got.report.pulses_factorized == 520);
    CHECK(reference::error_db(values_of(got.image.crop({900, 700, 64, 4})),
                              exact_image(data, some, options_for(data))) < -50);
  }
}

TEST_ON_EACH_RIG("factorised: a former with short profiles reports the error of a direct image too") {
  const history data = clutter({.pulses = 520, .samples_per_pulse = 256});
  const sar::plane large = sar::ground_plane({1024, 1024}, 0.06);
  const sar::plane some{{64, 4}, large.position(900, 700), large.column_step, large.row_step};
  const formed got =
      on.form(data, large, options_for(data),
              {.method = sar::projection_method::factorized, .factorization = {.scratch_bytes = 1000}}, {});
  CHECK(got.report.pulses_factorized == 0);
  const double error =
      reference::error_db(values_of(got.image.crop({900, 700, 64, 4})), exact_image(data, some, options_for(data)));
  CHECK(std::abs(got.report.error_db.value_or(0) - error) < 4);
}

TEST_ON_EACH_RIG("factorised: where it cannot or should not be, the image is the direct one, and the report says why") {
  history data = clutter({.pulses = 40, .samples_per_pulse = 512});
  const compressed made = on.compress(data, options_for(data));
  const sar::plane small = sar::ground_plane({70, 40}, 0.2);
  const auto falls_back = [&](sar::fallback_reason reason, const host_profiles& profiles, projection_style style,
                              const sar::plane& grid) {
    INFO(std::string(describe(reason)));
    const projected got = on.project(profiles, grid, style);
    CHECK(got.report.fallback == reason);
    CHECK(got.report.pulses_factorized == 0);
    style.options.method = sar::projection_method::direct;
    CHECK(same_bits(got.image, on.project(profiles, grid, style).image));
  };
  falls_back(direct_is_faster, made.profiles, {.options = {.method = sar::projection_method::factorized}}, small);
  falls_back(accuracy, made.profiles, factorized({.accuracy_db = -90}), small);
  falls_back(memory, made.profiles, factorized({.scratch_bytes = 1000}), small);
  falls_back(antenna_too_near, made.profiles, factorized(), sar::ground_plane({70, 40}, 0.2, data.pulses[9].position));

  host_profiles other = made.profiles;
  other.upsample = 1;
  falls_back(accuracy, other, factorized(), small);
  other = made.profiles;
  std::vector<sar::profile_geometry> gamma_rays = made.geometry;
  for (sar::profile_geometry& one : gamma_rays) one.carrier = 1e19;
  other.geometry = gamma_rays;
  falls_back(accuracy, other, factorized(), small);

  data.pulses[7].frequency_step *= 1.05;
  falls_back(uneven_bins, on.compress(data, options_for(data)).profiles, factorized(), small);
}

TEST_CASE("factorised: bad options are refused by name") {
  const noisy_profiles given = aircraft(4);
  const auto refuses = [&](const char* words, const host_profiles& profiles, const projection_style& style) {
    check_throws(words, [&] { static_cast<void>(cpu_float_rig().project(profiles, wide_field, style)); });
  };
  refuses("accuracy_db is 50", given.get(), factorized({.accuracy_db = 50}));
  refuses("accuracy_db is nan", given.get(), factorized({.accuracy_db = not_a_number}));
  refuses("scratch_bytes is -1", given.get(), factorized({.scratch_bytes = -1}));
  host_profiles profiles = given.get();
  profiles.upsample = 0.5;
  refuses("upsample is 0.5", profiles, factorized());
}

}  // namespace
}  // namespace testing
