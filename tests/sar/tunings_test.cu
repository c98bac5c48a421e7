// Every tuning computes the same image. Each policy appears at least once; all their combinations would take an hour
// to compile.
#include "aperture/core.cuh"
#include "tests/sar/rig_on.hpp"
#include "tests/sar/scenes.hpp"
#include "tests/support/stream.cuh"
#include "tests/support/variants.cuh"

namespace testing {
namespace {

namespace tune = ap::tune;
using enum sar::range_model;

template <class T, class... Policies>
void check_tuning(sar::range_model expected) {
  if (!gpu_or_skip()) return;
  const auto where = own_stream().with(ap::tuning<Policies...>{});
  // More pulses than constant memory holds, and tiles that straddle the profiles' ends.
  const noisy_profiles profiles({.pulses = 530, .range = 2e5}, 400, 0.0625);
  const sar::plane level = sar::ground_plane({210, 70}, 0.1875);
  const auto heights = hills(level.size, 2);
  const any_grid grid = expected == raised ? any_grid(sar::terrain{level, heights.view()}) : level;
  CHECK(check_projection(projector_on<T, std::remove_const_t<decltype(where)>>(where), profiles, grid).model ==
        expected);
}

TEST_CASE("tuning: every rung of the ladder [gpu]") {
  variants::for_each(variants::backprojections::ladder{}, []<class... Policies>(ap::tuning<Policies...> rung) {
    INFO(variants::spell(rung).code);
    check_tuning<float, Policies...>(decltype(rung)::template value_or<sar::range_model>(direct));
  });
}

TEST_CASE("tuning: no tiles, reading a texture [gpu]") {
  check_tuning<double, tune::only_model<direct>, tune::texture_profiles, tune::block<16, 8>>(direct);
}

TEST_CASE("tuning: a terrain in double, by its heights alone [gpu]") {
  check_tuning<double, tune::only_model<raised>>(raised);
}

TEST_CASE("tuning: profiles in global memory [gpu]") {
  check_tuning<float, tune::only_model<recurrence>, tune::global_profiles, tune::pixels_per_thread<8>>(recurrence);
}

TEST_CASE("tuning: profiles in a texture, pulses in constant memory [gpu]") {
  check_tuning<float, tune::only_model<series>, tune::texture_profiles, tune::constant_pulses,
               tune::pixels_per_thread<4>>(series);
}

TEST_CASE("tuning: a block of one warp [gpu]") {
  check_tuning<float, tune::only_model<polynomial>, tune::shared_profiles, tune::global_pulses, tune::block<8, 4>,
               tune::pixels_per_thread<6>>(polynomial);
}

TEST_CASE("tuning: a block of 1,024 threads [gpu]") {
  check_tuning<float, tune::only_model<exact>, tune::block<32, 32>, tune::pixels_per_thread<2>,
               tune::resident_blocks<1>>(exact);
}

}  // namespace
}  // namespace testing
