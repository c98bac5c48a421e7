// The FFT against the sum that defines it, for any executor.
#pragma once

#include <complex>
#include <numbers>

#include "aperture/core.hpp"
#include "aperture/fourier/fft.hpp"
#include "tests/reference/sar.hpp"
#include "tests/support/testing.hpp"

namespace testing {

template <class T, class Executor>
void check_row_fft(const Executor& where) {
  for (const int length : {1, 15, 64, 101}) {
    for (const auto direction : {ap::fft_direction::forward, ap::fft_direction::inverse}) {
      std::vector<std::complex<T>> rows;
      for (int i = 0; i < 3 * length; ++i) rows.emplace_back(static_cast<T>(std::sin(i * i)), static_cast<T>(i % 7));
      std::vector<reference::value> want(rows.size());
      for (int i = 0; i < 3 * length; ++i) {
        for (int n = 0; n < length; ++n) {
          const double angle = static_cast<int>(direction) * 2 * std::numbers::pi * (i * n % length) / length;
          want.data()[i] += reference::value(rows.data()[i - i % length + n]) * std::polar(1., angle);
        }
      }

      const auto on_host = ap::make_host_view(rows.data(), {length, 3});
      auto image = ap::make_copy(where, on_host);
      ap::row_fft<T, Executor>(where, image.size(), direction).transform(image);
      ap::copy(where, image, on_host);
      where.wait();
      CHECK(reference::error_db(std::vector<reference::value>(rows.begin(), rows.end()), want) <
            (sizeof(T) == 4 ? -125 : -290));
    }
  }
  auto wide = ap::make_image<ap::complex<T>>(where, {9, 2});
  ap::row_fft<T, Executor> plan(where, {8, 2}, ap::fft_direction::forward);
  check_throws("is 9 x 2, but must be 8 x 2", [&] { plan.transform(wide); });
  check_throws("no gap", [&] { plan.transform(wide.crop({0, 0, 8, 2})); });
}

}  // namespace testing
