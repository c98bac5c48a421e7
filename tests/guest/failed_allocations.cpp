// Each allocation of the host's fails in turn. It is a program of its own, because it replaces `operator new`.
#include <atomic>
#include <cstdlib>

#include "aperture/sar.hpp"
#include "tests/support/testing.hpp"

namespace {

std::atomic<int> successes_left = -1;

void* allocate(std::size_t bytes) {
  const int left = successes_left >= 0 ? successes_left.fetch_sub(1) : -1;
  return left == 0 ? nullptr : std::aligned_alloc(256, (bytes / 256 + 1) * 256);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
__attribute__((noinline)) void* operator new(std::size_t bytes) {
  if (void* memory = allocate(bytes)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t bytes, std::align_val_t, const std::nothrow_t&) noexcept { return allocate(bytes); }
__attribute__((noinline)) void operator delete(void* memory) noexcept { std::free(memory); }
__attribute__((noinline)) void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
__attribute__((noinline)) void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)

namespace testing {
namespace {

namespace sar = ap::sar;

/// Whether `work` threw, with the allocation after the next `successes` failing.
bool fails_after(int successes, const std::function<void()>& work) {
  bool threw = false;
  successes_left = successes;
  try {
    work();
  } catch (const ap::memory_error&) {
    threw = true;
  } catch (const std::bad_alloc&) {
    threw = true;
  }
  successes_left = -1;
  return threw;
}

/// One target of amplitude 1 at the centre, which any of the pulses give in full.
struct point_scene {
  std::vector<sar::pulse> pulses = sar::make_pulses({.pulses = 64, .samples_per_pulse = 32});
  ap::host_image<ap::complex<float>> samples{{32, 64}};
  ap::host_image<ap::complex<float>> image{{8, 8}};
  ap::cpu cpu{.threads = 3};

  point_scene() { sar::simulate(cpu, pulses, std::vector<sar::point_target>{{.position = {0, 0, 0}}}, samples); }

  [[nodiscard]] sar::pulse_block<float, ap::host_memory> block() const { return {samples.view(), pulses}; }
  [[nodiscard]] auto former(const sar::streaming_options& streaming) const {
    return sar::make_image_former<float>(cpu, sar::ground_plane({8, 8}, 0.1), {.pulses = 64, .samples_per_pulse = 32},
                                         streaming);
  }
};

TEST_CASE("after a failed allocation, a former gives the image of the pulses that it reports, or refuses") {
  point_scene scene;
  for (const auto method : {sar::projection_method::direct, sar::projection_method::factorized}) {
    int refusals = 0;
    for (int successes = 0;; ++successes) {
      auto former = scene.former({.block_pulses = 48, .method = method, .factorization = {.even_if_slower = true}});
      if (!fails_after(successes, [&] { former.add(scene.block()), former.finish(scene.image); })) break;
      try {
        const float want = former.finish(scene.image).pulses > 0 ? 1 : 0;
        CHECK(std::abs(scene.image(4, 4).re - want) < 0.01F);
      } catch (const ap::error& refusal) {
        CHECK(std::string_view(refusal.what()).ends_with("make another former"));
        check_throws<ap::error>("make another former", [&] { former.add(scene.block()); });
        ++refusals;
      }
    }
    CHECK(refusals >= 10);
  }
}

TEST_CASE("after on_progress has thrown, a former finishes what it took, and takes no pulse out of turn") {
  point_scene scene;
  bool throws = true;
  const auto report = [&](const sar::progress& /*progress*/) { return throws ? throw std::logic_error("stop") : true; };
  auto former = scene.former({.on_progress = report, .block_pulses = 48});
  check_throws<std::logic_error>("stop", [&] { former.add(scene.block()); });
  check_throws<ap::error>("after pulse 48", [&] { former.add(scene.block().part(0, 1)); });
  CHECK(former.finish(scene.image).pulses == 48);
  CHECK(std::abs(scene.image(4, 4).re - 1) < 0.01F);

  throws = false;
  former.add(scene.block());
  CHECK(former.finish(scene.image).pulses == 64);
}

TEST_CASE("after a failed allocation, a compressor and a projector work as before") {
  point_scene scene;
  for (int successes = 0;; ++successes) {
    auto compressor = sar::make_range_compressor<float>(scene.cpu, {.pulses = 64, .samples_per_pulse = 32});
    auto projector = sar::make_backprojector<float>(scene.cpu, sar::ground_plane({8, 8}, 0.1));
    const auto form = [&] {
      projector.project(compressor.compress(scene.block()), scene.image,
                        {.method = sar::projection_method::factorized, .factorization = {.even_if_slower = true}});
    };
    if (!fails_after(successes, form)) {
      CHECK(successes >= 10);
      break;
    }
    form();
    CHECK(std::abs(scene.image(4, 4).re - 1) < 0.01F);
  }
}

TEST_CASE("a failed allocation amid starting threads is an exception") {
  for (int successes = 0; successes < 10; ++successes) {
    std::atomic<int> done = 0;
    const bool threw =
        fails_after(successes, [&] { ap::detail::parallel_for(8, 100, [&](ap::index_t, int) { ++done; }); });
    CHECK(done == (threw ? 0 : 100));
  }
}

}  // namespace
}  // namespace testing
