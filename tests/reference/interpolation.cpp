#include "tests/reference/interpolation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reference {
namespace {

using ap::index_t;
using ap::interpolation;
using wide = long double;

struct tap {
  index_t at;
  wide weight;
};
using taps = std::vector<tap>;

wide sinc(wide x) {
  if (x == std::rint(x)) return x == 0 ? 1 : 0;
  return std::sin(std::numbers::pi_v<wide> * x) / (std::numbers::pi_v<wide> * x);
}

wide kernel(interpolation filter, wide signed_distance, wide a) {
  const wide x = std::abs(signed_distance);
  if (filter == interpolation::nearest) return signed_distance > -0.5L && signed_distance <= 0.5L ? 1 : 0;
  if (filter == interpolation::linear) return std::max<wide>(1 - x, 0);
  if (filter == interpolation::lanczos) return x < 3 ? sinc(x) * sinc(x / 3) : 0;
  if (x < 1) return (a + 2) * x * x * x - (a + 3) * x * x + 1;
  return x < 2 ? a * x * x * x - 5 * a * x * x + 8 * a * x - 4 * a : 0;
}

/// The indices from `low` to `high` whose weight is not 0, with weights that sum to 1.
taps normalised(index_t low, index_t high, const std::function<wide(index_t)>& weight_of) {
  taps found;
  wide total = 0;
  for (index_t i = low; i <= high; ++i) {
    const wide weight = weight_of(i);
    if (weight != 0) found.push_back({i, weight});
    total += weight;
  }
  for (tap& one : found) one.weight /= total;
  return found;
}

taps around(double point, interpolation filter) {
  const auto whole = static_cast<index_t>(std::floor(point));
  return normalised(whole - 3, whole + 3,
                    [&](index_t i) { return kernel(filter, static_cast<wide>(i) - point, -0.75L); });
}

taps resize_taps(index_t x, index_t from, index_t to, const resizing& how) {
  const double scale = 1.0 / (static_cast<double>(to) / static_cast<double>(from));
  const volatile double product = (static_cast<double>(x) + 0.5) * scale;
  const double point = product - 0.5;
  const double widening = std::max(scale, 1.);
  const index_t low = std::max<index_t>(static_cast<index_t>(point - 3 * widening) - 1, 0);
  const index_t high = std::min(static_cast<index_t>(point + 3 * widening) + 1, from - 1);

  if (how.filter == interpolation::area) {
    return normalised(low, high, [&](index_t i) {
      return static_cast<wide>(
          std::max<index_t>(std::min((i + 1) * to, (x + 1) * from) - std::max(i * to, x * from), 0));
    });
  }
  if (how.filter == interpolation::nearest) {
    if (!how.antialias || to > from) return {{(2 * x + 1) * from / (2 * to), 1}};
    return normalised(low, high, [&](index_t i) {
      return kernel(how.filter, static_cast<wide>((2 * i + 1) * to - (2 * x + 1) * from) / static_cast<wide>(2 * from),
                    0);
    });
  }
  if (how.antialias) {
    return normalised(low, high,
                      [&](index_t i) { return kernel(how.filter, (static_cast<wide>(i) - point) / widening, -0.5L); });
  }
  taps found = around(point, how.filter);
  if (how.weight_bits > 0) {
    const double second =
        std::ldexp(std::rint(std::ldexp(point - std::floor(point), how.weight_bits)), -how.weight_bits);
    const auto whole = static_cast<index_t>(std::floor(point));
    found = {{whole, 1 - second}, {whole + 1, second}};
  }
  for (tap& one : found) one.at = std::clamp<index_t>(one.at, 0, from - 1);
  return found;
}

template <class At>
wide weighted(const taps& columns, const taps& rows, const At& at) {
  wide sum = 0;
  for (const tap& row : rows) {
    for (const tap& column : columns) sum += row.weight * column.weight * at(column.at, row.at);
  }
  return sum;
}

}  // namespace

source source_of(const picture& image) {
  return {image.size, image.channels, [&image](index_t x, index_t y, int channel) { return image(x, y, channel); }};
}

int weight_bits_of(const resizing& how, storage input, storage output) {
  const bool exact =
      how.filter == interpolation::linear && !how.antialias && input == output && format{input}.is_integer();
  return exact ? 8 * format{input}.bytes() : 0;
}

picture resize(const source& image, const resizing& how, ap::rectangle part) {
  picture result{{part.width, part.height}, image.channels};
  std::vector<taps> columns;
  for (index_t x = 0; x < part.width; ++x)
    columns.push_back(resize_taps(part.x + x, image.size.width, how.size.width, how));
  for (index_t y = 0; y < part.height; ++y) {
    const taps rows = resize_taps(part.y + y, image.size.height, how.size.height, how);
    for (index_t x = 0; x < part.width; ++x) {
      for (int channel = 0; channel < image.channels; ++channel) {
        const wide sum = weighted(columns[static_cast<std::size_t>(x)], rows,
                                  [&](index_t i, index_t j) { return image.at(i, j, channel); });
        result(x, y, channel) = static_cast<double>(how.weight_bits > 0 ? std::floor(sum + 0.5L) : sum);
      }
    }
  }
  return result;
}

picture resize(const picture& image, const resizing& how) {
  return resize(source_of(image), how, {0, 0, how.size.width, how.size.height});
}

picture sample(const source& image, const picture& points, interpolation filter, const border& edge) {
  picture result{points.size, image.channels};
  for (index_t i = 0; i < points.size.area(); ++i) {
    const taps columns = around(points(i, 0, 0), filter);
    const taps rows = around(points(i, 0, 1), filter);
    for (int channel = 0; channel < image.channels; ++channel) {
      result(i, 0, channel) = static_cast<double>(weighted(columns, rows, [&](index_t x, index_t y) {
        const bool beyond = x < 0 || y < 0 || x >= image.size.width || y >= image.size.height;
        if (beyond && edge.mode == ap::border_mode::constant) return edge.value.channel[channel];
        return image.at(inside(x, image.size.width, edge.mode), inside(y, image.size.height, edge.mode), channel);
      }));
    }
  }
  return result;
}

picture projected_points(const std::array<double, 9>& matrix, ap::rectangle part) {
  picture points{{part.width, part.height}, 2};
  for (index_t y = 0; y < part.height; ++y) {
    for (index_t x = 0; x < part.width; ++x) {
      const auto row = [&](std::size_t first) {
        return matrix[first] * static_cast<wide>(part.x + x) + matrix[first + 1] * static_cast<wide>(part.y + y) +
               matrix[first + 2];
      };
      points(x, y, 0) = static_cast<double>(row(0) / row(6));
      points(x, y, 1) = static_cast<double>(row(3) / row(6));
    }
  }
  return points;
}

}  // namespace reference
