#include "tests/reference/filters.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace reference {
namespace {

using ap::index_t;
using taps = std::vector<double>;

taps gaussian_taps(int size, double sigma, double whole_total) {
  const std::map<int, taps> tables{{3, {64, 128, 64}},
                                   {5, {16, 64, 96, 64, 16}},
                                   {7, {8, 28, 56, 72, 56, 28, 8}},
                                   {9, {4, 13, 30, 51, 60, 51, 30, 13, 4}}};
  taps bell;
  const double width = sigma > 0 ? sigma : 0.15 * size + 0.35;
  for (int x = -size / 2; x <= size / 2; ++x) bell.push_back(std::exp(-x * x / (2 * width * width)));
  if (sigma == 0 && tables.contains(size)) bell = tables.at(size);
  const double total = std::accumulate(bell.begin(), bell.end(), 0.0);
  for (double& tap : bell) tap /= total;
  if (whole_total == 0) return bell;

  double carry = 0;
  for (std::size_t i = 0; i < bell.size() / 2; ++i) {
    const double exact = whole_total * bell[i] + carry;
    carry = exact - std::rint(exact);
    bell[i] = bell[bell.size() - 1 - i] = std::rint(exact) / whole_total;
  }
  bell[bell.size() / 2] = 0;
  bell[bell.size() / 2] = 1 - std::accumulate(bell.begin(), bell.end(), 0.0);
  return bell;
}

}  // namespace

index_t inside(index_t at, index_t count, ap::border_mode mode) {
  while (at < 0 || at >= count) {
    const bool before = at < 0;
    if (mode == ap::border_mode::replicate || count == 1) return before ? 0 : count - 1;
    if (mode == ap::border_mode::wrap) at += before ? count : -count;
    if (mode == ap::border_mode::reflect) at = before ? -at - 1 : 2 * count - 1 - at;
    if (mode == ap::border_mode::mirror) at = before ? -at : 2 * count - 2 - at;
  }
  return at;
}

border border::of(storage type) const {
  border result = *this;
  for (double& one : result.value.channel) one = stored_as(one, type);
  return result;
}

double sample(const picture& image, index_t x, index_t y, int channel, const border& edge) {
  if (x >= 0 && y >= 0 && x < image.size.width && y < image.size.height) return image(x, y, channel);
  if (edge.mode == ap::border_mode::constant) return edge.value.channel[channel];
  return image(inside(x, image.size.width, edge.mode), inside(y, image.size.height, edge.mode), channel);
}

picture correlate(const picture& image, const picture& weights, const border& edge, int anchor_x, int anchor_y) {
  const index_t left = anchor_x < 0 ? weights.size.width / 2 : anchor_x;
  const index_t up = anchor_y < 0 ? weights.size.height / 2 : anchor_y;
  picture result{image.size, image.channels};
  for (index_t y = 0; y < image.size.height; ++y) {
    for (index_t x = 0; x < image.size.width; ++x) {
      for (int channel = 0; channel < image.channels; ++channel) {
        double sum = 0;
        for (index_t j = 0; j < weights.size.height; ++j) {
          for (index_t i = 0; i < weights.size.width; ++i) {
            sum += weights(i, j) * sample(image, x + i - left, y + j - up, channel, edge);
          }
        }
        result(x, y, channel) = sum;
      }
    }
  }
  return result;
}

picture correlate(const picture& image, const taps& row, const taps& column, const border& edge, int anchor_x,
                  int anchor_y) {
  // Columns come first, where the library takes rows first.
  border summed = edge;
  for (double& value : summed.value.channel) value *= std::accumulate(column.begin(), column.end(), 0.0);
  const picture columns = correlate(image, {{1, std::ssize(column)}, 1, column}, edge, 0, anchor_y);
  return correlate(columns, {{std::ssize(row), 1}, 1, row}, summed, anchor_x, 0);
}

picture gaussian(const picture& image, int size, double sigma, storage type, const border& edge) {
  if (size == 0) size = static_cast<int>(std::rint((type == storage::u8 ? 6 : 8) * sigma + 1)) | 1;
  const bool whole = format{type}.is_integer();
  const taps bell = gaussian_taps(size, sigma, type == storage::u8 ? 256 : whole ? 65536 : 0);
  const picture exact = correlate(image, bell, bell, edge.of(type));
  return whole ? each_value(exact, [](double value) { return std::floor(value + 0.5); }) : stored_as(exact, type);
}

picture gray(const picture& image, storage type, bool blue_first) {
  picture result{image.size};
  for (index_t y = 0; y < image.size.height; ++y) {
    for (index_t x = 0; x < image.size.width; ++x) {
      const auto colour = [&](int channel) {
        return image(x, y, image.channels < 3 ? 0 : blue_first ? 2 - channel : channel);
      };
      result(x, y) = format{type}.is_integer()
                         ? std::floor((9798 * colour(0) + 19235 * colour(1) + 3735 * colour(2) + 16384) / 32768)
                         : stored_as(0.299 * colour(0) + 0.587 * colour(1) + 0.114 * colour(2), type);
    }
  }
  return result;
}

picture sobel(const picture& image, int size, int x_order, int y_order, const border& edge) {
  const std::map<int, std::vector<taps>> by_order{
      {-1, {{3, 10, 3}, {-1, 0, 1}}},
      {1, {{1}, {-1, 0, 1}, {1, -2, 1}}},
      {3, {{1, 2, 1}, {-1, 0, 1}, {1, -2, 1}}},
      {5, {{1, 4, 6, 4, 1}, {-1, -2, 0, 2, 1}, {1, 0, -2, 0, 1}}},
      {7, {{1, 6, 15, 20, 15, 6, 1}, {-1, -4, -5, 0, 5, 4, 1}, {1, 2, -1, -4, -1, 2, 1}}}};
  const auto of = [&](int order) { return by_order.at(size)[static_cast<std::size_t>(order)]; };
  return correlate(image, of(x_order), of(y_order), edge);
}

picture sobel_magnitude(const picture& image, int size, bool euclidean, const border& edge) {
  return each_value(sobel(image, size, 1, 0, edge), sobel(image, size, 0, 1, edge),
                    [&](double x, double y) { return euclidean ? std::hypot(x, y) : std::abs(x) + std::abs(y); });
}

picture laplacian(const picture& image, int size, const border& edge) {
  return each_value(sobel(image, size, 2, 0, edge), sobel(image, size, 0, 2, edge), std::plus{});
}

picture ranked(const picture& image, const picture& mask, int rank, const border& edge, int anchor_x, int anchor_y) {
  const index_t left = anchor_x < 0 ? mask.size.width / 2 : anchor_x;
  const index_t up = anchor_y < 0 ? mask.size.height / 2 : anchor_y;
  picture result{image.size, image.channels};
  taps under;
  for (index_t i = 0; i < image.size.area() * image.channels; ++i) {
    const auto channel = static_cast<int>(i % image.channels);
    const index_t x = i / image.channels % image.size.width;
    const index_t y = i / image.channels / image.size.width;
    under.clear();
    for (index_t row = 0; row < mask.size.height; ++row) {
      for (index_t column = 0; column < mask.size.width; ++column) {
        if (mask(column, row) != 0) under.push_back(sample(image, x + column - left, y + row - up, channel, edge));
      }
    }
    const auto is_less = [](double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
    if (rank >= 0) std::ranges::sort(under, is_less);
    result(x, y, channel) = rank >= 0 ? under[static_cast<std::size_t>(rank)] : std::ranges::max(under, is_less);
  }
  return result;
}

picture extreme(const picture& image, const picture& mask, bool least, const border& edge, int anchor_x, int anchor_y) {
  if (!least) return ranked(image, mask, -1, edge, anchor_x, anchor_y);
  border negated = edge;
  for (double& value : negated.value.channel) value = -value;
  return each_value(ranked(each_value(image, std::negate{}), mask, -1, negated, anchor_x, anchor_y), std::negate{});
}

picture ones(ap::extent size) { return {size, 1, taps(static_cast<std::size_t>(size.area()), 1)}; }

picture pyramid_down(const picture& image, ap::extent size, const border& edge) {
  const picture smooth = gaussian(image, 5, 0, storage::f64, edge);
  picture result{size, image.channels};
  for (index_t i = 0; i < size.area(); ++i) {
    for (int channel = 0; channel < image.channels; ++channel)
      result(i % size.width, i / size.width, channel) = smooth(i % size.width * 2, i / size.width * 2, channel);
  }
  return result;
}

picture pyramid_up(const picture& image, ap::extent size) {
  picture spread{{2 * image.size.width, 2 * image.size.height}, image.channels};
  for (index_t i = 0; i < image.size.area(); ++i) {
    const index_t x = i % image.size.width;
    const index_t y = i / image.size.width;
    for (int channel = 0; channel < image.channels; ++channel) spread(2 * x, 2 * y, channel) = 4 * image(x, y, channel);
  }
  return gaussian(spread, 5, 0, storage::f64, {}).crop({0, 0, size.width, size.height});
}

picture edges(const picture& image, storage type, int blur, bool euclidean, const border& edge) {
  picture grey = gray(image, type);
  if (blur > 0) grey = gaussian(grey, blur, 0, type, edge);
  return stored_as(sobel_magnitude(grey, 3, euclidean, edge.of(type)), type);
}

}  // namespace reference
