// phase_contrast and refocus, run as users run them.
#include "aperture/io/npy.hpp"
#include "tests/fourier/rig.hpp"
#include "tests/programs/picture_folder.hpp"

namespace testing {
namespace {

using namespace ap::optics;

const std::string lens = " --pixel-size 0.2 --wavelength 0.5 --na 1.1";

field read_field(const std::filesystem::path& path) {
  ap::io::npy_file file(path);
  const auto values = file.read_values<ap::complex<double>>();
  const ap::extent size{file.shape().back(), file.shape().end()[-2]};
  field result{size, values.width() / size.area()};
  std::transform(values.data(), values.data() + values.width(), result.values.begin(),
                 [](auto z) { return field::number{z.re, z.im}; });
  return result;
}

void write_field(const std::filesystem::path& path, const field& values, const std::string& type,
                 const std::string& shape) {
  std::vector<double> parts;
  for (const field::number z : values.values) {
    parts.push_back(z.real());
    if (type[1] == 'c') parts.push_back(z.imag());
  }
  const bool narrow = type == "<f4" || type == "<c8";
  write_file(path, npy_bytes(npy_dictionary(type, shape), narrow ? stored_as<float>(parts) : stored_as<double>(parts)));
}

void succeeds(const picture_folder& place, const std::string& name, const std::string& arguments) {
  const outcome result = run_in(place.folder.path(), program(name) + " " + arguments);
  REQUIRE_MESSAGE(result.status == 0, result.output);
}

void check_phase_contrast(const std::string& device) {
  const picture_folder place;
  const field phase = random_field({30, 20}, 3);
  write_field(place.folder / "single.npy", phase, "<f4", "(3, 20, 30)");
  write_field(place.folder / "double.npy", phase, "<f8", "(3, 20, 30)");
  const auto check = [&](const std::string& arguments, const fourier_rig::setup& options, double limit = 1e-5) {
    succeeds(place, "phase_contrast", arguments + " -o out.npy --device " + device);
    CHECK_MESSAGE(largest_difference(read_field(place.folder / "out.npy"),
                                     cpu_fourier_rig(true).observe_phase(phase, options)) < limit,
                  arguments);
  };
  check("single.npy --preset classic", classic_options{});
  check("double.npy --preset classic --mode bright --phase-scale 2",
        classic_options{.mode = contrast::bright, .phase_scale = 2}, 1e-13);
  check(
      "single.npy --plate 0.3,0.7 --ring 0.4,0.5 --ring-circles 2 --ring-angles 5 --softness 0.1 --transmission 0.8 "
      "--phase-shift 45" +
          lens,
      microscope_options{0.2,
                         0.5,
                         1.1,
                         contrast::dark,
                         illumination::ring,
                         {annulus{0.3, 0.7}, 0.8, std::numbers::pi / 4, 0.1},
                         {annulus{0.4, 0.5}, 2, 5}});
  check("single.npy --mode darkfield --illumination axial --defocus -1 --refractive-index 1.33" + lens,
        microscope_options{0.2, 0.5, 1.1, contrast::dark_field, illumination::axial, {}, {}, {}, -1, 1.33});
  check("single.npy --mode dic --shear 0.3 --shear-angle 0 --bias 180" + lens,
        microscope_options{
            0.2, 0.5, 1.1, contrast::interference, illumination::ring, {}, {}, {0.3, 0, std::numbers::pi}});
}

void check_refocus(const std::string& device) {
  const picture_folder place;
  const field input = random_field({30, 20}, 2);
  write_field(place.folder / "stack.npy", input, "<c8", "(2, 20, 30)");
  write_field(place.folder / "one.npy", input.frame(0), "<c16", "(20, 30)");
  const std::string flags = " -o out.npy --pixel-size 0.2 --wavelength 0.5 --device " + device;
  const fourier_rig& rig = cpu_fourier_rig(true);

  succeeds(place, "refocus", "stack.npy --distance -2,0,3.5" + flags);
  CHECK(ap::io::npy_file(place.folder / "out.npy").shape() == std::vector<ap::index_t>{2, 3, 20, 30});
  CHECK(relative_error(read_field(place.folder / "out.npy"), rig.propagate(input, {0.2, 0.5}, {-2, 0, 3.5})) < 2e-6);
  succeeds(place, "refocus", "one.npy --distance -4 --padding 3 --border dark --no-band-limit" + flags);
  CHECK(ap::io::npy_file(place.folder / "out.npy").shape() == std::vector<ap::index_t>{20, 30});
  CHECK(relative_error(read_field(place.folder / "out.npy"),
                       rig.propagate(input.frame(0), {0.2, 0.5, 3, ap::border_mode::constant, false}, {-4})) < 1e-14);
}

TEST_CASE("phase_contrast follows its flags [cpu]") { check_phase_contrast("cpu"); }
TEST_CASE("phase_contrast follows its flags [gpu]") { ON_GPU(check_phase_contrast("gpu")); }
TEST_CASE("refocus chooses a canvas that keeps a replicated border's sides apart") {
  const picture_folder place;
  const field edge = field_of({200, 100}, [](double x, double) { return std::erfc((100 - x) / 4) / 2; });
  write_field(place.folder / "edge.npy", edge, "<c8", "(100, 200)");
  succeeds(place, "refocus", "edge.npy --distance 2e4 --pixel-size 1 --wavelength 0.5 -o out.npy");
  CHECK(relative_error(
            read_field(place.folder / "out.npy"),
            cpu_fourier_rig(true).propagate(edge, {.pixel_size = 1, .wavelength = 0.5, .padding = 4}, {2e4})) < 2e-6);
}

TEST_CASE("refocus follows its flags [cpu]") { check_refocus("cpu"); }
TEST_CASE("refocus follows its flags [gpu]") { ON_GPU(check_refocus("gpu")); }

TEST_CASE("phase_contrast takes integer images, however they were saved, and scales a PNG") {
  picture_folder place;
  const picture levels = place.make("grey.png", {{40, 30}, 1, sample_type::uint16});
  support::raster planes({levels.size, 1, sample_type::uint16, 4});
  for (int plane = 0; plane < 4; ++plane) encode(levels, planes.row(0, plane), 80, storage::u16);
  save(place.folder / "colour.png", support::join_channels(planes, 4));

  const std::string flags = " --preset classic --phase-scale 2e-5";
  const picture values = place.run("phase_contrast", "grey.png" + flags, "out.npy", sample_type::float32);
  const field phase{levels.size, 1, {levels.values.begin(), levels.values.end()}};
  CHECK(largest_difference(read_field(place.folder / "out.npy"),
                           cpu_fourier_rig(true).observe_phase(phase, classic_options{.phase_scale = 2e-5})) < 1e-5);
  CHECK(largest_difference(place.run("phase_contrast", "colour.png" + flags, "out.npy", sample_type::float32),
                           values) == 0);
#if APERTURE_HAS_TIFF
  save(place.folder / "pages.tif", planes);
  CHECK(largest_difference(place.run("phase_contrast", "pages.tif" + flags, "out.tif", sample_type::float32), values) <
        1e-6);
  CHECK(support::read_image(place.folder / "out.tif").shape().frames == 4);
#endif
  const auto range = std::ranges::minmax(values.values);
  const picture scaled =
      each_value(values, [&](double level) { return 255 * (level - range.min) / (range.max - range.min); });
  CHECK(largest_difference(place.run("phase_contrast", "grey.png" + flags, "out.png", sample_type::uint8), scaled) <
        0.501);
}

TEST_CASE("phase_contrast does not take levels of 32 bits for radians") {
  picture_folder place;
  field levels{{30, 20}, 1};
  std::vector<double> counts;
  for (field::number& level : levels.values) level = counts.emplace_back(100 * std::ssize(counts) - 30000);
  write_file(place.folder / "wide.npy", npy_bytes(npy_dictionary("<i4", "(20, 30)"), stored_as<std::int32_t>(counts)));
  place.refuses("phase_contrast", "wide.npy -o out.npy", "it holds int32 levels, so give --phase-scale");
  succeeds(place, "phase_contrast", "wide.npy -o out.npy --preset classic --phase-scale 2e-5");
  CHECK(largest_difference(read_field(place.folder / "out.npy"),
                           cpu_fourier_rig(true).observe_phase(levels, classic_options{.phase_scale = 2e-5})) < 1e-13);
#if APERTURE_HAS_TIFF
  // The programs write no such TIFF, so the SampleFormat of one of floats is changed from 3 to 1.
  place.make("wide.tif", {{30, 20}, 1, sample_type::float32});
  std::string tiff = read_file(place.folder / "wide.tif");
  const std::size_t entry = tiff.rfind(std::string("\x53\1\3\0\1\0\0\0\3", 9));
  REQUIRE(entry != std::string::npos);
  tiff[entry + 8] = 1;
  write_file(place.folder / "wide.tif", tiff);
  place.refuses("phase_contrast", "wide.tif -o out.npy", "it holds uint32 levels, so give --phase-scale");
#endif
}

TEST_CASE("a stack of one frame keeps its axis") {
  const picture_folder place;
  write_field(place.folder / "one.npy", random_field({30, 20}, 1), "<f4", "(1, 20, 30)");
  succeeds(place, "phase_contrast", "one.npy -o seen.npy --preset classic");
  CHECK(ap::io::npy_file(place.folder / "seen.npy").shape() == std::vector<ap::index_t>{1, 20, 30});
  succeeds(place, "resize_image", "seen.npy -o larger.npy --scale 2");
  CHECK(ap::io::npy_file(place.folder / "larger.npy").shape() == std::vector<ap::index_t>{1, 40, 60});
}

TEST_CASE("with no input phase_contrast shows cells") {
  const picture_folder place;
  const picture cells =
      place.run("phase_contrast", "--ring-circles 1 --ring-angles 3", "cells.npy", sample_type::float32);
  CHECK(cells.size == ap::extent{800, 600});
  CHECK(std::ranges::min(cells.values) < 0.1);
  CHECK(std::ranges::max(cells.values) > 0.4);
}

TEST_CASE("the optics programs name what is wrong, and write nothing") {
  picture_folder place;
  field values = random_field({30, 20}, 2);
  write_field(place.folder / "good.npy", values, "<f4", "(2, 20, 30)");
  values(7, 4, 1) = NAN;
  write_field(place.folder / "nan.npy", values, "<f4", "(2, 20, 30)");
  write_field(place.folder / "field.npy", values, "<c8", "(2, 20, 30)");
  place.make("photo.png", {{9, 9}, 3});

  const auto contrast_refuses = [&](const std::string& arguments, const std::string& words) {
    place.refuses("phase_contrast", arguments, words);
  };
  contrast_refuses("nan.npy -o out.npy", "nan.npy: the phase in radians is NaN at column 7, row 4 of frame 1");
  contrast_refuses("good.npy -o out.npy --phase-scale 1e9", "the phase in radians is beyond 100000");
  contrast_refuses("good.npy -o out.npy --pixel-size 1 --wavelength 0.5 --na 0.5", "need pixels of at most 0.5");
  contrast_refuses("good.npy -o out.npy --wavelength 550", "are both in micrometres");
  contrast_refuses("good.npy -o kept.png", "PNG holds one frame");
  contrast_refuses("good.npy -o good.npy", "is an input");
  contrast_refuses("field.npy -o out.npy", "must be real");
  contrast_refuses("photo.png -o kept.png", "give --phase-scale");
  contrast_refuses("photo.png -o kept.png --phase-scale 0.01", "must be grey");
  contrast_refuses("-o kept.png --preset classic --na 0.5", "--na is for the physical model");
  contrast_refuses("-o kept.png --plate 0.5", "is not INNER,OUTER");

  const std::string light = " --pixel-size 0.2 --wavelength 0.5";
  place.refuses("refocus", "field.npy -o out.npy --distance 1" + light,
                "the field is NaN at column 7, row 4 of frame 1");
  place.refuses("refocus", "good.npy -o out.npy --distance 1,,2" + light, "--distance: '1,,2'");
  place.refuses("refocus", "good.npy -o out.npy" + light, "--distance is required");
  place.refuses("refocus", "good.npy -o out.npy --distance 1 --pixel-size -1 --wavelength 1", "the pixel size is -1");
  place.refuses("refocus", "good.npy -o out.npy --distance 1 --pixel-size 0.2 --wavelength 500",
                "are both in micrometres");
  CHECK(run_in(place.folder.path(), program("refocus") + " good.npy -o far.npy --distance 1e5 --padding 1" + light)
            .says("raise --padding"));
  CHECK(run_in(place.folder.path(),
               program("refocus") + " good.npy -o far.npy --distance 1 --pixel-size 10 --wavelength 532")
            .says("both in micrometres?"));
  place.refuses("refocus", "photo.png -o out.npy --distance 1" + light, "photo.png");
}

TEST_CASE("the manual's live viewer shows each frame [gpu]") {
  if (gpu_or_skip()) CHECK(run_in(".", program("live_viewer")).output == "0.25 0.25 0.25 0.25 ");
}

}  // namespace
}  // namespace testing
