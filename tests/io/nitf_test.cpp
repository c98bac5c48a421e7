// The segments of a large SICD, on a small one with a lower limit. The offsets are those of MIL-STD-2500C.
#include "aperture/io/detail/sicd/nitf.hpp"

#include "tests/support/testing.hpp"

namespace testing {

TEST_CASE("nitf: segments follow each other, and their headers say where") {
  const scratch_folder folder;
  const ap::io::detail::nitf_layout layout({3, 10}, 4 * 3 * 8 + 5);
  ap::io::output_file file(folder / "image.nitf");
  for (int row = 0; row < 10; ++row)
    file.write_at(layout.offset_of(row), std::string(24, static_cast<char>('a' + row)).data(), 24);
  layout.write(file, {"a\ttitle", "radar", "SECRET", 0, 0, {{{9, -20}, {9, -19}, {0, -19}, {0, -20}}}, "1.3.0", ""},
               "<SICD/>");
  file.commit();

  const std::string bytes = read_file(folder / "image.nitf");
  const auto number = [&](std::size_t at, std::size_t width) { return std::stoul(bytes.substr(at, width)); };
  CHECK((bytes.substr(39, 13) == "SICD: a?title" && bytes[119] == 'S'));
  CHECK(number(342, 12) == bytes.size());
  REQUIRE(number(360, 3) == 3);
  std::size_t at = number(354, 6);
  for (std::size_t segment = 0; segment < 3; ++segment) {
    const std::size_t rows = segment < 2 ? 4 : 2;
    CHECK(bytes.substr(at, 9) == "IMSICD00" + std::to_string(segment + 1));
    CHECK((number(at + 333, 8) == rows && number(at + 341, 8) == 3));
    CHECK(std::abs(static_cast<double>(number(at + 372, 2) * 60 + number(at + 374, 2)) / 60 - 9 +
                   4 * static_cast<double>(segment)) < 0.02);
    at += number(363 + 16 * segment, 6);
    CHECK(bytes.substr(at - 30, 16) == "00" + std::to_string(segment + 1) + "00" + std::to_string(segment) +
                                           (segment == 0 ? "0000000000" : "0000400000"));
    CHECK(number(369 + 16 * segment, 10) == 24 * rows);
    CHECK(bytes.substr(at + 24 * (rows - 1), 24) == std::string(24, static_cast<char>('a' + 4 * segment + rows - 1)));
    at += 24 * rows;
  }
  CHECK(bytes.substr(at, 18) == "DEXML_DATA_CONTENT");
  CHECK(bytes.substr(at + number(423, 4)) == "<SICD/>");
}

TEST_CASE("nitf: the standard's own limit splits 10 GB, at no more than 99,999 rows") {
  const auto gap_before = [](ap::extent size, ap::index_t row) {
    const ap::io::detail::nitf_layout layout(size);
    return layout.offset_of(row) - layout.offset_of(row - 1) - 8 * size.width;
  };
  CHECK(gap_before({1000, 200'000}, 99'999) == 0);
  CHECK(gap_before({10'000, 200'000}, 99'999) == 512);
  CHECK(gap_before({25'000, 100'000}, 49'999) == 512);
  check_throws("a million", [] { ap::io::detail::nitf_layout({2'000'000, 1}); });
}

}  // namespace testing
