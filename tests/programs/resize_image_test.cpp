#include "tests/programs/picture_folder.hpp"
#include "tests/reference/interpolation.hpp"

namespace testing {
namespace {

struct resize_fixture : picture_folder {
  void check_program(const std::string& device) {
    using enum ap::interpolation;
    const auto resized = [&](const std::string& arguments, const std::string& output, sample_type type) {
      return run("resize_image", arguments + " --device " + device, output, type);
    };
    const picture photo = make("photo.png", {{75, 40}, 3});
    CHECK(largest_difference(resized("photo.png --size 101x33", "out.png", sample_type::uint8),
                             resize(photo, {{101, 33}, linear, false, 8})) == 0);
    CHECK(largest_difference(
              resized("photo.png --scale 2.6 --crop 7,3,11,20 --filter nearest", "out.png", sample_type::uint8),
              resize(photo.crop({7, 3, 11, 20}), {{29, 52}, nearest})) == 0);

    const picture deep = make("deep.npy", {{20, 31}, 4, sample_type::uint16, 2});
    CHECK(largest_difference(resized("deep.npy --scale 0.3 --filter area", "out.npy", sample_type::uint16),
                             resize(deep, {{6, 9}, area})) < 0.6);

    const picture real = make("real.npy", {{33, 9}, 2, sample_type::float64});
    CHECK(
        largest_difference(resized("real.npy --size 10x20 --filter cubic --antialias", "out.npy", sample_type::float64),
                           resize(real, {{10, 20}, cubic, true})) < 1e-12);
    const picture halves = make("halves.npy", {{33, 9}, 1, sample_type::float16});
    CHECK(largest_difference(resized("halves.npy --size 10x20 --filter lanczos", "out.npy", sample_type::float16),
                             resize(halves, {{10, 20}, lanczos})) < 0.251);
  }
};

TEST_CASE_FIXTURE(resize_fixture, "resize_image matches the reference [cpu]") { check_program("cpu"); }
TEST_CASE_FIXTURE(resize_fixture, "resize_image matches the reference [gpu]") {
  if (gpu_or_skip()) check_program("gpu");
}

TEST_CASE_FIXTURE(resize_fixture, "resize_image names what is wrong, and leaves the output alone") {
  make("in.png", {{9, 8}, 3});
  const auto refuses_flags = [&](const std::string& flags, const std::string& words) {
    refuses("resize_image", "in.png -o kept.png " + flags, words);
  };
  refuses_flags("", "give one of --size and --scale");
  refuses_flags("--size 4x4 --scale 2", "give one of --size and --scale");
  for (const std::string size : {"0x5", "-3x5", "5", "5x5x5", "2.5x5", "99999999999999999999x1"})
    refuses_flags("--size " + size, "--size: '" + size + "'");
  refuses_flags("--size 1000000x10000000", "--size: a result of 1000000 x 10000000 pixels needs");
  refuses_flags("--size 4000000000x1", "--size: a result of 4000000000 x 1 pixels is too large");
  refuses_flags("--scale 0", "--scale is 0");
  refuses_flags("--scale nan", "--scale is nan");
  refuses_flags("--scale inf", "is too large");
  refuses_flags("--scale 0.06", "--scale: a result of 1 x 0 pixels would be empty");
  refuses_flags("--scale 1 --crop 5,0,5,5", "--crop: 5 x 5 at (5, 0) is not inside an image of 9 x 8");
  refuses_flags("--scale 1 --crop -1,0,5,5", "is not inside");
  refuses_flags("--scale 1 --crop 0,0,0,5", "--crop: '0,0,0,5'");
  refuses_flags("--scale 1 --filter sinc", "--filter");
  refuses("resize_image", "in.png -o out.jpg --size 70000x1", "sides of up to 65500");
  refuses("resize_image", "in.png -o in.png --scale 2", "would be overwritten");
}

TEST_CASE("the manual's own kernel samples across its edge [gpu]") {
  if (gpu_or_skip()) CHECK(run_in(".", program("own_sampler")).output == "Midway across the edge, red is 100\n");
}

}  // namespace
}  // namespace testing
