// `form_tiles`, against the exact sum at each pixel's own place.
#include <cstring>

#include "aperture/sar/beam.hpp"
#include "aperture/sar/echoes.hpp"
#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

constexpr auto direct = sar::projection_method::direct;

/// Only what is over the least that the threads need.
ap::index_t little_memory(double mebibytes) {
  return static_cast<ap::index_t>((2.2 + mebibytes + 0.55 * ap::cpu{}.thread_count()) * (1 << 20));
}

/// At every 37th pixel that has a position. The others must be NaN.
double error_at_places(const complex_image& image, const history& data,
                       const std::function<ap::vec3(double, double)>& position_of) {
  std::vector<reference::value> got;
  std::vector<reference::value> want;
  for (ap::index_t i = 0; i < image.size().area(); i += 37) {
    const ap::index_t row = i / image.width();
    const ap::vec3 position = position_of(static_cast<double>(i % image.width()), static_cast<double>(row));
    CHECK(std::isnan(image.data()[i].re) == std::isnan(position.z));
    if (std::isnan(position.z)) continue;
    got.emplace_back(image.data()[i].re, image.data()[i].im);
    want.push_back(exact_image(data, {{1, 1}, position, {}, {}}, options_for(data))[0]);
  }
  return reference::error_db(got, want);
}

TEST_ON_EACH_RIG("job: a curved, clipped surface with heights is right in one tile or many") {
  const history data = clutter({.pulses = 24, .samples_per_pulse = 64});
  const auto bowl = [](double column, double row) {
    const ap::vec3 level{0.03 * column - 5, 0.04 * row - 4, 0};
    return sar::surface_point{level + ap::vec3{0, 0, dot(level, level) / 100},
                              {0.01 * level.x, 0, 1},
                              {column / 50 + 1, row / 50, 0},
                              {(column - 150) / 140.5, 0, 0}};
  };
  const auto slope = [](double column, double row) { return 0.2 * column - 0.1 * row; };
  const sar::surface grid{.base = {{330, 200}, {}, {}, {}},
                          .point_at = bowl,
                          .posts = {9, 4},
                          .read_heights = [&](const ap::rectangle& part, ap::host_view<double> heights) {
                            for (ap::index_t y = 0; y < part.height; ++y) {
                              for (ap::index_t x = 0; x < part.width; ++x)
                                heights(x, y) = slope(static_cast<double>(part.x + x), static_cast<double>(part.y + y));
                            }
                          }};
  const auto position_of = [&](double column, double row) {
    const sar::surface_point point = bowl(column, row);
    return point.position + point.up * (std::abs(point.within.x) > 1 || point.post.y > 3.5
                                            ? not_a_number
                                            : slope(point.post.x, std::min(point.post.y, 3.)));
  };
  for (const ap::index_t memory : {ap::index_t{0}, little_memory(2)}) {
    const tiled got =
        on.run_job(make_collection(clutter({.pulses = 24, .samples_per_pulse = 64})), grid, {.memory_bytes = memory});
    CHECK((got.places.size() > 3) == (memory > 0));
    CHECK(error_at_places(got.image, data, position_of) < -70);
    CHECK(got.report.share_with_no_height == doctest::Approx(281. * 24 / (330 * 200)));
  }
}

TEST_ON_EACH_RIG("job: samples of any format and byte order are scaled, and a bad pulse is counted once") {
  const sar::plane level = sar::ground_plane({40, 30}, 0.3);
  history data = clutter({.pulses = 20, .samples_per_pulse = 64});
  for (ap::index_t i = 0; i < data.samples.size().area(); ++i)
    data.samples.data()[i] = {std::round(100 * data.samples.data()[i].re) / 4,
                              std::round(100 * data.samples.data()[i].im) / 4};
  data.pulses[3].position.x = not_a_number;
  const auto check_as = [&]<class Stored>(sar::sample_format format, bool big_endian, Stored /*zero*/) {
    const auto geometry = [&](ap::index_t first, ap::index_t count) {
      return sar::pulse_geometry{.pulses = {data.pulses.begin() + first, data.pulses.begin() + first + count},
                                 .scales = std::vector(static_cast<std::size_t>(count), 0.25)};
    };
    const auto read = [&](ap::index_t first, ap::index_t count, std::byte* to) {
      for (const double part : std::span(&data.samples(0, first).re, static_cast<std::size_t>(128 * count))) {
        const auto stored = static_cast<Stored>(4 * part);
        std::memcpy(to, &stored, sizeof stored);
        if (big_endian) std::reverse(to, to + sizeof stored);
        to += sizeof stored;
      }
    };
    const tiled got = on.run_job({.pulses = 20,
                                  .samples_per_pulse = 64,
                                  .geometry = geometry,
                                  .format = format,
                                  .big_endian = big_endian,
                                  .read = read},
                                 {level}, {});
    CHECK(got.report.pulses_left_out == 1);
    CHECK(error_db(got.image, exact_image(data, level, options_for(data), {3})) < -70);
  };
  check_as(sar::sample_format::int8, true, std::int8_t{});
  check_as(sar::sample_format::int16, true, std::int16_t{});
  check_as(sar::sample_format::int16, false, std::int16_t{});
  check_as(sar::sample_format::float32, true, float{});
  check_as(sar::sample_format::float64, true, double{});
}

TEST_ON_EACH_RIG("job: a team shares out a stripmap, and each rank reads only its own pulses") {
  const sar::plane strip = sar::ground_plane({8, 2400}, 0.25);
  history data = clutter({.pulses = 1300, .samples_per_pulse = 32});
  for (double y = -325; sar::pulse& one : data.pulses)
    one.position = {7000, y += 0.5, 7000}, one.reference_range = 7000 * std::sqrt(2);
  const sar::beam antenna{.width = 0.25};
  const auto dwells = find_dwells(ap::cpu{}, data.pulses, strip, antenna);
  const complex_image want = on.form(data, strip, options_for(data), {}, {.dwells = dwells.view()}).image;

  const sar::collection whole = with_beam(make_collection(std::move(data)), antenna);
  complex_image sum(strip.size);
  ap::fill(ap::cpu{}, sum, {});
  for (int rank = 0; rank < 3; ++rank) {
    ap::index_t pulses_read = 0;
    sar::collection counted = whole;
    counted.read = [&](ap::index_t first, ap::index_t count, std::byte* to) {
      pulses_read += count, whole.read(first, count, to);
    };
    const tiled got =
        on.run_job(counted, {strip}, {.method = direct, .team = {rank, 3, [](std::span<double> /*numbers*/) {}}});
    CHECK((pulses_read > 100 && pulses_read < 700));
    for (ap::index_t i = 0; i < strip.size.area(); ++i) sum.data()[i] = sum.data()[i] + got.image.data()[i];
  }
  CHECK(error_db(sum, want) < -85);
}

TEST_ON_EACH_RIG("job: a volume reads each pulse once") {
  const history data = clutter({.pulses = 40, .samples_per_pulse = 64});
  const sar::collection whole = make_collection(clutter({.pulses = 40, .samples_per_pulse = 64}));
  sar::collection counted = whole;
  ap::index_t pulses_read = 0;
  counted.read = [&](ap::index_t first, ap::index_t count, std::byte* to) {
    pulses_read += count, whole.read(first, count, to);
  };
  const sar::plane level = sar::ground_plane({30, 20}, 0.2);
  const tiled got = on.run_job(counted, {.base = level, .layers = {4, 0, -3}}, {});
  CHECK((pulses_read == 40 && got.places.size() == 3));
  const auto on_last_layer = [&](double column, double row) {
    return sar::surface{level}.at(column, row).position - ap::vec3{0, 0, 3};
  };
  CHECK(error_at_places(got.image, data, on_last_layer) < -70);
}

TEST_ON_EACH_RIG("job: a short echo of sound has its amplitude, and bad options are refused by name") {
  history recorded{complex_image({200, 1}), {{}}};
  for (ap::index_t n = 0; n < 200; ++n)
    recorded.samples(n, 0) = {0, 2 * std::exp(-std::pow((static_cast<double>(n) - 70.3) / 4, 2))};
  sar::collection sound = make_collection(std::move(recorded));
  sound.wave_speed = 1000;
  // The delay is 80.3 ms, in which the carrier turns 803 times.
  const sar::echo_options options{.sample_rate = 1e3, .carrier = 1e4, .first_delay = 0.01};
  const sar::collection data = from_echoes(sound, options);
  const tiled got =
      on.run_job(data, {sar::ground_plane({1, 1}, 1, {40.15, 0, 0})}, {.range_window = {ap::window_shape::none}});
  CHECK(data.is_tapered);
  CHECK(norm(got.image(0, 0) - ap::complex<double>{0, 2}) < 1e-7);

  check_throws("the sample rate is 0", [&] { from_echoes(sound, {}); });
  check_throws("2 delays for 1 pulses", [&] { from_echoes(sound, {.sample_rate = 1, .delays = {0, 0}}); });
  check_throws("64 times as long", [&] { from_echoes(sound, {.sample_rate = 1, .pulse_length = 1e300}); });
  check_throws("samples in time", [&] { from_echoes(data, options); });
  check_throws("dechirped",
               [&] { static_cast<void>(on.run_job(data, {sar::ground_plane({1, 1}, 1)}, {.chirp_rate = 1})); });
}

TEST_ON_EACH_RIG("job: progress rises, cancelling stops it, and a reader's exception comes through") {
  sar::collection data = make_collection(clutter({.pulses = 60, .samples_per_pulse = 128}));
  const sar::surface grid{sar::ground_plane({600, 600}, 0.03)};
  std::vector<double> shares;
  const auto until_half = [&](double share) { return shares.emplace_back(share) < 0.5; };
  const tiled got = on.run_job(data, grid, {.memory_bytes = little_memory(2), .on_progress = until_half});
  CHECK((got.report.cancelled && std::ranges::is_sorted(shares) && shares.back() < 0.8));
  CHECK((norm(got.image(0, 0)) > 0 && norm(got.image(599, 599)) == 0));
  data.read = [](ap::index_t, ap::index_t, std::byte*) { throw ap::file_error("it is gone"); };
  check_throws<ap::file_error>("it is gone", [&] { static_cast<void>(on.run_job(data, grid, {})); });
}

TEST_CASE("job: bad arguments are refused by name") {
  const sar::collection data = make_collection(clutter({.pulses = 4, .samples_per_pulse = 128}));
  const auto refuses = [&](const char* words, const sar::job_options& options, const sar::collection& given,
                           ap::extent size = {4, 4}) {
    check_throws<ap::error>(
        words, [&] { static_cast<void>(cpu_float_rig().run_job(given, {sar::ground_plane(size, 1)}, options)); });
  };
  refuses("has no complex value", {.looks = {2, 1}}, data);
  refuses("looks is 0 x 1", {.looks = {0, 1}}, data);
  refuses("overviews is 1", {.contents = {.overviews = 1}}, data);
  refuses("accuracy_db is 3", {.accuracy_db = 3}, data);
  refuses("one pulse and the smallest tile", {.memory_bytes = 1000}, data);
  refuses("needs `add_up`", {.team = {0, 2}}, data);
  refuses("the surface is 0 x 4", {}, data, {0, 4});
  refuses("has 0 pulses", {}, data.part(2, 0));
  check_throws("3 pulses from 2", [&] { static_cast<void>(data.part(2, 3)); });
}

}  // namespace
}  // namespace testing
