#include "aperture/io/npy.hpp"

#include "tests/io/npy_bytes.hpp"
#include "tests/support/testing.hpp"

namespace testing {
namespace {

const std::vector<double> six{1, -2, 3, 4, 5, 600};

struct npy_fixture {
  scratch_folder folder;
  std::filesystem::path path = folder / "array.npy";

  [[nodiscard]] ap::io::npy_file open(const std::string& bytes) const {
    write_file(path, bytes);
    return ap::io::npy_file(path);
  }
  [[nodiscard]] std::vector<double> flat(const std::string& bytes) const {
    const auto image = open(bytes).read_image<double>();
    return {image.data(), image.data() + image.bytes() / 8};
  }
};

TEST_CASE_FIXTURE(npy_fixture, "npy: colour images are read as they are written") {
  for (const int frames : {1, 2}) {
    ap::host_image<ap::rgb8> photo({5, 3}, frames);
    for (int i = 0; i < 45 * frames; ++i) photo.data()[i / 3][i % 3] = static_cast<std::uint8_t>(i);
    ap::io::write_npy(path, photo);
    const ap::io::npy_file file(path);
    const auto same = file.read_image<ap::rgb8>();
    REQUIRE((same.size() == photo.size() && same.frames() == frames));
    CHECK(std::equal(same.data(), same.data() + 15L * frames, photo.data()));
    CHECK(file.read_image<ap::rgb32f>()(4, 1) == ap::rgb32f{27, 28, 29});
    check_throws<ap::file_error>("one of 4 channels", [&] { static_cast<void>(file.read_image<ap::rgba8>()); });
  }
}

TEST_CASE_FIXTURE(npy_fixture, "npy: any width and byte order reads the same") {
  for (const bool big : {false, true}) {
    const auto check = [&](const std::string& type, const std::string& data) {
      CHECK_MESSAGE(flat(npy_bytes(npy_dictionary((big ? ">" : "<") + type, "(2, 3)"), data)) == six, type);
    };
    check("f2", stored_as<std::uint16_t>({0x3c00, 0xc000, 0x4200, 0x4400, 0x4500, 0x60b0}, big));
    check("f4", stored_as<float>(six, big));
    check("f8", stored_as<double>(six, big));
    check("f16", stored_as<long double>(six, big));
    check("i2", stored_as<std::int16_t>(six, big));
    check("i8", stored_as<std::int64_t>(six, big));
    auto pairs = open(npy_bytes(npy_dictionary(big ? ">c8" : "<c8", "(3,)"), stored_as<float>(six, big)));
    CHECK(pairs.type_name() == "complex64");
    CHECK(pairs.read_vector<ap::complex<double>>()[2] == ap::complex<double>{5, 600});
  }
}

TEST_CASE_FIXTURE(npy_fixture, "npy: Fortran order, later versions and other writers' headers read the same") {
  const std::string data = stored_as<double>(six);
  CHECK(flat(npy_bytes(npy_dictionary("<f8", "(2, 3)", true), stored_as<double>({1, 4, -2, 5, 3, 600}))) == six);
  CHECK(flat(npy_bytes(npy_dictionary("|u1", "(2, 2, 3)", true),
                       stored_as<std::uint8_t>({0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11}))) ==
        std::vector<double>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  CHECK(flat(npy_bytes(npy_dictionary("<f8", "(2, 3)"), data, 2)) == six);
  CHECK(flat(npy_bytes(npy_dictionary("<f8", "(2L, 3L)"), data, 3)) == six);
  CHECK(flat(npy_bytes(R"({"shape":(2,3,),"fortran_order":False,"descr":"<f8"})", data + "more")) == six);
  for (const char* shape : {"(6,)", "(6, 1)", "(1, 6)"}) {
    CHECK(open(npy_bytes(npy_dictionary("<f8", shape, true), data)).read_vector<double>() == six);
  }
}

TEST_CASE_FIXTURE(npy_fixture, "npy: a written file has the bytes that NumPy writes") {
  const double padded[] = {1, -2, 3, 99, 4, 5, 600, 99};
  ap::io::write_npy(path, ap::make_host_view(padded, {3, 2}, 32));
  CHECK(read_file(path) == npy_bytes(npy_dictionary("<f8", "(2, 3)"), stored_as<double>(six)));
  const ap::complex<float> stack[] = {{1, -2}, {3, 4}, {5, 600}};
  ap::io::write_npy(path, ap::make_host_view(stack, {1, 1}, 0, {.count = 3}));
  CHECK(read_file(path) == npy_bytes(npy_dictionary("<c8", "(3, 1, 1)"), stored_as<float>(six)));
  CHECK(folder.entries() == 1);
}

TEST_CASE_FIXTURE(npy_fixture, "npy: a bad file is refused, with its name and the cause") {
  const auto refuses = [&](const std::string& words, const std::string& bytes) {
    check_throws<ap::file_error>("array.npy: " + words, [&] { static_cast<void>(flat(bytes)); });
  };
  const std::string data = stored_as<double>(six);
  const std::string good = npy_bytes(npy_dictionary("<f8", "(2, 3)"), data);
  for (std::size_t length = 1; length < good.size(); ++length) refuses("is truncated", good.substr(0, length));
  refuses("is empty", "");
  refuses("is not a .npy file", "1,2,3\n4,5,6\n");
  refuses("is a .npz", "PK\3\4 and so on");
  refuses("is version 4", npy_bytes(npy_dictionary("<f8", "(2, 3)"), data, 4));
  refuses("is truncated", npy_bytes(npy_dictionary("<f8", "(1000000, 1000000)"), data));
  refuses("declares the impossible shape", npy_bytes(npy_dictionary("<f8", "(4294967296, 4294967296)"), data));
  refuses("its .npy header is damaged", npy_bytes(npy_dictionary("<f8", "(-2, 3)"), data));
  refuses("its .npy header is damaged", npy_bytes("{'descr': '<f8', 'shape': (2, 3)}", data));
  refuses("holds the type '|O'", npy_bytes(npy_dictionary("|O", "(2, 3)"), data));
  refuses("holds records", npy_bytes("{'descr': [('i', '<i2'), ('q', '<i2')], }", data));
  refuses("holds complex64 values", npy_bytes(npy_dictionary("<c8", "(2, 3)"), data));
  refuses("has the shape (6,)", npy_bytes(npy_dictionary("<f8", "(6,)"), data));
  check_throws<ap::file_error>("must be a vector", [&] { static_cast<void>(open(good).read_vector<double>()); });
  check_throws<ap::file_error>("No such file", [&] { ap::io::npy_file(folder / "absent.npy"); });
  check_throws<ap::file_error>("is a folder", [&] { const ap::io::npy_file file(folder.path()); });
}

TEST_CASE_FIXTURE(npy_fixture, "an output appears only when it is committed, through links and with its permissions") {
  namespace fs = std::filesystem;
  write_file(path, "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  ap::io::output_file(path).write("abandoned");
  CHECK(read_file(path) == "old");
  CHECK(folder.entries() == 1);

  fs::create_symlink("array.npy", folder / "link.npy");
  ap::io::output_file file(folder / "link.npy");
  file.write("new");
  CHECK(read_file(path) == "old");
  file.commit();
  CHECK(read_file(path) == "new");
  CHECK(fs::is_symlink(folder / "link.npy"));
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  check_throws<ap::file_error>("out.npy: cannot be written: No such",
                               [&] { ap::io::output_file(folder / "absent/out.npy"); });
}

}  // namespace
}  // namespace testing
