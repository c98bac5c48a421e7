// Copying, filling and allocating, for any executor.
#pragma once

#include <numeric>

#include "aperture/core.hpp"
#include "tests/support/testing.hpp"

namespace testing {

template <class Executor>
void check_copy_and_fill(const Executor& where) {
  ap::host_image<int> numbers({301, 70}, 3);
  std::iota(numbers.data(), numbers.data() + numbers.bytes() / 4, 0);
  auto image = ap::make_copy(where, numbers);
  ap::fill(where, image.crop({1, 2, 5, 4}), -1);
  ap::copy(where, image.crop({100, 0, 50, 70}), image.crop({200, 0, 50, 70}));

  const auto got = ap::copy_to_host(where, image);
  int wrong = 0;
  for (int i = 0; i < 301 * 70 * 3; ++i) {
    const int x = i % 301;
    const int y = i / 301 % 70;
    const int copied = x >= 200 && x < 250 ? i - 100 : i;
    if (got.data()[i] != (x >= 1 && x < 6 && y >= 2 && y < 6 ? -1 : copied)) ++wrong;
  }
  CHECK(wrong == 0);
  check_throws("overlap", [&] { ap::copy(where, image.crop({0, 0, 50, 70}), image.crop({49, 0, 50, 70})); });
  check_throws("is 5 x 5, but must be 301 x 70", [&] { ap::copy(where, numbers, image.crop({0, 0, 5, 5})); });
}

template <class Executor>
void check_allocation_failure(const Executor& where) {
  check_throws<ap::memory_error>("out of", [&] { ap::make_image<double>(where, {1 << 26, 1 << 26}); });
  check_throws<ap::memory_error>("out of", [&] { ap::make_image<double>(where, {INT64_MAX, INT64_MAX}); });
  auto small = ap::make_image<double>(where, {2, 2});
  ap::fill(where, small, 3);
  CHECK(ap::copy_to_host(where, small)(1, 1) == 3);
}

}  // namespace testing
