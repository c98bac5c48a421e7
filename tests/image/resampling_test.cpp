// What holds for resizes, warps and samplers alike.
#include <algorithm>
#include <thread>

#include "tests/image/resampling_trials.hpp"

namespace testing {
namespace {

using namespace formats;

void check_at_random(const resampler_rig& rig) { check_random_resampling(rig, 20); }
RESAMPLE_ON_EACH_EXECUTOR("resampling at random sizes, pitches, offsets, filters and borders", check_at_random)
RESAMPLE_ON_EACH_EXECUTOR("resampling at sizes of 0 and 1, and one more and one less than a tile",
                          check_resampling_edge_sizes)

TEST_CASE("resampling gives the same bits without wide vectors") {
  check_same_resampling(cpu_resamplers(false), cpu_resamplers());
}

TEST_CASE("resampling gives the CPU's bits [gpu]") {
  ON_GPU(check_same_resampling(gpu_resamplers(), cpu_resamplers()));
}

/// The GPU's tiles grow with the image.
[[maybe_unused]] void check_growing_images(const resampler_rig& rig) {
  random_source random(4);
  for (const format type : {format{storage::u8}, rgb8, f32}) {
    for (const ap::extent size : {ap::extent{640, 480}, {1281, 720}, {1920, 1080}, {3840, 2160}}) {
      for (const ap::extent from : {ap::extent{size.width / 2, size.height / 2}, {size.width + 50, size.height + 99}}) {
        const picture input = random_picture(random, from, type);
        const auto on = [&](const resampler_rig& one) {
          return resample(one, one.find(method::resize, type), {size}, input);
        };
        CHECK_MESSAGE(largest_difference(on(rig), on(cpu_resamplers())) == 0, from, " to ", size);
      }
    }
  }
}

TEST_CASE("a linear resize gives the CPU's bits from a camera's sizes up [gpu]") {
  ON_GPU(check_growing_images(gpu_resamplers()));
}

TEST_CASE("every tuning of a resampling gives the same bits [gpu]") {
  ON_GPU(check_same_resampling(tuned_gpu_resamplers(), gpu_resamplers());
         check_random_resampling(tuned_gpu_resamplers(), 30));
}

/// A weight of 8 bits errs by up to 1/512 on each axis, and their product is rounded too.
[[maybe_unused]] void check_hardware(const resampler_rig& rig) {
  random_source random(1);
  for (const resampler& tested : rig.all) {
    for (int trial = 0; trial < 10; ++trial) {
      const picture input = random_picture(random, {between(random, 20, 300), between(random, 20, 90)}, tested.input);
      resampling asked = random_resampling(random, tested, input.size, {211, 67});
      asked.filter = ap::interpolation::linear;
      asked.antialias = false;
      const auto [low, high] = std::ranges::minmax(input.values);
      const picture want = tested.kind == method::resize ? resize(input, reference::resizing{asked.size})
                                                         : expected(tested, asked, input);
      const double error = largest_difference(resample(rig, tested, asked, input), want);
      CHECK_MESSAGE(error <= (high - low) / 128 + 0.5, describe(tested, asked, input.size));
    }
    check_throws("filters only linearly", [&] {
      resample(rig, tested, {{4, 4}, ap::interpolation::cubic}, picture{{3, 3}, tested.input.channels});
    });
  }
}

TEST_CASE("the texture unit's filter errs by less than 1/128 of the range [gpu]") {
  ON_GPU(check_hardware(hardware_resamplers()));
}

void check_channels(const resampler_rig& rig) {
  random_source random(2);
  int checked = 0;
  for (const resampler& tested : rig.all) {
    const bool has_every_count = tested.kind == method::resize ||
                                 (tested.kind == method::sampler && tested.filters[0] == ap::interpolation::linear);
    if (!has_every_count || tested.input != tested.output || tested.input.channels == 1) continue;
    const picture input = random_picture(random, {150, 20}, tested.input);
    for (const ap::interpolation filter : tested.filters) {
      resampling asked = random_resampling(random, tested, input.size, {97, 31});
      asked.filter = filter;
      asked.edge.value = 9;
      const picture output = resample(rig, tested, asked, input);
      const resampler& alone = rig.find(tested.kind, {tested.input.type});
      for (int channel = 0; channel < input.channels; ++channel) {
        CHECK(largest_difference(output.channel(channel), resample(rig, alone, asked, input.channel(channel))) == 0);
      }
    }
    ++checked;
  }
  CHECK(checked == 2 * 18);
}
RESAMPLE_ON_EACH_EXECUTOR("each resampled channel of each type equals the one-channel result", check_channels)

void check_offsets(const resampler_rig& rig) {
  random_source random(3);
  const picture input = random_picture(random, {10, 10}, rgb8);
  for (const resampler* tested : {&rig.find(method::resize, rgb8), &rig.find(method::warp, rgb8)}) {
    for (const ap::interpolation filter : tested->filters) {
      resampling asked = random_resampling(random, *tested, input.size, {17, 10});
      asked.filter = filter;
      const picture first = resample(rig, *tested, asked, input);
      check_result(*tested, asked, input, first);
      for (ap::index_t offset = 0; offset < 16; ++offset) {
        CHECK(largest_difference(resample_frames(rig, *tested, asked, {input}, {offset}, {15 - offset})[0], first) ==
              0);
      }
    }
  }
}
RESAMPLE_ON_EACH_EXECUTOR("resampling 10 x 10 RGB with a pitch of 30, at every offset", check_offsets)

void check_long_images(const resampler_rig& rig) {
  using enum ap::interpolation;
  random_source random(4);
  const resampler& resize = rig.find(method::resize, {storage::u8});
  const resampler& warp = rig.find(method::warp, f32);
  const picture tall = random_picture(random, {3, 600000}, resize.input);
  const picture wide{{600000, 3}, 1, tall.values};
  const auto check = [&](const resampler& tested, const resampling& asked, const picture& input) {
    check_result(tested, asked, input, resample(rig, tested, asked, input));
  };
  check(resize, {{2, 600001}}, tall);
  check(resize, {{1, 70001}, cubic}, tall);
  check(resize, {{600001, 1}}, wide);
  check(resize, {{5, 2}, area}, tall);
  check(resize, {{2, 5}, area}, wide);
  check(warp, {.size = {1, 600000}, .matrix = {{0, 1, 0.25}, {1, 0, 0.5}}}, wide);

  std::vector<picture> frames(70000);
  for (picture& frame : frames) frame = random_picture(random, {3, 2}, resize.input);
  const resampling shifted{.size = {2, 3}, .matrix = {{1, 0, 0.25}, {0, 1, -0.5}}};
  for (const auto& [tested, asked] :
       {std::pair{&resize, resampling{{4, 3}}}, {&resize, {{4, 3}, cubic}}, {&warp, shifted}}) {
    const auto results = resample_frames(rig, *tested, asked, frames);
    for (const std::size_t frame : {0U, 1U, 65535U, 65536U, 69999U})
      check_result(*tested, asked, frames[frame], results[frame]);
  }
}
RESAMPLE_ON_EACH_EXECUTOR("resampling 3 x 600,000 pixels, and 70,000 frames", check_long_images)

void check_overlap(const resampler_rig& rig) {
  random_source random(5);
  const picture input = random_picture(random, {400, 90}, rgb8);
  for (const resampler* tested : {&rig.find(method::resize, rgb8), &rig.find(method::warp, rgb8)}) {
    for (const int shift : {0, 1, 1200}) {
      const resampling asked = random_resampling(random, *tested, input.size, {400, 140});
      std::vector<std::byte> bytes(static_cast<std::size_t>(3 * asked.size.area() + shift));
      encode(input, bytes.data(), 1200, storage::u8);
      const auto memory = rig.upload(bytes);
      tested->run({memory.get(), input.size}, {memory.get() + shift, asked.size}, asked);
      rig.download(memory.get(), bytes);
      check_result(*tested, asked, input, decode(bytes.data() + shift, 1200, asked.size, rgb8));
    }
  }
}
RESAMPLE_ON_EACH_EXECUTOR("a resampled output that overlaps its input is right", check_overlap)

void check_threads(const resampler_rig& rig) {
  const resampler& tested = rig.find(method::resize, f32);
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 8; ++thread) {
    random_source random(static_cast<unsigned>(thread));
    const resampling asked{{3 + thread, 9}, tested.filters[static_cast<std::size_t>(thread % 5)], thread > 4};
    const picture input = random_picture(random, {thread % 2 == 0 ? 1000 : 24, 4}, f32);
    threads.emplace_back([&, asked, input, serial = resample(rig, tested, asked, input)] {
      for (int round = 0; round < 200; ++round)
        wrong += largest_difference(resample(rig, tested, asked, input), serial) != 0 ? 1 : 0;
    });
  }
  threads.clear();
  CHECK(wrong == 0);
}
RESAMPLE_ON_EACH_EXECUTOR("8 threads and streams, each with its own resize", check_threads)

void check_errors(const resampler_rig& rig) {
  const auto memory = rig.upload(std::vector<std::byte>(4000));
  const auto refuses = [&](const char* words, method kind, const resampling& asked, ap::extent from = {8, 6},
                           int frames = 1) {
    const resampler& tested = rig.find(kind, kind == method::warp ? rgb8 : f32);
    check_throws(words, [&] { tested.run({memory.get(), from}, {memory.get() + 2000, {5, 4}, 0, {frames}}, asked); });
  };
  const picture points{{5, 4}, 2};
  refuses("resize: the output has 2 frames, but must have 1", method::resize, {}, {8, 6}, 2);
  refuses("resize: the input is 0 x 6, which has no pixels to make 5 x 4 from", method::resize, {}, {0, 6});
  refuses("resize: filter is 9", method::resize, {.filter = static_cast<ap::interpolation>(9)});
  refuses("resize: the input is 2000000000 x 1, but may have at most", method::resize, {}, {2000000000, 1});
  refuses("warp: filter is 4, but must be nearest, linear, cubic or lanczos", method::warp,
          {.filter = ap::interpolation::area});
  refuses("warp: border is 9", method::warp, {.edge = {static_cast<ap::border_mode>(9)}});
  refuses("not finite", method::warp, {.matrix = {{1, 0, NAN}}});
  refuses("has no inverse", method::warp, {.matrix = {{0.1, 0.3, 0}, {0.2, 0.6, 0}}, .inverse = false});
  refuses("remap: map_x is 4 x 5, but must be 5 x 4", method::remap, {.points = {{4, 5}, 2}});
  refuses("remap: the map is 4 x 5, but must be 5 x 4", method::remap_pairs, {.points = {{4, 5}, 2}});
  refuses("remap: the input is 8 x 0", method::remap, {.points = points}, {8, 0});
  refuses("sampler: the image is empty", method::sampler, {.points = points}, {0, 0});
}
RESAMPLE_ON_EACH_EXECUTOR("resampling names a bad argument", check_errors)

}  // namespace
}  // namespace testing
