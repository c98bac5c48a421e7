// Backprojection keeps its accuracy for any geometry, and uses its fast paths for the usual ones.
#include <algorithm>
#include <random>

#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

const ap::extent ragged{150, 170};

void check_tiled(const sar::backprojection_report& report) {
  CHECK(report.model != sar::range_model::direct);
  if (!shared_memory_is_cut()) CHECK(report.direct_share < 0.1);
}

/// The pixels of a grid as three arrays.
struct loose_pixels {
  loose_pixels(ap::extent size, const std::vector<ap::vec3>& positions) : xyz(size, 3) {
    for (ap::index_t i = 0; const ap::vec3& point : positions) {
      xyz(i % size.width, i / size.width, 0) = point.x;
      xyz(i % size.width, i / size.width, 1) = point.y;
      xyz(i % size.width, i / size.width, 2) = point.z;
      ++i;
    }
  }
  [[nodiscard]] any_grid get() const {
    return sar::points{xyz.view().frame(0), xyz.view().frame(1), xyz.view().frame(2)};
  }

  ap::host_image<double> xyz;
};

TEST_ON_EACH_RIG("a rail at 1 to 10 m and 77 GHz") {
  noisy_profiles rail({.pulses = 40, .carrier = 77e9}, 1280, 0.009);
  for (double along = -0.2; sar::profile_geometry& one : rail.geometry) {
    one.position = {along += 0.01, 0, 0.1};
    one.reference_range = one.start_range = 0;
  }
  check_projection(on, rail, sar::ground_plane({100, 451}, 0.02, {0, 5.5, 0}));
  check_projection(on, rail, sar::ground_plane(ragged, 0.001, {0.3, 8, 0}));
}

TEST_ON_EACH_RIG("a drone at 100 m") {
  const noisy_profiles drone({.pulses = 40, .range = 100, .grazing = 30, .first_azimuth = -10, .last_azimuth = 10},
                             1024, 0.03);
  const auto report = check_projection(on, drone, sar::ground_plane(ragged, 0.03));
  if (!on.is_double()) check_tiled(report);
  const auto heights = hills(ragged, 0.5);
  check_projection(on, drone, sar::terrain{sar::ground_plane(ragged, 0.05), heights.view()});
}

TEST_ON_EACH_RIG("an aircraft at 10 km, over a plane, hills and listed pixels") {
  const sar::plane level = sar::ground_plane(ragged, 0.1875);
  const auto heights = hills(ragged, 5);
  const any_grid relief = sar::terrain{level, heights.view()};
  check_tiled(check_projection(on, aircraft(), level));
  const auto report = check_projection(on, aircraft(), relief);
  check_tiled(report);
  if (!on.is_double()) CHECK(report.model == sar::range_model::raised);
  check_tiled(check_projection(on, aircraft(), loose_pixels(ragged, positions_of(relief)).get()));
}

TEST_ON_EACH_RIG("a terrain whose direction up is long, short, slanted, level or nothing") {
  const sar::plane level = sar::ground_plane(ragged, 0.1875);
  for (const ap::vec3 up : {ap::vec3{0, 0, 1000}, {0, 0, -0.001}, {0.6, 0.3, 0.7}, {1, 0, 0}, {0, 0, 0}}) {
    INFO(up);
    const auto heights = hills(ragged, 2 / std::max(length(up), 1e-3));
    check_tiled(check_projection(on, aircraft(), sar::terrain{level, heights.view(), up}));
  }
}

TEST_ON_EACH_RIG("an orbit at 800 km, in Earth-centred coordinates") {
  const ap::vec3 scene{4'198'945, 174'747, 4'781'887};
  const ap::vec3 up = scene * (1 / length(scene));
  const ap::vec3 east = cross({0, 0, 1}, up) * (1 / length(cross({0, 0, 1}, up)));
  const ap::vec3 north = cross(up, east);
  noisy_profiles orbit({.pulses = 40, .range = 800e3, .grazing = 55, .first_azimuth = 100, .last_azimuth = 102}, 2048,
                       0.1);
  for (auto& one : orbit.geometry)
    one.position = scene + east * one.position.x + north * one.position.y + up * one.position.z;
  const sar::plane level{ragged, scene - east * 30 - north * 40, east * 0.4, north * 0.4};
  const auto heights = hills(ragged, 20);
  check_tiled(check_projection(on, orbit, level));
  check_tiled(check_projection(on, orbit, sar::terrain{level, heights.view(), up}));
}

TEST_ON_EACH_RIG("a full circle") {
  const noisy_profiles circle({.pulses = 90, .first_azimuth = 0, .last_azimuth = 356}, 1024, 0.0625);
  check_tiled(check_projection(on, circle, sar::ground_plane(ragged, 0.1)));
}

TEST_ON_EACH_RIG("an antenna over the scene, and exactly on a pixel") {
  const sar::plane level = sar::ground_plane(ragged, 0.25);
  check_projection(on, {{.pulses = 8, .range = 300, .grazing = 90}, 512, 0.0625}, level);

  noisy_profiles low = aircraft(20);
  for (ap::index_t step = 0; sar::profile_geometry& one : low.geometry) {
    one.position = level.position(7 * step, 8 * step);
    one.reference_range = 0;
    one.start_range = step++ % 2 == 0 ? 0 : -1.01;
  }
  check_projection(on, low, level);
  check_projection(on, low, loose_pixels(ragged, positions_of(level)).get());
}

TEST_ON_EACH_RIG("pixels 50 times coarser, and finer, than the resolution") {
  const noisy_profiles wide({.pulses = 8, .first_azimuth = 30, .last_azimuth = 31}, 24576, 0.0625);
  const auto heights = hills({90, 100}, 3);
  check_projection(on, wide, sar::ground_plane({90, 100}, 12.5));
  check_projection(on, wide, sar::terrain{sar::ground_plane({90, 100}, 12.5), heights.view()});
  check_tiled(check_projection(on, aircraft(), sar::ground_plane(ragged, 0.005)));
}

TEST_ON_EACH_RIG("a 300 m cliff") {
  auto heights = hills(ragged, 1);
  ap::fill(ap::cpu{}, heights.crop({77, 0, 73, 170}), 300);
  const noisy_profiles deep({.pulses = 20, .first_azimuth = 30, .last_azimuth = 31}, 8192, 0.0625);
  check_projection(on, deep, sar::terrain{sar::ground_plane(ragged, 0.1875), std::as_const(heights).view()});
}

TEST_ON_EACH_RIG("shuffled pixel positions") {
  auto positions = positions_of(sar::ground_plane(ragged, 0.1875));
  std::ranges::shuffle(positions, std::mt19937(1));
  check_projection(on, aircraft(), loose_pixels(ragged, positions).get());
}

TEST_ON_EACH_RIG("images of 1 x 1, 1 x 1000, 1000 x 1 and 63 x 65") {
  for (const ap::extent size : {ap::extent{1, 1}, {1, 1000}, {1000, 1}, {63, 65}}) {
    INFO(size);
    const auto heights = hills(size, 2);
    check_projection(on, aircraft(), sar::ground_plane(size, 0.05, {1, 2, 0}));
    check_projection(on, aircraft(), sar::terrain{sar::ground_plane(size, 0.05, {1, 2, 0}), heights.view()});
  }
}

TEST_ON_EACH_RIG("1 pulse, 300 pulses and 200,000 pulses") {
  check_projection(on, aircraft(1), sar::ground_plane(ragged, 0.1875));
  check_tiled(check_projection(on, aircraft(300), sar::ground_plane({64, 128}, 0.1875)));

  // The reference is too slow for every pixel of so many pulses.
  const noisy_profiles many({.pulses = 200'000}, 48, 0.0625);
  const sar::plane small = sar::ground_plane({63, 65}, 0.02);
  const projected got = on.project(many.get(), small, {.options = {ap::interpolation::linear}});
  std::vector<ap::vec3> diagonal;
  std::vector<reference::value> found;
  for (ap::index_t i = 0; i < 63; i += 2) {
    diagonal.push_back(small.position(i, i + 2));
    found.emplace_back(got.image(i, i + 2).re, got.image(i, i + 2).im);
  }
  const auto want = reference::interpolated_sum(many.get(), diagonal, ap::interpolation::linear);
  CHECK(reference::error_db(found, want) < on.tolerance_db());
  check_tiled(got.report);
}

TEST_CASE("a small image's pulses are shared among enough blocks to fill a GPU") {
  const int resident = 264;
  CHECK(sar::detail::choose_splits(1, resident, ap::extent{63, 65}.area(), 32768, 1 << 24) >= 0.9 * resident);
  CHECK(sar::detail::choose_splits(8192, resident, ap::extent{8192, 8192}.area(), 4096, 1 << 24) == 1);
}

TEST_ON_EACH_RIG("random geometries") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    const auto scale = [&](double low, double high) { return std::exp(between(std::log(low), std::log(high))); };
    const double spacing = scale(0.003, 3);
    const double azimuth = between(0, 360);
    const sar::spotlight track{.pulses = 12,
                               .carrier = scale(1e8, 4e10),
                               .range = scale(20, 2e5),
                               .grazing = between(0, 90),
                               .first_azimuth = azimuth,
                               .last_azimuth = azimuth + scale(0.001, 90)};
    noisy_profiles profiles(track, 700, spacing * scale(0.15, 3) * (seed % 5 == 0 ? -1 : 1));
    profiles.periodic = seed % 2 == 0;

    const ap::extent size{std::lround(between(50, 140)), std::lround(between(50, 140))};
    const auto step = [&] { return ap::vec3{between(-1, 1), between(-1, 1), between(-0.3, 0.3)} * spacing; };
    sar::plane level{size, {}, step(), step()};
    level.origin = step() - level.position(size.width / 2, size.height / 2);
    const auto heights = hills(size, 20 * spacing);
    check_projection(on, profiles, seed % 3 == 0 ? any_grid(sar::terrain{level, heights.view()}) : level);
  }
}

TEST_ON_EACH_RIG("a track at any angle to a plane's rows is right, however the threads are laid out for it") {
  for (const double azimuth : {0, 17, 30, 45, 64, 118, -45, -150}) {
    INFO(azimuth);
    const noisy_profiles profiles({.pulses = 70, .range = 6e5, .first_azimuth = azimuth, .last_azimuth = azimuth + 0.1},
                                  1536, 0.0625);
    check_projection(on, profiles, sar::ground_plane({150, 70}, 0.25), {.awkward = true});
  }
}

}  // namespace
}  // namespace testing
