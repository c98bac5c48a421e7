#include "examples/support/image_files.hpp"

#include <algorithm>
#include <cmath>

#include "tests/programs/pictures.hpp"

namespace testing {
namespace {

namespace fs = std::filesystem;
using support::sample_type;

double mean_difference(const picture& a, const picture& b) {
  if (a.size != b.size || a.channels != b.channels) return INFINITY;
  const auto gaps = each_value(a, b, [](double x, double y) { return std::abs(x - y); }).values;
  return std::accumulate(gaps.begin(), gaps.end(), 0.0) / static_cast<double>(gaps.size());
}

support::raster patterned(const support::raster_shape& shape) {
  support::raster image(shape);
  for (int i = 0; i < shape.bytes(); ++i) image.row(0)[i] = static_cast<std::byte>(i * 37 % 121);
  return image;
}

TEST_CASE("image files: every type comes back as it was written") {
  const scratch_folder folder;
  for (int variant = 0; variant < 6 * 4 * 2; ++variant) {
    const support::raster image =
        patterned({{3, 5}, variant / 6 % 4 + 1, static_cast<sample_type>(variant % 6), variant / 24 + 1});
    for (const std::string name : {"a.npy", "a.TIFF", "a.png"}) {
      if (name == "a.TIFF" && APERTURE_HAS_TIFF == 0) continue;
      if (name == "a.png" && (variant % 6 > 1 || variant >= 24)) {
        check_throws<ap::file_error>("a.png: PNG holds", [&] { save(folder / name, image); });
        continue;
      }
      save(folder / name, image);
      fs::rename(folder / name, folder / "misnamed.jpg");
      const support::raster back = support::read_image(folder / "misnamed.jpg");
      REQUIRE(back.shape() == image.shape());
      CHECK(std::equal(back.row(0), back.row(0) + static_cast<int>(image.shape().bytes()), image.row(0)));
    }
  }
}

TEST_CASE("image files: one that is cut short, damaged or absurd is refused") {
  const scratch_folder folder;
  const auto refuses = [&](const std::string& bytes, const std::string& words) {
    write_file(folder / "bad", bytes);
    check_throws<ap::error>(words, [&] { support::read_image(folder / "bad"); });
  };
  refuses("", "bad: is empty");
  refuses("GIF89a", "bad: is not a PNG, JPEG, TIFF or .npy file");
  for (const std::string name : {"a.png", "a.jpg", "a.npy", "a.tif"}) {
    if (name == "a.tif" && APERTURE_HAS_TIFF == 0) continue;
    save(folder / name, patterned({{90, 70}, 3}));
    std::string bytes = read_file(folder / name);
    for (const std::size_t length : {std::size_t{20}, bytes.size() / 2, bytes.size() - 30})
      refuses(bytes.substr(0, length), "bad: ");
    if (name == "a.png") refuses(bytes.replace(bytes.size() / 2, 2, "!!"), "bad: is a damaged PNG");
    if (name == "a.jpg")
      refuses(bytes.replace(bytes.find("\xff\xc0") + 5, 4, "\xf0\xf0\xf0\xf0"), "declares 61680 x 61680 pixels");
  }
  refuses(npy_bytes(npy_dictionary("<c8", "(1, 1)"), std::string(8, 0)), "an image must be real");
  refuses(npy_bytes(npy_dictionary("|u1", "(1, 1, 1, 65536)"), std::string(65536, 0)), "at most 65535 channels");
  refuses(npy_bytes(npy_dictionary("|u1", "(0, 6)"), ""), "no pixels");
}

TEST_CASE("image files: PngSuite opens, and its ways of storing one picture agree") {
  const auto folder = data_or_skip("data/images/pngsuite");
  if (!folder) return;
  int opened = 0;
  for (const fs::path& path : fs::directory_iterator(*folder)) {
    if (path.extension() != ".png") continue;
    std::string name = path.filename();
    const support::raster image = support::read_image(path);
    CHECK((image.shape().type == sample_type::uint16) == name.ends_with("16.png"));
    if (name.starts_with("basi"))
      CHECK(largest_difference(picture_of(image), load(*folder / name.replace(3, 1, "n"))) == 0);
    ++opened;
  }
  CHECK(opened == 161);
  CHECK(load(*folder / "basn0g08.png")(7, 3) == 3 * 32 + 7);
  CHECK(load(*folder / "basn0g16.png")(1, 0) == 2304);
}

TEST_CASE("image files: JPEGs of every kind and orientation show one picture") {
  const auto folder = data_or_skip("data/images/jpeg");
  if (!folder) return;
  const picture upright = load(*folder / "baseline_444.jpg");
  for (const fs::path& path : fs::directory_iterator(*folder)) {
    const picture found = load(path);
    CHECK_MESSAGE(mean_difference(found, found.channels == 1 ? gray(upright, storage::u8) : upright) < 3, path);
  }
}

TEST_CASE("image files: TIFFs of every layout hold the same values") {
  if (APERTURE_HAS_TIFF == 0) return skip("libtiff was not found");
  const auto folder = data_or_skip("data/images/tiff");
  if (!folder) return;
  for (const fs::path& path : fs::directory_iterator(*folder)) {
    for (const std::string plain : {"grey16", "rgb16", "rgb8", "grey_f32"}) {
      if (path.filename().string().starts_with(plain + "_"))
        CHECK_MESSAGE(largest_difference(load(path), load(*folder / (plain + ".tif"))) == 0, path);
    }
  }
  CHECK(support::read_image(*folder / "grey16_3pages.tif").shape().frames == 3);
  CHECK(support::read_image(*folder / "grey_f16.tif").shape().type == sample_type::float16);
  CHECK(mean_difference(load(*folder / "grey_f16.tif"), load(*folder / "grey_f64.tif")) < 1e-3);

  const auto sample = [&](const std::string& name) { return load(*folder / "libtiff_samples" / (name + ".tiff")); };
  CHECK(mean_difference(sample("palette-1c-8b"), sample("rgb-3c-8b")) < 12);
  const auto as_white_or_black = [](double level) { return level < 128 ? 0 : 255; };
  CHECK(mean_difference(sample("miniswhite-1c-1b"), each_value(sample("minisblack-1c-8b"), as_white_or_black)) < 100);
}

}  // namespace
}  // namespace testing
