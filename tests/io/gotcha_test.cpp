#include "tests/support/testing.hpp"

#if APERTURE_HAS_MATIO
#include <complex>
#include <map>

#include "aperture/io/gotcha.hpp"

namespace testing {
namespace {

struct saving {
  mat_ft version = MAT_FT_MAT5;
  matio_compression compression = MAT_COMPRESSION_NONE;
  bool as_double = false;
  bool as_columns = false;
};

/// Two pulses of three samples. `fp` has its real parts first.
struct gotcha_fixture {
  scratch_folder folder;
  std::filesystem::path path = folder / "pass.mat";
  std::map<std::string, std::vector<double>> fields{{"fp", {1, 2, 3, 4, 5, 6, -1, -2, -3, -4, -5, -6}},
                                                    {"freq", {1024, 2048, 3072}},
                                                    {"x", {10, 11}},
                                                    {"y", {20, 21}},
                                                    {"z", {30, 31}},
                                                    {"r0", {40, 41}}};

  static matvar_t* make_field(const std::string& name, std::vector<double> values, const saving& style) {
    std::vector<float> singles(values.begin(), values.end());
    const auto from = [&](std::size_t first) {
      return style.as_double ? static_cast<void*>(&values[first]) : &singles[first];
    };
    const bool is_complex = name == "fp" && values.size() == 12;
    std::size_t shape[] = {name == "fp" ? 3U : 1U, name == "fp" ? 2 : values.size()};
    if (style.as_columns && name != "fp") std::swap(shape[0], shape[1]);
    mat_complex_split_t parts{from(0), from(values.size() / 2)};
    return Mat_VarCreate(name.c_str(), style.as_double ? MAT_C_DOUBLE : MAT_C_SINGLE,
                         style.as_double ? MAT_T_DOUBLE : MAT_T_SINGLE, 2, shape, is_complex ? &parts : from(0),
                         is_complex ? MAT_F_COMPLEX : 0);
  }

  void save(const saving& style = {}, const char* variable = "data") const {
    std::vector<const char*> names;
    for (const auto& field : fields) names.push_back(field.first.c_str());
    std::size_t single[] = {1, 1};
    matvar_t* data = Mat_VarCreateStruct(variable, 2, single, names.data(), static_cast<unsigned>(names.size()));
    for (const auto& [name, values] : fields)
      Mat_VarSetStructFieldByName(data, name.c_str(), 0, make_field(name, values, style));
    mat_t* file = Mat_CreateVer(path.c_str(), nullptr, style.version);
    REQUIRE(file != nullptr);
    CHECK(Mat_VarWrite(file, data, style.compression) == 0);
    Mat_Close(file);
    Mat_VarFree(data);
  }

  void refuses(const std::string& words, const ap::io::gotcha_options& options = {}) const {
    check_throws<ap::file_error>("pass.mat: " + words, [&] { ap::io::read_gotcha<float>(path, options); });
  }
};

const saving styles[] = {{},
                         {MAT_FT_MAT5, MAT_COMPRESSION_ZLIB, true, true},
                         {MAT_FT_MAT73, MAT_COMPRESSION_NONE, false, true},
                         {MAT_FT_MAT73, MAT_COMPRESSION_ZLIB, true, false}};

TEST_CASE_FIXTURE(gotcha_fixture, "Gotcha: every way to save a file reads the same") {
  for (const saving& style : styles) {
    save(style);
    const std::vector twice{path, path};
    const auto history = ap::io::read_gotcha<double>(twice);
    REQUIRE(history.samples.size() == ap::extent{3, 4});
    CHECK(history.samples(2, 0) == ap::complex<double>{3, -3});
    CHECK(history.samples(1, 3) == ap::complex<double>{5, -5});
    const ap::sar::pulse& last = history.pulses.at(3);
    CHECK(length(last.position - ap::vec3{11, 21, 31}) == 0);
    CHECK(std::vector{last.reference_range, last.first_frequency, last.frequency_step} ==
          std::vector<double>{41, 1024, 1024});
  }
}

TEST_CASE_FIXTURE(gotcha_fixture, "Gotcha: a file that was cut short is refused") {
  for (const saving& style : styles) {
    save(style);
    const std::string whole = read_file(path);
    for (const std::size_t length : {std::size_t{50}, whole.size() * 3 / 4, whole.size() - 1}) {
      write_file(path, whole.substr(0, length));
      refuses("is truncated");
    }
  }
}

TEST_CASE_FIXTURE(gotcha_fixture, "Gotcha: a compressed file with one wrong byte is refused") {
  save({.compression = MAT_COMPRESSION_ZLIB});
  std::string bytes = read_file(path);
  bytes[bytes.size() / 2] ^= 1;
  write_file(path, bytes);
  refuses("is damaged");
}

TEST_CASE_FIXTURE(gotcha_fixture, "Gotcha: a missing or mismatched field is named") {
  write_file(path, std::string(200, 'x'));
  refuses("is not a MAT file");
  save({}, "other");
  refuses("has no readable variable 'data'");
  save();
  refuses("the struct data has no field 'af'", {.stored_autofocus = true});

  const auto refuses_with = [&](const char* name, const std::vector<double>& values, const char* words) {
    const auto good = std::exchange(fields[name], values);
    if (values.empty()) fields.erase(name);
    save();
    refuses(words);
    fields[name] = good;
  };
  refuses_with("r0", {}, "the struct data has no field 'r0'");
  refuses_with("y", {1, 2, 3}, "data.y has 3 values, but there are 2 pulses");
  refuses_with("freq", {1, 2}, "data.freq has 2 values, but data.fp has 3 rows");
  refuses_with("freq", {1, 2, 4}, "the frequencies are uneven");
  refuses_with("fp", {1, 2, 3, 4, 5, 6}, "data.fp holds real samples");
}

TEST_CASE("Gotcha: the stored autofocus moves each range and turns each pulse") {
  const auto path = data_or_skip("data/gotcha/data_3dsar_pass1_az001_HH.mat");
  if (!path) return;
  const auto plain = ap::io::read_gotcha<double>(*path);
  const auto focused = ap::io::read_gotcha<double>(*path, {.stored_autofocus = true});
  // SciPy reads these values of af.r_correct and af.ph_correct for pulse 5.
  CHECK(focused.pulses[5].reference_range - plain.pulses[5].reference_range == doctest::Approx(0.27524692));
  const auto turn = focused.samples(9, 5) * conj(plain.samples(9, 5));
  CHECK(std::abs(std::complex(turn.re, turn.im) / norm(plain.samples(9, 5)) - std::polar(1., -2.98005557)) < 1e-6);
}

}  // namespace
}  // namespace testing
#else
TEST_CASE("Gotcha files") { testing::skip("matio was not found"); }
#endif
