// Autofocus, on collections whose phase error is known.
#include <algorithm>
#include <numbers>
#include <random>

#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

const sar::plane field = sar::ground_plane({128, 128}, 0.25);

/// Twelve targets that are not on pixels, amid clutter that has as much power as all of them.
history village() {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> place(-12, 12);
  std::vector<sar::point_target> targets(12);
  for (sar::point_target& target : targets) target = {{place(random), place(random), 0}, {0.25, place(random) / 60}};
  history data = echoes(sar::make_pulses({.pulses = 256, .samples_per_pulse = 160}), 160, targets);
  const complex_image clutter = noise(data.samples.size());
  for (ap::index_t i = 0; i < clutter.size().area(); ++i)
    data.samples.data()[i] = data.samples.data()[i] + clutter.data()[i];
  return data;
}

/// What a windowed target's peak loses to the error that is left. It may have moved.
double loss_db(const std::vector<double>& errors, const std::vector<double>& correction) {
  const ap::window_weights weight({}, std::ssize(errors));
  double peak = 0;
  for (int shift = -500; shift <= 500; ++shift) {
    reference::value sum;
    double total = 0;
    for (std::size_t n = 0; n < errors.size(); ++n) {
      const double share = weight(static_cast<ap::index_t>(n));
      sum += std::polar(share, errors[n] + correction[n] + 4e-4 * shift * static_cast<double>(n));
      total += share;
    }
    peak = std::max(peak, std::abs(sum) / total);
  }
  return -20 * std::log10(peak);
}

bool is_zero(const sar::autofocus_result& found) {
  return found.rounds == 0 && found.sharpness_after == found.sharpness_before &&
         std::ranges::all_of(found.phases, [](double phase) { return phase == 0; });
}

TEST_ON_EACH_RIG("autofocus: it finds a quadratic, a sine and a random walk, with no constant or linear part") {
  std::mt19937 random(2);
  std::normal_distribution<double> step(0, 0.3);
  double walk = 0;
  const std::function<double(double)> kinds[] = {[](double t) { return 20 * t * t; },
                                                 [](double t) { return 3 * std::sin(3 * std::numbers::pi * t); },
                                                 [&](double /*t*/) { return walk += step(random); }};
  for (const auto& kind : kinds) {
    history data = village();
    const std::vector<double> errors = spoil(data, kind);
    REQUIRE(loss_db(errors, std::vector<double>(errors.size())) > 2);
    const sar::autofocus_result found = on.focus(data, field, options_for(data), {});
    CHECK(loss_db(errors, found.phases) < 0.3);
    CHECK(found.sharpness_after > 1.5 * found.sharpness_before);

    double sum = 0;
    double moment = 0;
    for (double n = 0; const double phase : found.phases) {
      sum += phase;
      moment += phase * n++;
    }
    CHECK(std::abs(sum) + std::abs(moment) < 1e-6);
  }
}

TEST_ON_EACH_RIG("autofocus: its sharpness is that of the image that its correction gives, by either way to apply it") {
  history data = village();
  spoil(data, [](double t) { return 9 * t * t * t; });
  const sar::compression_options options = options_for(data);
  const sar::autofocus_result found = on.focus(data, field, options, {.method = sar::projection_method::direct});
  REQUIRE(found.rounds > 0);

  compressed made = on.compress(data, options);
  for (std::size_t n = 0; n < found.phases.size(); ++n)
    data.pulses[n].phase_correction = made.geometry[n].phase_correction = found.phases[n];
  const complex_image by_pulses = on.form(data, field, options).image;
  CHECK(error_db(on.project(made.profiles, field, {}).image, by_pulses) < -90);

  double power = 0;
  double squared = 0;
  for (const reference::value& pixel : values_of(by_pulses.view())) {
    power += std::norm(pixel);
    squared += std::norm(pixel) * std::norm(pixel);
  }
  CHECK(found.sharpness_after == doctest::Approx(128 * 128 * squared / (power * power)).epsilon(1e-3));

  // The same samples, turned by hand.
  history turned = village();
  std::size_t next = 0;
  spoil(turned, [&](double t) { return 9 * t * t * t + found.phases[next++]; });
  CHECK(error_db(on.form(turned, field, options).image, by_pulses) < -90);
}

TEST_ON_EACH_RIG("autofocus: read in blocks, at any scale and with pulses missing, it finds the same") {
  history data = village();
  const std::vector<double> errors = spoil(data, [](double t) { return 20 * t * t; });
  const sar::autofocus_result whole = on.focus(data, field, options_for(data), {});
  const sar::autofocus_result in_blocks = on.focus(data, field, options_for(data), {.block_pulses = 100});
  CHECK(in_blocks.sharpness_after == doctest::Approx(whole.sharpness_after).epsilon(0.01));

  const sar::autofocus_result in_strips = on.focus(data, field, options_for(data), {.strip_rows = 48});
  CHECK(in_strips.sharpness_after == doctest::Approx(whole.sharpness_after).epsilon(0.01));

  for (const double scale : {1e-14, 1e28}) {
    for (ap::index_t i = 0; i < data.samples.size().area(); ++i)
      data.samples.data()[i] = data.samples.data()[i] * scale;
    CHECK(loss_db(errors, on.focus(data, field, options_for(data), {}).phases) < 0.3);
  }
  data.pulses[0].position.y = data.pulses[99].reference_range = data.samples(3, 130).im = not_a_number;
  CHECK(loss_db(errors, on.focus(data, field, options_for(data), {.block_pulses = 100}).phases) < 0.3);
}

TEST_ON_EACH_RIG("autofocus: clean data loses nothing, and noise, zeros or two pulses are left as they are") {
  history data = village();
  CHECK(loss_db(std::vector<double>(256), on.focus(data, field, options_for(data), {}).phases) < 0.1);

  data.samples = noise(data.samples.size(), 9);
  const sar::autofocus_result of_noise = on.focus(data, field, options_for(data), {});
  CHECK(is_zero(of_noise));
  CHECK(of_noise.sharpness_before == doctest::Approx(2).epsilon(0.05));
  CHECK(on.focus(data, sar::ground_plane({1, 1}, 1), options_for(data), {}).rounds == 0);

  ap::fill(ap::cpu{}, data.samples, {});
  CHECK(is_zero(on.focus(data, field, options_for(data), {})));
  const history two = echoes(sar::make_pulses({.pulses = 2, .samples_per_pulse = 32}), 32, {{}});
  CHECK(is_zero(on.focus(two, field, options_for(two), {})));
}

/// One of five kinds by its seed: noise, a weak target in it, a row, a lattice, or a village that is blurred.
struct seeded_scene {
  explicit seeded_scene(unsigned seed) : kind(seed % 5) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    const auto pulses = static_cast<ap::index_t>(48 * std::exp2(between(kind == 4 ? 1 : 0, 3.5)));
    const auto side = static_cast<ap::index_t>(between(kind == 4 ? 64 : 24, 97));
    grid = sar::ground_plane({side, side}, 0.25);
    const double reach = 0.1 * static_cast<double>(std::min(side, pulses));
    const auto pixel_near = [](double x, double y) {
      return ap::vec3{std::round(4 * x) / 4, std::round(4 * y) / 4, 0};
    };
    const double pitch = std::round(between(3, 9)) / 4;
    std::vector<sar::point_target> targets;
    for (int i = 0; i < (kind == 1 ? 1 : kind == 4 ? 8 : 0); ++i)
      targets.push_back({pixel_near(between(-reach, reach), between(-reach, reach))});
    for (int row = 0; row * pitch <= 2 * reach && (kind == 2 || kind == 3); ++row) {
      for (int column = 0; column * pitch <= (kind == 2 ? 0 : reach); ++column)
        targets.push_back({pixel_near(kind == 2 ? 0 : 2 * column * pitch - reach, row * pitch - reach)});
    }
    data = {complex_image({96, pulses}), sar::make_pulses({.pulses = pulses, .samples_per_pulse = 96})};
    data.samples = cpu_double_rig().simulate(data.pulses, 96, targets, sar::phase_sign::negative);
    const double level =
        kind == 0 ? 1
                  : std::sqrt(static_cast<double>(96 * pulses)) * (kind == 1 ? between(0.05, 0.2) : between(0, 0.02));
    const complex_image clutter = noise(data.samples.size(), seed);
    for (ap::index_t i = 0; i < clutter.size().area(); ++i)
      data.samples.data()[i] = data.samples.data()[i] + clutter.data()[i] * level;
    const double square = kind == 4 ? between(6, 18) : 0;
    const double sine = kind == 4 ? between(-2, 2) : 0;
    errors = spoil(data, [&](double t) { return square * t * t + sine * std::cos(2 * std::numbers::pi * t); });
  }

  unsigned kind;
  sar::plane grid;
  history data;
  std::vector<double> errors;
};

void check_many_scenes(const rig& on) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const seeded_scene scene(seed);
    const sar::autofocus_result found = on.focus(scene.data, scene.grid, options_for(scene.data), {});
    INFO("seed ", seed, " has ", scene.errors.size(), " pulses");
    if (scene.kind == 0) CHECK(is_zero(found));
    if (!is_zero(found) || scene.kind == 4) CHECK(loss_db(scene.errors, found.phases) < (scene.kind == 4 ? 0.5 : 0.1));
  }
}

TEST_CASE("autofocus: of 200 scenes none gets worse, and each blurred one is mended [cpu]") {
  check_many_scenes(cpu_float_rig());
}
TEST_CASE("autofocus: of 200 scenes none gets worse, and each blurred one is mended [gpu]") {
  ON_GPU(check_many_scenes(gpu_float_rig()));
}

TEST_CASE("autofocus: noise that leaks from the fitted look into the other, a range cell away, is no evidence") {
  seeded_scene scene(235);  // With this noise, two picks share a range and a third is 5.6 bins from it.
  std::mt19937 random(235);
  std::normal_distribution<double> normal(0, 0.7);
  for (ap::index_t i = 0; i < scene.data.samples.size().area(); ++i) {
    scene.data.samples.data()[i].im = normal(random);
    scene.data.samples.data()[i].re = normal(random);
  }
  CHECK(is_zero(cpu_float_rig().focus(scene.data, scene.grid, options_for(scene.data), {})));
}

TEST_CASE("autofocus: bad options, and a correction with no carrier, are refused by name") {
  const history data = echoes(sar::make_pulses({.pulses = 8, .samples_per_pulse = 32}), 32, {{}});
  const auto refuses = [&](const char* words, const sar::autofocus_options& options) {
    check_throws(words, [&] { static_cast<void>(cpu_float_rig().focus(data, field, options_for(data), options)); });
  };
  refuses("scatterers is 0", {.scatterers = 0});
  refuses("rounds is 0", {.rounds = 0});
  refuses("block_pulses is -1", {.block_pulses = -1});

  noisy_profiles given = aircraft(4);
  given.geometry[2].carrier = 0;
  given.geometry[2].phase_correction = 1;
  check_throws("pulse 2 has a phase correction",
               [&] { static_cast<void>(cpu_float_rig().project(given.get(), field, {})); });
}

}  // namespace
}  // namespace testing
