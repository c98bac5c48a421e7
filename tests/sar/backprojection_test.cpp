// Backprojection's contract: what it reads, what it writes, and what it refuses.
#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

const sar::plane flat_ground = sar::ground_plane({130, 140}, 0.1875);

TEST_ON_EACH_RIG("every number of a profile's geometry may vary by pulse, with either sign") {
  noisy_profiles varied = aircraft();
  for (double n = 0; sar::profile_geometry& one : varied.geometry) {
    one.reference_range += 3 * std::sin(++n);
    one.carrier += 1e8 * std::cos(n);
    one.bin_spacing *= (1 + 0.2 * std::sin(2 * n)) * (std::sin(3 * n) > 0 ? 1 : -1);
    one.start_range = -768 * one.bin_spacing + std::cos(5 * n);
  }
  check_projection(on, varied, flat_ground);
  varied.sign = sar::phase_sign::positive;
  check_projection(on, varied, flat_ground);
}

TEST_ON_EACH_RIG("pixels outside a profile get nothing from it") {
  const sar::plane wide = sar::ground_plane({400, 130}, 0.1875);
  for (const ap::index_t bins : {1, 2, 3, 500}) {
    noisy_profiles narrow({.pulses = 20}, bins, bins == 500 ? 0.0625 : 4);
    for (const bool periodic : {false, true}) {
      if (bins == 1 && !periodic) continue;  // It covers a single range.
      INFO(bins, " bins, periodic: ", periodic);
      narrow.periodic = periodic;
      check_projection(on, narrow, wide);
      const projected got = on.project(narrow.get(), wide, {});
      CHECK(got.image(0, 60) == ap::complex<double>{});
      CHECK(got.image(399, 60) == ap::complex<double>{});
    }
  }
}

TEST_ON_EACH_RIG("a height that is not finite spoils only its own pixel") {
  auto heights = hills(flat_ground.size, 3);
  const any_grid relief = sar::terrain{flat_ground, std::as_const(heights).view()};
  const noisy_profiles profiles = aircraft();
  auto want = reference::interpolated_sum(profiles.get(), positions_of(relief), ap::interpolation::cubic);
  ap::fill(ap::cpu{}, heights.crop({0, 0, 70, 70}), std::numeric_limits<float>::quiet_NaN());  // whole tiles too
  heights(100, 90) = std::numeric_limits<float>::quiet_NaN();
  heights(129, 139) = std::numeric_limits<float>::infinity();

  auto got = values_of(on.project(profiles.get(), relief, {}).image.view());
  int misplaced = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const bool spoilt = !std::isfinite(heights.data()[i]);
    if (spoilt != std::isnan(got[i].real())) ++misplaced;
    if (spoilt) got[i] = want[i] = 0;
  }
  CHECK(misplaced == 0);
  CHECK(reference::error_db(got, want) < on.tolerance_db());
}

TEST_ON_EACH_RIG("a profile with no position is left out and counted") {
  noisy_profiles profiles = aircraft();
  profiles.geometry[0].position.y = profiles.geometry[17].reference_range = not_a_number;
  ap::fill(ap::cpu{}, profiles.bins.view().rows(17, 1), {not_a_number, 0});
  CHECK(check_projection(on, profiles, flat_ground).pulses_left_out == 2);
}

TEST_ON_EACH_RIG("backprojection adds to an existing image") {
  for (const ap::index_t pulses : {20, 200}) {
    const noisy_profiles profiles({.pulses = pulses}, 300, 0.0625);  // Some tiles straddle the profiles' ends.
    const complex_image before = noise(flat_ground.size, 2);
    auto want = reference::interpolated_sum(profiles.get(), positions_of(flat_ground), ap::interpolation::cubic);
    std::ranges::transform(want, values_of(before.view()), want.begin(), std::plus{});
    const projected got =
        on.project(profiles.get(), flat_ground, {.options = {.accumulate = true}, .initial = before.view()});
    CHECK(error_db(got.image, want) < on.tolerance_db());
  }
}

TEST_ON_EACH_RIG("no pulses give a zero image, and an empty grid is no error") {
  CHECK(values_of(on.project({}, flat_ground, {}).image.view()) == std::vector<reference::value>(18200));
  CHECK(on.project(aircraft().get(), sar::ground_plane({0, 5}, 1), {}).image.size() == ap::extent{0, 5});
}

TEST_ON_EACH_RIG("backprojection takes pitched and misaligned arrays") {
  check_projection(on, aircraft(), flat_ground, {.awkward = true});
}

TEST_ON_EACH_RIG("backprojection repeats bit for bit, from a CUDA graph too") {
  const noisy_profiles profiles({.pulses = 700}, 300, 0.0625);
  const projected first = on.project(profiles.get(), flat_ground, {});
  CHECK(same_bits(first.image, on.project(profiles.get(), flat_ground, {}).image));
  CHECK(same_bits(first.image, on.project(profiles.get(), flat_ground, {.as_graph = true}).image));
}

TEST_CASE("the CPU's portable vectors and any number of threads keep the accuracy") {
  const auto heights = hills(flat_ground.size, 5);
  const noisy_profiles near({.pulses = 20, .range = 400}, 1024, 0.0625);
  for (const ap::cpu where : {ap::cpu{.threads = 1, .wide_vectors = false}, ap::cpu{.threads = 5}}) {
    for (const rig* on : {&cpu_float_rig(where), &cpu_double_rig(where)}) {
      check_projection(*on, aircraft(20), flat_ground);
      check_projection(*on, near, flat_ground);
      check_projection(*on, aircraft(20), sar::terrain{flat_ground, heights.view()});
      check_projection(*on, near, sar::terrain{flat_ground, heights.view()});
    }
  }
}

TEST_ON_EACH_RIG("backprojection names a bad argument") {
  noisy_profiles good = aircraft(4);
  const auto refuses = [&](const char* words, const host_profiles& profiles, const any_grid& grid = flat_ground,
                           const projection_style& style = {}) {
    check_throws(words, [&] { static_cast<void>(on.project(profiles, grid, style)); });
  };
  const complex_image small = noise({3, 4});
  const auto heights = hills({5, 6}, 1);
  refuses("the image is 3 x 4, but must be 130 x 140", good.get(), flat_ground, {.initial = small.view()});
  refuses("is 1536 x 4, but must be 1536 x 3", {good.bins.view(), std::span(good.geometry).first(3)});
  refuses("sign is 0", {good.bins.view(), good.geometry, static_cast<sar::phase_sign>(0)});
  refuses("compensated for the other",
          {.bins = good.bins.view(), .geometry = good.geometry, .compensated_for = ap::interpolation::linear});
  refuses("origin (nan", good.get(), sar::ground_plane({4, 4}, 1, {not_a_number, 0, 0}));
  refuses("size -4 x 4 is negative", good.get(), sar::ground_plane({-4, 4}, 1));
  refuses("heights is 5 x 6", good.get(), sar::terrain{flat_ground, heights.view()});
  good.geometry[2].bin_spacing = 0;
  refuses("bin spacing of pulse 2 is 0", good.get());
}

}  // namespace
}  // namespace testing
