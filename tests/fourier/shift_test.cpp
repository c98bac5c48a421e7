#include "tests/fourier/shift_checks.hpp"

namespace testing {

TEST_CASE("shifts roll each chosen axis, in place and out of place [cpu]") {
  check_shifts_of_each_type(ap::cpu{}, 400);
}

TEST_CASE("five numbers shift as in NumPy") {
  std::vector<int> numbers{0, 1, 2, 3, 4};
  const auto row = ap::make_host_view(numbers.data(), {5, 1});
  ap::fftshift(ap::cpu{}, row);
  CHECK(numbers == std::vector{3, 4, 0, 1, 2});
  ap::ifftshift(ap::cpu{}, row, row);
  CHECK(numbers == std::vector{0, 1, 2, 3, 4});
  ap::ifftshift(ap::cpu{}, ap::make_host_view(numbers.data(), {1, 5}));
  CHECK(numbers == std::vector{2, 3, 4, 0, 1});

  ap::fftshift(ap::cpu{}, row.crop({0, 0, 0, 1}));
  check_throws("fftshift: the output is 2 x 1, but must be 3 x 1",
               [&] { ap::fftshift(ap::cpu{}, row.crop({0, 0, 3, 1}), row.crop({3, 0, 2, 1})); });
  check_throws("overlaps", [&] { ap::ifftshift(ap::cpu{}, row.crop({0, 0, 3, 1}), row.crop({2, 0, 3, 1})); });
  CHECK(numbers == std::vector{2, 3, 4, 0, 1});
}

}  // namespace testing
