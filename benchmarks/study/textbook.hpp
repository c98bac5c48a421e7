// What anyone would write first: one pixel of the result, with no thought of its neighbours. The ladders start here.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "aperture/core/config.hpp"

namespace benchmarks::study {

template <class Pixel>
struct plain_images {
  const Pixel* input;
  Pixel* output;
  int width;  // of the output
  int height;

  APERTURE_INLINE static int within(int index, int count) { return index < 0 ? 0 : index < count ? index : count - 1; }
};

struct textbook_sobel : plain_images<std::uint8_t> {
  APERTURE_INLINE void operator()(int x, int y) const {
    int along_x = 0;
    int along_y = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        const int level = input[within(y + dy, height) * width + within(x + dx, width)];
        along_x += dx * (2 - dy * dy) * level;
        along_y += dy * (2 - dx * dx) * level;
      }
    }
    output[y * width + x] = static_cast<std::uint8_t>(within(::abs(along_x) + ::abs(along_y), 256));
  }
};

/// From half the width and height.
struct textbook_resize : plain_images<std::uint8_t> {
  APERTURE_INLINE void operator()(int x, int y) const {
    const float column = (static_cast<float>(x) + 0.5F) * 0.5F - 0.5F;
    const float row = (static_cast<float>(y) + 0.5F) * 0.5F - 0.5F;
    const float left = ::floorf(column);
    const float top = ::floorf(row);
    const auto across = [&](int at_y) {
      const int start = within(at_y, height / 2) * (width / 2);
      const float first = input[start + within(static_cast<int>(left), width / 2)];
      const float second = input[start + within(static_cast<int>(left) + 1, width / 2)];
      return first + (second - first) * (column - left);
    };
    const float upper = across(static_cast<int>(top));
    output[y * width + x] =
        static_cast<std::uint8_t>(::floorf(upper + (across(static_cast<int>(top) + 1) - upper) * (row - top) + 0.5F));
  }
};

struct alignas(8) float_pair {
  float parts[2];
};

struct textbook_shift : plain_images<float_pair> {
  APERTURE_INLINE void operator()(int x, int y) const {
    output[(y + height / 2) % height * width + (x + width / 2) % width] = input[y * width + x];
  }
};

}  // namespace benchmarks::study
