#include "tests/core/memory_checks.hpp"

TEST_CASE("copy and fill follow crops and frames [cpu]") { testing::check_copy_and_fill(ap::cpu{}); }
TEST_CASE("fill shares the rows of several frames among threads, and leaves an empty crop alone [cpu]") {
  ap::host_image<std::uint8_t> image({1003, 801}, 3);
  std::fill_n(image.data(), image.bytes(), 1);
  const ap::cpu where{.threads = 3};
  ap::fill(where, image.crop({2, 1, 1000, 799}), 7);
  ap::fill(where, image.crop({5, 5, 0, 9}), 9);
  ap::fill(where, image.crop({5, 5, 9, 0}), 9);
  int wrong = 0;
  for (int i = 0; i < 1003 * 801 * 3; ++i) {
    const int x = i % 1003;
    const int y = i / 1003 % 801;
    if (image.data()[i] != (x >= 2 && x < 1002 && y >= 1 && y < 800 ? 7 : 1)) ++wrong;
  }
  CHECK(wrong == 0);
}
TEST_CASE("a failed allocation is an error that leaves the executor usable [cpu]") {
  testing::check_allocation_failure(ap::cpu{});
}
