// sar_image, run as a user runs it.
#include <png.h>

#include <nlohmann/json.hpp>
#include <random>

#include "aperture/io/npy.hpp"
#include "examples/support/device.hpp"
#include "tests/io/npy_bytes.hpp"
#include "tests/sar/scenes.hpp"
#if APERTURE_HAS_MATIO
#include "aperture/io/gotcha.hpp"
#endif

namespace testing {
namespace {

const ap::vec3 target{2, 3, 0};

/// A folder `in` of arrays, with one target of amplitude 2j.
struct program_fixture {
  scratch_folder folder;
  history data = echoes(sar::make_pulses({.pulses = 80, .samples_per_pulse = 64}), 64, {{target, {0, 2}}});

  program_fixture() {
    std::filesystem::create_directory(folder / "in");
    save();
  }

  void save_array(const std::string& name, const std::string& type, const std::string& shape,
                  const std::vector<double>& values, bool fortran = false) const {
    const std::string bytes = stored_as<double>(values, type[0] == '>');
    write_file(folder / name, npy_bytes(npy_dictionary(type, shape, fortran), bytes));
  }

  /// `unusual` is big-endian, in Fortran order, with vectors as a row and a column.
  void save(bool unusual = false) const {
    using ap::detail::message;
    const auto [width, height] = data.samples.size();
    std::vector<double> samples;
    for (ap::index_t i = 0; i < width * height; ++i) {
      const auto sample = unusual ? data.samples(i / height, i % height) : data.samples(i % width, i / width);
      samples.insert(samples.end(), {sample.re, sample.im});
    }
    std::vector<double> positions(3 * data.pulses.size());
    std::vector<double> ranges;
    for (const sar::pulse& one : data.pulses) {
      for (std::size_t axis = 0; const double metres : {one.position.x, one.position.y, one.position.z}) {
        positions[unusual ? axis * data.pulses.size() + ranges.size() : ranges.size() * 3 + axis] = metres;
        ++axis;
      }
      ranges.push_back(one.reference_range);
    }
    std::vector<double> hertz(static_cast<std::size_t>(width));
    for (int k = 0; double& f : hertz) f = data.pulses[0].first_frequency + k++ * data.pulses[0].frequency_step;
    save_array("in/samples.npy", unusual ? ">c16" : "<c16", message("(", height, ", ", width, ")"), samples, unusual);
    save_array("in/positions.npy", unusual ? ">f8" : "<f8", message("(", height, ", 3)"), positions, unusual);
    save_array("in/frequencies.npy", "<f8", unusual ? message("(1, ", width, ")") : message("(", width, ",)"), hertz);
    save_array("in/reference_ranges.npy", "<f8", message("(", height, unusual ? ", 1)" : ",)"), ranges);
  }

  [[nodiscard]] outcome run(const std::string& arguments) const {
    return run_in(folder.path(), program("sar_image") + " " + arguments);
  }

  /// Runs it, and reads the image.
  complex_image form(const std::string& arguments, outcome* said = nullptr) const {
    const outcome result = run("-o out.npy " + arguments);
    REQUIRE_MESSAGE(result.status == 0, result.output);
    if (said != nullptr) *said = result;
    return ap::io::npy_file(folder / "out.npy").read_image<ap::complex<double>>();
  }

  [[nodiscard]] ap::host_image<std::uint8_t> picture(const std::string& name) const {
    png_image file{};
    file.version = PNG_IMAGE_VERSION;
    REQUIRE(png_image_begin_read_from_file(&file, (folder / name).c_str()) != 0);
    REQUIRE(file.format == PNG_FORMAT_GRAY);
    ap::host_image<std::uint8_t> grey({file.width, file.height});
    REQUIRE(png_image_finish_read(&file, nullptr, grey.data(), 0, nullptr) != 0);
    return grey;
  }

  /// The run must fail with these words, and leave the folder as it was.
  void refuses(const std::string& arguments, const std::string& words, const std::string& before = "") const {
    write_file(folder / "kept.npy", "precious");
    const long entries = folder.entries();
    const outcome result = run_in(folder.path(), before + program("sar_image") + " -o kept.npy " + arguments);
    CHECK_MESSAGE((result.status == 1 && result.says(words)), "expected '", words, "' in: ", result.output);
    CHECK(read_file(folder / "kept.npy") == "precious");
    CHECK(folder.entries() == entries);
  }

  void check_gotcha(const std::string& device) const {
    if (APERTURE_HAS_MATIO == 0) return skip("matio was not found");
    const auto files = data_or_skip("data/gotcha");
    const auto expected = data_or_skip("expected/gotcha_reflector.npy");
    if (!files || !expected) return;
    const complex_image want = ap::io::npy_file(*expected).read_image<ap::complex<double>>();
    const std::string flags = " --size 64x64 --spacing 0.1 --center -15.6,21.6 --window none --device " + device;
    CHECK(error_db(form(shell_word(*files) + flags), want) < -65);
    CHECK(error_db(form(shell_word(*files) + "/*.mat --precision double" + flags), want) < -65);
  }

  void check_gotcha_autofocus([[maybe_unused]] const std::string& device) {
#if APERTURE_HAS_MATIO
    const auto source = data_or_skip("data/gotcha");
    if (!source) return;
    std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(*source), {});
    std::ranges::sort(files);
    const auto peak_db = [&](const std::string& arguments) {
      const auto pixels =
          values_of(form(arguments + " --size 101x101 --spacing 0.02 --center -15.6,21.6 --device " + device).view());
      return 20 * std::log10(std::abs(std::ranges::max(pixels, {}, [](auto z) { return std::abs(z); })));
    };
    const double unspoiled = peak_db(shell_word(*source));
    CHECK(peak_db(shell_word(*source) + " --autofocus") > unspoiled - 0.1);

    data = ap::io::read_gotcha<double>(files, {.stored_autofocus = true});
    save();
    const double stored = peak_db(shell_word(*source) + " --stored-autofocus");
    CHECK((std::abs(stored - peak_db("in")) < 1e-3 && std::abs(stored - unspoiled) > 1e-2));

    std::mt19937 random(1);
    std::normal_distribution<double> step(0, 0.3);
    double walk = 0;
    const std::function<double(double)> errors[] = {[](double t) { return 20 * t * t; },
                                                    [](double t) { return 3 * std::sin(3 * std::numbers::pi * t); },
                                                    [&](double /*t*/) { return walk += step(random); }};
    for (const auto& error_at : errors) {
      data = ap::io::read_gotcha<double>(files);
      spoil(data, error_at);
      save();
      const double before = peak_db("in") - unspoiled;
      const double after = peak_db("in --autofocus") - unspoiled;
      MESSAGE("the reflector: ", before, " dB spoiled, and ", after, " dB focused");
      CHECK((before < -3 && std::abs(after) < 0.5));
    }
#else
    skip("matio was not found");
#endif
  }

  void check_grid_and_flags(const std::string& device) const {
    const std::string flags = "in --size 21x30 --spacing 0.25 --center 1,2.5 --device " + device;
    const sar::plane grid = sar::ground_plane({21, 30}, 0.25, {1, 2.5, 0});
    outcome said;
    const complex_image image = form(flags + " -o out.png", &said);
    CHECK(length(grid.position(14, 17) - target) == 0);
    CHECK(norm(image(14, 17) - ap::complex<double>{0, 2}) < 1e-6);
    CHECK(error_db(image, exact_image(data, grid, options_for(data))) < -70);
    CHECK(picture("out.png")(14, 29 - 17) == 255);
    CHECK(ap::io::npy_file(folder / "out.npy").type_name() == "complex64");
    CHECK((said.says("backprojections per second") && !said.says("warning") && !said.says("\r")));
    CHECK(said.says("the CPU") == (device == "cpu"));

    const auto json = nlohmann::json::parse(read_file(folder / "out.json"));
    CHECK(json["size"] == nlohmann::json{21, 30});
    CHECK(json["origin"] == nlohmann::json{-1.5, -1.25, 0});
    CHECK(json["spacing"] == 0.25);

    const auto want = exact_image(data, grid, options_for(data, ap::window_shape::hamming));
    CHECK(error_db(form(flags + " --window hamming --upsample 16 --precision double"), want) < -115);
    CHECK(ap::io::npy_file(folder / "out.npy").type_name() == "complex128");
    const double linear = error_db(form(flags + " --window hamming --interpolation linear"), want);
    CHECK((linear < -35 && linear > -65));

    save_array("heights.npy", "<f8", "(30, 21)", std::vector<double>(630, 3));
    const std::string raised = "in --spacing 0.25 --center 1,2.5,-3 --heights heights.npy --device " + device;
    CHECK(error_db(form(raised), image) < -75);
  }
};

TEST_CASE_FIXTURE(program_fixture, "sar_image: Gotcha's reflector matches the exact sum [cpu]") { check_gotcha("cpu"); }
TEST_CASE_FIXTURE(program_fixture, "sar_image: Gotcha's reflector matches the exact sum [gpu]") {
  if (gpu_or_skip()) check_gotcha("gpu");
}

TEST_CASE_FIXTURE(program_fixture, "sar_image: autofocus restores Gotcha's reflector [cpu]") {
  check_gotcha_autofocus("cpu");
}
TEST_CASE_FIXTURE(program_fixture, "sar_image: autofocus restores Gotcha's reflector [gpu]") {
  if (gpu_or_skip()) check_gotcha_autofocus("gpu");
}

TEST_CASE_FIXTURE(program_fixture, "sar_image: the grid, the flags and the outputs [cpu]") {
  check_grid_and_flags("cpu");
}
TEST_CASE_FIXTURE(program_fixture, "sar_image: the grid, the flags and the outputs [gpu]") {
  if (gpu_or_skip()) check_grid_and_flags("gpu");
}

TEST_CASE_FIXTURE(program_fixture,
                  "sar_image: arrays saved in other ways, or with the other sign, give the same image") {
  const complex_image usual = form("in");
  save(true);
  CHECK(same_bits(form("in/"), usual));
  data = echoes(data.pulses, 64, {{target, {0, 2}}}, sar::phase_sign::positive);
  save();
  complex_image other = form("in --sign +1");
  // The target keeps its amplitude of 2j, and the response around it is conjugated.
  std::for_each_n(other.data(), other.size().area(), [](auto& pixel) { pixel.re = -pixel.re; });
  CHECK(error_db(other, usual) < -70);
}

TEST_CASE_FIXTURE(program_fixture, "sar_image: with no input it pictures a scene, and says where it ran") {
  const outcome result = run("-o scene.png");
  REQUIRE_MESSAGE(result.status == 0, result.output);
  CHECK(result.says("Running on the CPU: ") == support::why_no_gpu().has_value());
  CHECK(!result.says("warning"));
  const auto grey = picture("scene.png");
  const auto bright = std::count_if(grey.data(), grey.data() + grey.bytes(), [](int level) { return level > 100; });
  CHECK((bright > grey.bytes() / 50 && bright < grey.bytes() / 3));
  if (support::why_no_gpu()) refuses("in --device gpu", "--device gpu: ");
}

TEST_CASE_FIXTURE(program_fixture, "sar_image: it warns of pixels outside the profiles and of pulses left out") {
  data.samples(1, 2).re = not_a_number;
  save();
  outcome said;
  form("in --size 100x10 --spacing 1", &said);
  CHECK(said.says("% of the pixels are outside the range profiles"));
  CHECK(said.says("left out 1 of 80 pulses"));
  ap::fill(ap::cpu{}, data.samples, {not_a_number, 0});
  save();
  refuses("in", "in: every pulse holds a NaN");
}

TEST_CASE_FIXTURE(program_fixture, "sar_image: a bad flag or output is named") {
  for (const std::string flag : {"--size 0x5", "--size 100", "--size 5x5x5", "--spacing -1", "--spacing nan",
                                 "--center 1", "--center 1,a", "--window hann", "--upsample 0", "--interpolation sinc",
                                 "--precision half", "--sign 0", "--device tpu", "--colour"}) {
    refuses("in " + flag, flag.substr(0, flag.find(' ')));
  }
  refuses("in --size 9000000x9000000", "--size: a grid of 9000000 x 9000000 needs");
  refuses("in --size 4x4 --heights in/positions.npy",
          "positions.npy: has the shape (80, 3), but --heights needs (4, 4)");
  refuses("in -o out.jpg", "-o out.jpg: the name must end in");
  refuses("in -o absent/out.png", "absent/out.png: cannot be written");
  refuses("in -o in/samples.npy", "in/samples.npy: is an input");
  refuses("in -o ./kept.npy", "would be written twice");
  refuses("in --size 300x300", "kept.npy: cannot be written: File too large", "ulimit -f 64; ");
  CHECK(run("in").says("--output is required"));
  CHECK(run("--help").status == 0);
}

TEST_CASE_FIXTURE(program_fixture, "sar_image: a bad input is named") {
  const auto refuses_array = [&](const std::string& name, const std::string& shape, const std::vector<double>& values,
                                 const std::string& words) {
    save_array("in/" + name, "<f8", shape, values);
    refuses("in", name + ": " + words);
    save();
  };
  std::vector<double> uneven(64);
  for (double k = 0; double& hertz : uneven) hertz = 1e9 + 1e6 * std::pow(++k, 1.1);
  refuses_array("frequencies.npy", "(64,)", uneven, "the frequencies are uneven");
  refuses_array("frequencies.npy", "(63,)", uneven, "has 63 values, but samples.npy has 64");
  refuses_array("reference_ranges.npy", "(64,)", uneven, "has 64 values, but samples.npy has 80 pulses");
  refuses_array("positions.npy", "(20, 3)", uneven, "has the shape (20, 3), but the 80 pulses");
  refuses_array("positions.npy", "(80, 3)", uneven, "is truncated");
  refuses_array("samples.npy", "(4, 4, 4)", uneven, "has the shape (4, 4, 4), but must be pulses x samples");
  refuses("in in", "must be the only input");
  refuses(".", "holds neither .mat files nor samples.npy");
  refuses("absent.mat", "absent.mat: ");
  std::filesystem::remove(folder / "in/positions.npy");
  refuses("in", "positions.npy: cannot be opened");
}

TEST_CASE_FIXTURE(program_fixture, "sar_image: an interrupt writes nothing") {
  // The warning about the grid comes just before the work starts.
  const outcome result = run_in(folder.path(), "mkfifo said; " + program("sar_image") +
                                                   " --device cpu --size 4000x4000 --spacing 0.04 -o out.png 2>said & "
                                                   "{ read -r warning; sleep 0.2; kill $!; cat; } <said; wait $!");
  CHECK(result.status != 0);
  CHECK(folder.entries() == 2);
}

TEST_CASE("the README's example forms its target [gpu]") {
  if (!gpu_or_skip()) return;
  const scratch_folder folder;
  REQUIRE(run_in(folder.path(), program("first_image")).status == 0);
  const auto image = ap::io::npy_file(folder / "image.npy").read_image<ap::complex<double>>();
  CHECK(norm(image(128 + 30, 128 - 40) - ap::complex<double>{1, 0}) < 1e-6);
}

}  // namespace
}  // namespace testing
