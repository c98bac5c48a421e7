#include "tests/programs/picture_folder.hpp"

namespace testing {
namespace {

struct filters_fixture : picture_folder {
  void check_programs(const std::string& device) {
    const std::string on = " --device " + device;
    const picture photo = make("photo.png", {{75, 40}, 3});
    const auto edges = [&](const std::string& flags) {
      return run("edge_detect", "photo.png " + flags + on, "out.png", sample_type::uint8);
    };
    CHECK(largest_difference(edges(""), reference::edges(photo, storage::u8, 3, false, {})) == 0);
    CHECK(largest_difference(edges("--blur 0 --norm l2 --border wrap"),
                             reference::edges(photo, storage::u8, 0, true, {ap::border_mode::wrap})) == 0);
    CHECK(largest_difference(edges("--blur 11 --border constant --border-value 9"),
                             reference::edges(photo, storage::u8, 11, false, {ap::border_mode::constant, 9})) == 0);

    const picture deep = make("deep.npy", {{20, 31}, 4, sample_type::uint16, 2});
    const auto filtered = [&](const std::string& flags) {
      return run("filter_image", "deep.npy " + flags + on, "out.npy", sample_type::uint16);
    };
    CHECK(largest_difference(filtered("--gray"), gray(deep, storage::u16)) == 0);
    CHECK(largest_difference(filtered("--gaussian 1.5"), gaussian(deep, 13, 1.5, storage::u16, {})) == 0);

    const picture real = make("real.npy", {{33, 9}, 1, sample_type::float64});
    const picture taps = make("taps.npy", {{4, 3}, 1, sample_type::float32});
    CHECK(largest_difference(run("filter_image", "real.npy --kernel taps.npy" + on, "out.npy", sample_type::float64),
                             correlate(real, taps, {})) < 1e-9);

    const picture signed_sums =
        run("filter_image", "photo.png --kernel taps.npy --type float64" + on, "out.npy", sample_type::float64);
    CHECK(largest_difference(signed_sums, correlate(photo, taps, {})) < 1e-9);
    check_windows(photo, storage::u8, [&](const std::string& flags) {
      return run("filter_image", "photo.png " + flags + on, "out.png", sample_type::uint8);
    });
    check_windows(deep, storage::u16, filtered);
  }

  void check_windows(const picture& image, storage type, const std::function<picture(const std::string&)>& filtered) {
    using reference::ones;
    const auto gives = [&](const std::string& flags, const picture& want, double within = 0) {
      CHECK_MESSAGE(largest_difference(filtered(flags), want) <= within, flags);
    };
    const auto morphed = [&](const picture& from, const picture& mask, bool least) {
      return extreme(from, mask, least, reference::border{ap::border_mode::constant, least ? 1e9 : 0}.of(type));
    };
    write_file(folder / "mask.npy", npy_bytes(npy_dictionary("|b1", "(2, 3)"), std::string("\1\0\0\0\0\1", 6)));
    const picture mask{{3, 2}, 1, {1, 0, 0, 0, 0, 1}};
    gives("--erode 4x9", morphed(image, ones({4, 9}), true));
    gives("--dilate mask.npy", morphed(image, mask, false));
    gives("--dilate 3 --border wrap", extreme(image, ones({3, 3}), false, {ap::border_mode::wrap}));
    gives("--open 5", morphed(morphed(image, ones({5, 5}), true), ones({5, 5}), false));
    gives("--close mask.npy", morphed(morphed(image, mask, false), mask, true));
    gives("--median 3", ranked(image, ones({3, 3}), 4, {ap::border_mode::replicate}));
    gives("--median 5 --border mirror", ranked(image, ones({5, 5}), 12, {}));
    gives("--box 7x3", stored_as(correlate(image, std::vector(7, 1. / 7), std::vector(3, 1. / 3), {}), type));
    gives("--pyramid down", pyramid_down(image, {(image.size.width + 1) / 2, (image.size.height + 1) / 2}, {}), 0.5);
    gives("--pyramid up", pyramid_up(image, {2 * image.size.width, 2 * image.size.height}), 0.5);
  }
};

TEST_CASE_FIXTURE(filters_fixture, "edge_detect and filter_image match the references [cpu]") { check_programs("cpu"); }
TEST_CASE_FIXTURE(filters_fixture, "edge_detect and filter_image match the references [gpu]") {
  if (gpu_or_skip()) check_programs("gpu");
}

TEST_CASE_FIXTURE(filters_fixture, "edge_detect and filter_image name what is wrong, and leave the output alone") {
  make("in.png", {{9, 9}, 4});
  make("real.npy", {{9, 9}, 3, sample_type::float32});
  write_file(folder / "nan.npy", npy_bytes(npy_dictionary("<f8", "(1,)"), std::string(8, '\xff')));
  write_file(folder / "cut.png", read_file(folder / "in.png").substr(0, 60));
  refuses("edge_detect", "cut.png -o kept.png", "cut.png: is truncated");
  refuses("edge_detect", "absent.png -o kept.png", "absent.png: cannot be opened");
  refuses("edge_detect", "in.png -o kept.png --blur 4", "--blur is 4");
  refuses("edge_detect", "in.png -o kept.png --border sideways", "--border");
  refuses("edge_detect", "in.png -o kept.png --border-value 3", "needs --border constant");
  refuses("edge_detect", "real.npy -o kept.png", "9 x 9 pixels of float32; write .tif or .npy");
  refuses("edge_detect", "in.png -o in.png", "would be overwritten");
  refuses("edge_detect", "in.png -o out.bmp", "must end in");
  refuses("filter_image", "in.png -o kept.png", "give one of");
  refuses("filter_image", "in.png -o kept.png --gray --gaussian 1", "give one of");
  refuses("filter_image", "in.png -o kept.png --gaussian nan", "--gaussian is nan");
  refuses("filter_image", "in.png -o kept.png --kernel real.npy", "a kernel is rows x columns");
  refuses("filter_image", "in.png -o kept.png --kernel nan.npy", "nan.npy: convolve: a tap is");
  refuses("filter_image", "in.png -o kept.png --box 0x3", "--box: '0x3' is not a size");
  refuses("filter_image", "in.png -o kept.png --median 7", "--median");
  refuses("filter_image", "in.png -o kept.png --erode absent.npy", "absent.npy");
  refuses("filter_image", "in.png -o kept.png --erode 3 --dilate 3", "give one of");
  refuses("filter_image", "in.png -o kept.png --box 3 --type float32", "write .tif or .npy");
  refuses("filter_image", "in.png -o out.jpg --gaussian 1", "no alpha");
}

TEST_CASE("the manual's own stencil finds its edge [gpu]") {
  // Red is a grey of 76. The Gaussian leaves 3/4 of that step across two pixels, and Sobel's taps sum to 4.
  if (gpu_or_skip()) CHECK(run_in(".", program("own_stencil")).output == "The strongest edge is 228\n");
}

TEST_CASE("the manual's Thrust vector, mdspan, pitched memory, stream and graph [gpu]") {
  if (gpu_or_skip()) CHECK(run_in(".", program("other_buffers")).output == "36 36 36 36 ");
}

TEST_CASE("the manual's cv::Mat") {
  if (APERTURE_HAS_OPENCV == 0) return skip("OpenCV was not found");
  CHECK(run_in(".", program("opencv_mat")).output == "29 0\n");
}

}  // namespace
}  // namespace testing
