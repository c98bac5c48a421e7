#include <algorithm>
#include <cmath>
#include <thread>

#include "tests/image/trials.hpp"
#include "tests/support/executors.hpp"

#define TEST_ON_EACH_EXECUTOR(name, check)           \
  TEST_CASE(name " [cpu]") { check(cpu_filters()); } \
  TEST_CASE(name " [gpu]") { ON_GPU(check(gpu_filters())) }

namespace testing {
namespace {

constexpr format u8{storage::u8};
using namespace formats;

picture run_once(const filter_rig& rig, const filter& tested, const request& asked, const picture& input) {
  return run_filter(rig, tested, asked, {input})[0];
}

void check_once(const filter_rig& rig, const filter& tested, const request& asked, const picture& input) {
  check_result(tested, asked, input, run_once(rig, tested, asked, input));
}

void check_at_random(const filter_rig& rig) { check_random_trials(rig, 18); }
TEST_ON_EACH_EXECUTOR("filters at random sizes, pitches, offsets, borders and regions", check_at_random)
TEST_ON_EACH_EXECUTOR("filters at sizes of 0 and 1, and one more and one less than a tile", check_edge_sizes)

/// Each filter of `rig` gives the bits of its like in `standard`.
void check_same_bits(const filter_rig& rig, const filter_rig& standard) {
  random_source random(3);
  for (const filter& tested : rig.filters) {
    const auto like = std::ranges::find_if(standard.filters, [&](const filter& one) { return one.is_like(tested); });
    REQUIRE(like != standard.filters.end());
    for (const ap::extent size : {ap::extent{544, 37}, {35, 80}, {3, 4}}) {
      const request asked = random_request(random, tested);
      const picture input = random_picture(random, size, tested.input);
      CHECK_MESSAGE(
          largest_difference(run_once(rig, tested, asked, input), run_once(standard, *like, asked, input)) == 0,
          describe(tested, asked, size));
    }
  }
}

TEST_CASE("filters give the same bits without wide vectors") { check_same_bits(cpu_filters(false), cpu_filters()); }
TEST_CASE("filters give the CPU's bits [gpu]") { ON_GPU(check_same_bits(gpu_filters(), cpu_filters())); }
TEST_CASE("every tuning of a filter gives the same bits [gpu]") {
  ON_GPU(check_same_bits(tuned_gpu_filters(), gpu_filters()); check_random_trials(tuned_gpu_filters(), 18))
}

/// The GPU's patches grow with the image.
[[maybe_unused]] void check_growing_images(const filter_rig& rig) {
  const filter_rig cpu = cpu_filters();
  random_source random(4);
  for (const auto& [kind, type, fixed] : {std::tuple{family::sobel_l1, u8, 3},
                                          {family::edges, rgb8, 3},
                                          {family::dense, f32, 3},
                                          {family::gaussian, u8, 0},
                                          {family::box, f32, 0},
                                          {family::opening, u8, 0}}) {
    for (const ap::extent size : {ap::extent{640, 480}, {1281, 720}, {1920, 1080}, {3840, 1400}, {4099, 2500}}) {
      const filter& tested = rig.find(kind, type, fixed);
      const request asked = random_request(random, tested);
      const picture input = random_picture(random, size, type);
      CHECK_MESSAGE(largest_difference(run_once(rig, tested, asked, input),
                                       run_once(cpu, cpu.find(kind, type, fixed), asked, input)) == 0,
                    describe(tested, asked, size));
    }
  }
}
TEST_CASE("filters give the CPU's bits from a camera's sizes up [gpu]") { ON_GPU(check_growing_images(gpu_filters())); }

TEST_CASE("tile indexing is clean under AddressSanitizer [cpu]") {
  const outcome result = run_in(".", "ASAN_OPTIONS=detect_leaks=0 " + program("../tests/tile_indexing"));
  CHECK_MESSAGE(result.says("6 passed, 0 failed"), result.output);
}

void check_chain(const filter_rig& rig) {
  random_source random(4);
  const filter& chain = rig.find(family::long_chain, u8);
  for (int trial = 0; trial < 30; ++trial) {
    request asked = random_request(random, chain);
    if (trial % 6 == 0) asked.taps = random_picture(random, {33, 31}, f32);  // too many for one launch
    const picture input = random_picture(random, {between(random, 1, 200), between(random, 1, 90)}, u8);
    picture image = run_once(rig, rig.find(family::convert, u8, 1), {}, input);
    image = run_once(rig, rig.find(family::dense, f32), asked, image);
    image = run_once(rig, rig.find(family::negative, f32, 1), {}, image);
    image = run_once(rig, rig.find(family::gaussian, f32), {asked.options}, image);
    image = run_once(rig, rig.find(family::skew, f32, 4), asked, image);
    CHECK_MESSAGE(largest_difference(run_once(rig, chain, asked, input), image) == 0,
                  describe(chain, asked, input.size));
  }
}
TEST_ON_EACH_EXECUTOR("a chain gives the bits of separate calls", check_chain)

void check_channels(const filter_rig& rig) {
  random_source random(5);
  int checked = 0;
  for (const filter& tested : rig.filters) {
    if (tested.kind != family::dense || tested.size != 3 || tested.input.channels == 1) continue;
    request asked = random_request(random, tested);
    asked.options.border_value = 9;
    const picture input = random_picture(random, {150, 20}, tested.input);
    const picture output = run_once(rig, tested, asked, input);
    for (int channel = 0; channel < input.channels; ++channel) {
      const filter& alone = rig.find(family::dense, {tested.input.type}, 3);
      CHECK(largest_difference(output.channel(channel), run_once(rig, alone, asked, input.channel(channel))) == 0);
    }
    ++checked;
  }
  CHECK(checked == 18);
}
TEST_ON_EACH_EXECUTOR("each channel of each type equals the one-channel result", check_channels)

void check_offsets(const filter_rig& rig) {
  random_source random(6);
  const picture input = random_picture(random, {10, 10}, rgb8);
  for (const filter& tested : rig.filters) {
    if (tested.input != rgb8 || tested.output.type != storage::u8) continue;
    const request asked = random_request(random, tested);
    for (ap::index_t offset = 0; offset < 16; ++offset) {
      check_result(tested, asked, input, run_filter(rig, tested, asked, {input}, {offset}, {15 - offset})[0]);
    }
  }
}
TEST_ON_EACH_EXECUTOR("10 x 10 RGB with a pitch of 30, at every offset", check_offsets)

void check_long_kernels(const filter_rig& rig) {
  random_source random(7);
  for (int mode = 0; mode < 5; ++mode) {
    ap::stencil_options options{static_cast<ap::border_mode>(mode), 7};
    for (const int taps : {33, 121, 1501}) {
      if (taps == 121) options.region = {70, 1, 9, 20};
      if (taps == 1501) options.region.reset();
      const ap::extent size{taps == 1501 ? 45 : 230, 23};
      check_once(rig, rig.find(family::gaussian, u8), {options, taps, taps / 6.}, random_picture(random, size, u8));
      check_once(rig, rig.find(family::gaussian, rgb8), {options, taps, 9}, random_picture(random, size, rgb8));
      const auto line = [&] {
        return each_value(random_picture(random, {taps, 1}, f32), [&](double x) { return x / 200 / taps; }).values;
      };
      const request asked{.options = options, .row = line(), .column = line(), .anchor_x = 2, .anchor_y = taps - 1};
      check_once(rig, rig.find(family::separable, f32), asked, random_picture(random, size, f32));
    }
    const picture square = each_value(random_picture(random, {33, 33}, f32), [](double x) { return x / 2e5; });
    check_once(rig, rig.find(family::dense, f32), {.options = options, .taps = square},
               random_picture(random, {90, 40}, f32));
  }
  const picture flat{{300, 200}, 1, std::vector<double>(60000, 200)};
  CHECK(largest_difference(run_once(rig, rig.find(family::gaussian, u8), {.size = 0, .sigma = 250}, flat), flat) == 0);
}
TEST_ON_EACH_EXECUTOR("33, 121 and 1,501 taps, and sigma 250 on a flat image", check_long_kernels)

/// Each limit of the tensor cores, of whole sums and of the tiles, from both sides.
void check_wide_windows(const filter_rig& rig) {
  random_source random(13);
  for (int mode = 0; const int side : {1, 17, 19, 64, 65, 67, 97, 129, 130, 257, 258, 701, 9001}) {
    for (const ap::extent window : {ap::extent{side, 3}, {2, side}, {side % 1000, side % 1000}}) {
      const ap::extent size =
          side < 1000 ? ap::extent{between(random, 150, 300), between(random, 40, 160)} : ap::extent{40, 21};
      const request asked{
          .options = {static_cast<ap::border_mode>(mode++ % 5), 7}, .taps = {window}, .erodes = mode % 2 == 0};
      for (const filter* tested :
           {&rig.find(family::box, u8), &rig.find(family::box, f32), &rig.find(family::extreme, rgb8)})
        check_once(rig, *tested, asked, random_picture(random, size, tested->input));
      if (window.width == window.height && side % 2 == 1)
        check_once(rig, rig.find(family::gaussian, rgb8), {asked.options, side, side / 5.},
                   random_picture(random, size, rgb8));
    }
  }
  const filter& box_of_colours = rig.find(family::box, {storage::u8, 4});
  const picture several_tiles = random_picture(random, {1100, 150}, box_of_colours.input);
  for (int mode = 0; mode < 5; ++mode) {
    request asked{.options = {static_cast<ap::border_mode>(mode), {7, 8, 9, 10}}, .taps = {{31 + mode, 33 - mode}}};
    if (mode % 2 == 1) asked.options.region = ap::rectangle{9, 3, 1080, 140};
    check_once(rig, box_of_colours, asked, several_tiles);
  }
  const picture white{{300, 140}, 1, std::vector<double>(42000, 255)};
  for (const int side : {129, 256, 257, 300, 2901, 2902})
    CHECK(largest_difference(run_once(rig, rig.find(family::box, u8), {.taps = {{side, side}}}, white), white) == 0);
  check_once(rig, rig.find(family::gaussian, u8), {.size = 11, .sigma = 0.1}, random_picture(random, {70, 40}, u8));
}
TEST_ON_EACH_EXECUTOR("boxes, dilations and Gaussians of 1 to 9,001 pixels", check_wide_windows)

void check_outliers(const filter_rig& rig) {
  random_source random(14);
  picture input = random_picture(random, {200, 150}, f32);
  const filter& box = rig.find(family::box, f32);
  const request wide{.taps = {{51, 27}}};
  const picture clean = run_once(rig, box, wide, input);
  for (const double outlier : {double{NAN}, -double{NAN}, 1e30, -HUGE_VAL}) {
    input(90, 70) = stored_as(outlier, storage::f32);
    const picture spoilt = each_value(run_once(rig, box, wide, input), clean, std::not_equal_to{});
    CHECK(std::ranges::count(spoilt.values, 1) == 51 * 27);
    for (const bool erodes : {false, true})
      check_once(rig, rig.find(family::extreme, f32), {.taps = {{13, 9}}, .erodes = erodes}, input);
    check_once(rig, rig.find(family::median, f32, 5), {}, input);
  }
  request part = wide;
  part.options.region = {13, 7, 101, 99};
  CHECK(largest_difference(run_once(rig, box, part, input),
                           run_once(rig, box, wide, input).crop(*part.options.region)) == 0);
}
TEST_ON_EACH_EXECUTOR("a NaN or a huge value reaches only the windows that hold it", check_outliers)

void check_long_images(const filter_rig& rig) {
  random_source random(8);
  const filter& tested = rig.find(family::sobel_l1, u8, 3);
  check_once(rig, tested, {}, random_picture(random, {3, 600000}, u8));
  check_once(rig, tested, {}, random_picture(random, {600000, 3}, u8));
  std::vector<picture> frames(70000);
  for (picture& frame : frames) frame = random_picture(random, {3, 2}, u8);
  const auto results = run_filter(rig, tested, {}, frames);
  for (const std::size_t frame : {0U, 1U, 65535U, 65536U, 69999U})
    check_result(tested, {}, frames[frame], results[frame]);
}
TEST_ON_EACH_EXECUTOR("3 x 600,000 pixels, and 70,000 frames", check_long_images)

void check_overlap(const filter_rig& rig) {
  random_source random(9);
  const ap::extent size{700, 60};
  const picture input = random_picture(random, size, u8);
  for (const filter* tested : {&rig.find(family::gaussian, u8), &rig.find(family::negative, u8, 1)}) {
    for (const int shift : {0, 1, 700}) {
      std::vector<std::byte> bytes(static_cast<std::size_t>(size.area() + shift));
      encode(input, bytes.data(), size.width, storage::u8);
      const auto memory = rig.upload(bytes);
      tested->run({memory.get(), size}, {memory.get() + shift, size}, {});
      rig.download(memory.get(), bytes);
      check_result(*tested, {}, input, decode(bytes.data() + shift, size.width, size, u8));
    }
  }
}
TEST_ON_EACH_EXECUTOR("an output that overlaps its input is right", check_overlap)

void check_threads(const filter_rig& rig) {
  const filter& tested = rig.find(family::dense, f32);
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 8; ++thread) {
    random_source random(static_cast<unsigned>(thread));
    const request asked{.taps = random_picture(random, {thread % 2 == 0 ? 3 : 330, 3}, f32)};
    const picture input = random_picture(random, {24, 12}, f32);
    threads.emplace_back([&, asked, input, serial = run_once(rig, tested, asked, input)] {
      for (int round = 0; round < 200; ++round)
        wrong += largest_difference(run_once(rig, tested, asked, input), serial) != 0 ? 1 : 0;
    });
  }
  threads.clear();
  CHECK(wrong == 0);
}
TEST_ON_EACH_EXECUTOR("8 threads and streams, each with its own taps", check_threads)

void check_known_values(const filter_rig& rig) {
  const picture colours{{4, 1}, 3, {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}};
  CHECK(run_once(rig, rig.find(family::gray, rgb8, 1), {}, colours).values == std::vector<double>{76, 150, 29, 255});
  const picture awkward{{7, 1}, 1, {0.5, 1.5, 254.5, 1e30, -HUGE_VAL, NAN, -0.6}};
  CHECK(run_once(rig, rig.find(family::convert, f32, 1), {}, awkward).values ==
        std::vector<double>{0, 2, 254, 255, 0, 0, 0});

  // A tap at the far left shows what lies before `abcd`.
  const picture abcd{{4, 1}, 1, {1, 2, 3, 4}};
  const std::vector<std::vector<double>> before{{7, 7, 7, 1}, {1, 1, 1, 1}, {3, 2, 1, 1}, {4, 3, 2, 1}, {2, 3, 4, 1}};
  for (int mode = 0; const auto& want : before) {
    const request asked{.options = {static_cast<ap::border_mode>(mode++), 7},
                        .taps = {{7, 1}, 1, {1, 0, 0, 0, 0, 0, 0}}};
    CHECK(run_once(rig, rig.find(family::dense, f32), asked, abcd).values == want);
  }

  picture spoilt{{60, 40}};
  spoilt(30, 20) = NAN;
  for (const int size : {3, 11}) {
    const picture blurred = run_once(rig, rig.find(family::gaussian, f32), {.size = size}, spoilt);
    CHECK(std::ranges::count_if(blurred.values, [](double x) { return std::isnan(x); }) == size * size);
  }
}
TEST_ON_EACH_EXECUTOR("known greys, roundings and borders, and the reach of a NaN", check_known_values)

void check_errors(const filter_rig& rig) {
  const auto memory = rig.upload(std::vector<std::byte>(4000));
  const buffer input{memory.get(), {8, 6}};
  const auto refuses = [&](const char* words, family kind, const request& asked, ap::extent size = {8, 6},
                           int frames = 1, int fixed = 0) {
    check_throws(words,
                 [&] { rig.find(kind, f32, fixed).run(input, {memory.get() + 2000, size, 0, {frames}}, asked); });
  };
  const picture nine{{3, 3}};
  refuses("gaussian_blur: the output is 6 x 8, but must be 8 x 6", family::gaussian, {}, {6, 8});
  refuses("has 2 frames, but must have 1", family::gaussian, {}, {8, 6}, 2);
  refuses("the size is 4, but must be odd", family::gaussian, {.size = 4});
  refuses("sigma is -1", family::gaussian, {.sigma = -1});
  refuses("sigma is nan", family::gaussian, {.sigma = NAN});
  refuses("needs a sigma or a size", family::gaussian, {.size = 0});
  refuses("border is 9", family::gaussian, {{static_cast<ap::border_mode>(9)}});
  refuses("the region of 8 x 6 at (1, 0) is not inside", family::gaussian, {{.region = ap::rectangle{1, 0, 8, 6}}});
  refuses("the kernel is 0 x 0", family::dense, {});
  refuses("a tap is inf", family::separable, {.row = {1}, .column = {INFINITY}});
  refuses("the anchor (3, 0) is not inside", family::dense, {.taps = nine, .anchor_x = 3, .anchor_y = 0});
  refuses("anchored at their centre", family::dense, {.taps = nine, .anchor_x = 0, .anchor_y = 0}, {8, 6}, 1, 3);
  refuses("box: the size is 0 x 0", family::box, {});
  refuses("the element is 0 x 0", family::extreme, {});
  refuses("the anchor (0, 3) is not inside", family::extreme, {.taps = nine, .anchor_x = 0, .anchor_y = 3});
  refuses("the output is 4 x 4, but each side must be half", family::pyramid_down, {}, {4, 4});
  check_throws("the mask is all 0", [&] { rig.find(family::masked, u8).run(input, input, {.taps = nine}); });
  check_throws("must be twice", [&] { rig.find(family::pyramid_up, rgb8).run(input, {memory.get(), {17, 12}}, {}); });
}
TEST_ON_EACH_EXECUTOR("filters name a bad argument", check_errors)

}  // namespace
}  // namespace testing
