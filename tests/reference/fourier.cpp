#include "tests/reference/fourier.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <random>

#include "tests/reference/filters.hpp"

namespace reference {
namespace {

using ap::index_t;
using number = field::number;

constexpr double infinity = std::numeric_limits<double>::infinity();

void for_each_pixel(const field& shape, const std::function<void(index_t, index_t, index_t)>& visit) {
  for (index_t frame = 0; frame < shape.frames; ++frame) {
    for (index_t y = 0; y < shape.size.height; ++y) {
      for (index_t x = 0; x < shape.size.width; ++x) visit(x, y, frame);
    }
  }
}

/// Transforms the rows, and returns them as columns.
field turned_dft(const field& values, int sign, bool transforms) {
  const index_t count = values.size.width;
  std::vector<number> roots;
  for (index_t i = 0; i < count; ++i) {
    roots.emplace_back(std::polar(1.L, sign * 2 * std::numbers::pi_v<long double> * static_cast<long double>(i) /
                                           static_cast<long double>(count)));
  }
  field result{{values.size.height, count}, values.frames};
  for_each_pixel(values, [&](index_t k, index_t y, index_t frame) {
    const number* row = values.values.data() + (frame * values.size.height + y) * count;
    number sum = transforms ? 0 : row[k];
    for (index_t i = 0, turn = 0; transforms && i < count; ++i, turn += turn + k < count ? k : k - count)
      sum += row[i] * roots.data()[turn];
    result(y, k, frame) = sum;
  });
  return result;
}

}  // namespace

field field::crop(ap::rectangle part) const {
  field result{{part.width, part.height}, frames};
  for_each_pixel(result,
                 [&](index_t x, index_t y, index_t at) { result(x, y, at) = (*this)(part.x + x, part.y + y, at); });
  return result;
}

field field::frame(index_t which) const {
  const auto first = values.begin() + which * size.area();
  return {size, 1, {first, first + size.area()}};
}

field field_of(ap::extent size, const std::function<number(double, double)>& value) {
  field result{size};
  for_each_pixel(result, [&](index_t x, index_t y, index_t) {
    result(x, y) = value(static_cast<double>(x), static_cast<double>(y));
  });
  return result;
}

field each_value(field values, const std::function<number(number)>& function) {
  std::ranges::transform(values.values, values.values.begin(), function);
  return values;
}

field random_field(ap::extent size, index_t frames, unsigned seed) {
  std::mt19937 engine(seed);
  const auto part = [&] { return static_cast<double>(engine() >> 12U) / 0x1p19 - 1; };
  return each_value({size, frames}, [&](number) { return number{part(), part()}; });
}

double largest_difference(const field& got, const field& want) {
  if (got.size != want.size || got.frames != want.frames) return infinity;
  double largest = 0;
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    const double distance = std::norm(got.values[i] - want.values[i]);
    largest = std::isnan(distance) ? infinity : std::max(largest, distance);
  }
  return std::sqrt(largest);
}

double relative_error(const field& got, const field& want) {
  if (largest_difference(got, want) == infinity) return infinity;
  double wrong = 0;
  double whole = 0;
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    wrong += std::norm(got.values[i] - want.values[i]);
    whole += std::norm(want.values[i]);
  }
  return std::sqrt(wrong / whole);
}

field dft(field values, int sign, int dimensions) {
  values = turned_dft(values, sign, true);
  return turned_dft(values, sign, dimensions == 2);
}

double fftfreq(double bin, index_t count) {
  const auto whole = static_cast<double>(count);
  return (bin < whole / 2 ? bin : bin - whole) / whole;
}

field pad(const field& values, ap::extent canvas, ap::border_mode border, number beyond) {
  field result{canvas, values.frames};
  for_each_pixel(result, [&](index_t x, index_t y, index_t frame) {
    const index_t column = x - canvas.width / 2 + values.size.width / 2;
    const index_t row = y - canvas.height / 2 + values.size.height / 2;
    const bool outside = column < 0 || row < 0 || column >= values.size.width || row >= values.size.height;
    result(x, y, frame) =
        outside && border == ap::border_mode::constant
            ? beyond
            : values(inside(column, values.size.width, border), inside(row, values.size.height, border), frame);
  });
  return result;
}

field filter(const field& values, const field& gains, ap::border_mode border, number beyond) {
  const ap::extent canvas = gains.size;
  field spectrum = dft(pad(values, canvas, border, beyond), -1);
  for_each_pixel(spectrum, [&](index_t x, index_t y, index_t frame) {
    spectrum(x, y, frame) *= gains(x, y) / static_cast<double>(canvas.area());
  });
  return dft(spectrum, +1)
      .crop({canvas.width / 2 - values.size.width / 2, canvas.height / 2 - values.size.height / 2, values.size.width,
             values.size.height});
}

}  // namespace reference
