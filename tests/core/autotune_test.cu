#include "aperture/core/autotune.cuh"

#include "tests/support/stream.cuh"

namespace testing {
namespace {

using ap::tune::pixels_per_thread;
using candidates = ap::tuning_list<ap::tuning<pixels_per_thread<3>>, ap::tuning<pixels_per_thread<1>>,
                                   ap::tuning<pixels_per_thread<99>>, ap::tuning<pixels_per_thread<2>>>;

/// Takes as long as its tuning says, and refuses 99. The times dwarf what a sanitizer adds to a launch.
template <class Tuning>
int work(const ap::tuned_gpu<Tuning>& where) {
  const int count = Tuning::template value_or<ap::detail::pixels_per_thread_kind>(0);
  ap::detail::require(count < 99, "the tile does not fit");
  keep_busy(where.stream, count * 40'000'000LL);
  return count;
}

TEST_CASE("find_fastest times each tuning, and its winner can be used [gpu, alone]") {
  if (!gpu_or_skip()) return;
  const auto best = ap::find_fastest(own_stream(), candidates{}, [](auto where) { work(where); });
  CHECK(best.index() == 1);
  CHECK(best.seconds[0] > best.seconds[3]);
  CHECK(std::isinf(best.seconds[2]));
  std::vector<int> used;
  best.use(own_stream(), [&](auto where) { used.push_back(work(where)); });
  CHECK(used == std::vector{1});

  int plans = 0;
  const auto plan = [&](auto where) {
    ++plans;
    return [where] { work(where); };
  };
  CHECK(ap::find_fastest(own_stream(), candidates{}, plan).index() == 1);
  CHECK(plans == 4);

  check_throws("does not fit",
               [&] { ap::find_fastest(own_stream(), ap::tuning_list<ap::tuning<pixels_per_thread<99>>>{}, plan); });
  check_throws("repeats is 0", [&] { ap::find_fastest(own_stream(), candidates{}, plan, 0); });
}

}  // namespace
}  // namespace testing
