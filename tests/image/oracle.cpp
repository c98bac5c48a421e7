#include "tests/image/oracle.hpp"

#include <algorithm>
#include <cmath>

#include "tests/reference/filters.hpp"

namespace testing {
namespace {

std::vector<double> random_taps(random_source& random, int count) {
  std::vector<double> taps(static_cast<std::size_t>(count));
  for (double& tap : taps) tap = std::uniform_real_distribution(-1., 2.)(random) / count;
  return taps;
}

double largest_of(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

picture skewed(const picture& image, const reference::border& edge) {
  picture result{image.size};
  for (ap::index_t i = 0; i < image.size.area(); ++i) {
    const ap::index_t x = i % image.size.width;
    const ap::index_t y = i / image.size.width;
    result(x, y) = sample(image, x - 2, y + 1, 0, edge) - sample(image, x + 1, y - 1, image.channels - 1, edge);
  }
  return result;
}

/// A rectangle is a row and then a column, which keeps large ones quick.
picture morphed(const filter& tested, const request& asked, const picture& image, bool erodes) {
  reference::border edge{asked.options.border, asked.options.border_value};
  if (!asked.has_border_value) edge.value = erodes ? HUGE_VAL : -HUGE_VAL;
  edge = edge.of(tested.input.type);
  if (tested.kind == family::masked) return extreme(image, asked.taps, erodes, edge, asked.anchor_x, asked.anchor_y);
  const picture rows = extreme(image, reference::ones({asked.taps.size.width, 1}), erodes, edge, asked.anchor_x, 0);
  return extreme(rows, reference::ones({1, asked.taps.size.height}), erodes, edge, 0, asked.anchor_y);
}

picture box_mean(const picture& image, ap::extent size, const reference::border& edge) {
  const picture sums =
      correlate(image, reference::ones({size.width, 1}).values, reference::ones({size.height, 1}).values, edge);
  return each_value(sums, [&](double sum) { return sum / static_cast<double>(size.area()); });
}

/// Before the last rounding.
picture expected(const filter& tested, const request& asked, const picture& image) {
  const storage type = tested.input.type;
  const reference::border given{asked.options.border, asked.options.border_value};
  const reference::border edge = given.of(type);
  const auto scaled = [&](const picture& sums) {
    return each_value(sums, [&](double x) { return asked.scale * x + asked.offset; });
  };
  const auto negated = [](const picture& values) { return each_value(values, [](double x) { return 200 - x; }); };
  switch (tested.kind) {
    case family::gaussian:
    case family::sized_gaussian: {
      const bool fixed_point = tested.input == tested.output && tested.input.is_integer();
      return gaussian(image, asked.size, asked.sigma, fixed_point ? type : storage::f64, edge);
    }
    case family::dense: return scaled(correlate(image, asked.taps, edge, asked.anchor_x, asked.anchor_y));
    case family::separable:
      return scaled(correlate(image, asked.row, asked.column, edge, asked.anchor_x, asked.anchor_y));
    case family::box: return box_mean(image, asked.taps.size, edge);
    case family::extreme:
    case family::masked: return morphed(tested, asked, image, asked.erodes);
    case family::opening: return morphed(tested, asked, morphed(tested, asked, image, asked.erodes), !asked.erodes);
    case family::median:
      return ranked(image, reference::ones({tested.size, tested.size}), tested.size * tested.size / 2, edge);
    case family::byte_chain: {
      const picture smooth =
          stored_as(gaussian(stored_as(gray(image, type), type), asked.size, asked.sigma, type, edge), type);
      return box_mean(morphed(tested, asked, smooth, false), asked.taps.size, edge);
    }
    case family::pyramid_down:
    case family::pyramid_up: {
      const ap::extent size = output_size(tested, asked, image.size);
      const picture level =
          tested.kind == family::pyramid_up ? pyramid_up(image, size) : pyramid_down(image, size, {given.mode});
      return tested.input.is_integer() ? each_value(level, [](double x) { return std::floor(x + 0.5); }) : level;
    }
    case family::sobel_x: return sobel(image, tested.size, 1, 0, edge);
    case family::sobel_y: return sobel(image, tested.size, 0, 1, edge);
    case family::sobel_l1: return sobel_magnitude(image, tested.size, false, edge);
    case family::sobel_l2: return sobel_magnitude(image, tested.size, true, edge);
    case family::laplacian: return laplacian(image, tested.size, edge);
    case family::gray: return gray(image, type, asked.blue_first);
    case family::convert: return scaled(image);
    case family::negative: return negated(image);
    case family::difference: return each_value(image, std::negate{});
    case family::skew: return skewed(image, edge);
    case family::edges: return edges(image, type, 3, false, edge);
    case family::long_chain: break;
  }
  const reference::border real = given.of(storage::f32);
  const picture middle = negated(scaled(correlate(image, asked.taps, real, asked.anchor_x, asked.anchor_y)));
  return skewed(gaussian(middle, 3, 0, storage::f64, real), real);
}

bool is_exact(const filter& tested) {
  const family kind = tested.kind;
  const bool has_real_taps = kind == family::dense || kind == family::separable || kind == family::box ||
                             kind == family::convert || kind == family::long_chain || kind == family::byte_chain;
  if (tested.is_morphology() || kind == family::median) return true;
  const bool is_gaussian = kind == family::gaussian || kind == family::sized_gaussian;
  return tested.input.is_integer() && !has_real_taps && (!is_gaussian || tested.input == tested.output);
}

}  // namespace

picture random_picture(random_source& random, ap::extent size, format type) {
  picture image{size, type.channels};
  const double low = type.is_integer() ? stored_as(-1e9, type.type) : -100;
  const double high = type.is_integer() ? stored_as(1e9, type.type) : 300;
  // Some pictures are faint, so that a gradient does not always saturate.
  const double contrast = between(random, 0, 1) == 0 ? 1.4 : 0.15;
  std::uniform_real_distribution spread(-contrast / 2, contrast / 2);
  for (double& value : image.values) value = low + (high - low) * (0.5 + spread(random));
  return stored_as(image, type.type);
}

request random_request(random_source& random, const filter& tested) {
  request asked;
  asked.options.border = static_cast<ap::border_mode>(between(random, 0, 4));
  if (between(random, 0, 2) > 0) asked.options.border_value = {7.4, 300, -20, 99};
  asked.blue_first = tested.kind == family::gray && between(random, 0, 1) == 1;
  asked.size = tested.size != 0 ? tested.size : 2 * between(random, 0, between(random, 0, 2) == 0 ? 25 : 8) + 1;
  if (tested.kind == family::gaussian) asked.sigma = std::uniform_real_distribution(0.3, 3.)(random);
  if (tested.kind == family::gaussian && tested.size == 0 && between(random, 0, 3) == 0) asked.size = 0;
  asked.one_less = between(random, 0, 1) == 1;
  const bool is_box = tested.kind == family::box || tested.kind == family::byte_chain;
  if (tested.kind != family::dense && tested.kind != family::separable && !is_box && !tested.is_morphology() &&
      tested.kind != family::convert && tested.kind != family::long_chain) {
    return asked;
  }

  const bool square = tested.size != 0 || between(random, 0, 2) == 0;
  const bool has_two_passes =
      is_box || tested.kind == family::separable || tested.kind == family::extreme || tested.kind == family::opening;
  const int width = tested.size != 0 ? tested.size
                    : square         ? between(random, 3, 7)
                                     : between(random, 1, has_two_passes ? 44 : 19);
  const int height = square ? width : between(random, 1, has_two_passes ? 44 : 6);
  asked.taps = {{width, height}, 1, random_taps(random, width * height)};
  asked.row = random_taps(random, width);
  asked.column = random_taps(random, height);
  asked.scale = 1.75;
  asked.offset = -3.25;
  if (tested.is_morphology()) {
    asked.erodes = between(random, 0, 1) == 1;
    asked.has_border_value = !tested.is_call || between(random, 0, 1) == 1;
    const int least = between(random, 0, 1);  // Half the masks are rectangles.
    for (double& weight : asked.taps.values) weight = between(random, least, 2);
    asked.taps(between(random, 0, width - 1), between(random, 0, height - 1)) = -0.5;
  }
  if (!square && !is_box) {
    asked.anchor_x = between(random, 0, width - 1);
    asked.anchor_y = between(random, 0, height - 1);
  }
  return asked;
}

bool is_stencil(const filter& tested) {
  return tested.kind != family::gray && tested.kind != family::convert && tested.kind != family::negative &&
         tested.kind != family::difference && !tested.is_pyramid();
}

ap::extent output_size(const filter& tested, const request& asked, ap::extent input) {
  if (const auto& region = asked.options.region) return {region->width, region->height};
  const auto side = [&](ap::index_t length) {
    const int less = asked.one_less && length > 0 ? 1 : 0;
    return tested.kind == family::pyramid_up ? 2 * length - less : (length + 1 - less) / 2;
  };
  return tested.is_pyramid() ? ap::extent{side(input.width), side(input.height)} : input;
}

std::string describe(const filter& tested, const request& asked, ap::extent size) {
  return ap::detail::message("family ", static_cast<int>(tested.kind), " of size ", tested.size, " ", tested.tuning,
                             ", from ", tested.input.channels, " x storage ", static_cast<int>(tested.input.type),
                             " to storage ", static_cast<int>(tested.output.type), "; image ", size, ", border ",
                             static_cast<int>(asked.options.border), ", size ", asked.size, ", taps ", asked.taps.size,
                             asked.options.region ? ", a region" : "");
}

void check_result(const filter& tested, const request& asked, const picture& input, const picture& output) {
  picture want = expected(tested, asked, input);
  if (asked.options.region) want = want.crop(*asked.options.region);
  const storage type = tested.output.type;
  if (is_exact(tested)) {
    CHECK_MESSAGE(largest_difference(output, stored_as(want, type)) == 0, describe(tested, asked, input.size));
    return;
  }

  // A sum of n terms errs by about sqrt(n) roundings of its largest part. The taps' magnitudes sum to about 2, and
  // Sobel's to 8.
  const double unit = tested.input.type == storage::f64 || type == storage::f64 ? 0x1p-53 : 0x1p-24;
  const auto terms =
      static_cast<double>(asked.taps.values.size() + asked.row.size() + asked.column.size()) + asked.size;
  double tolerance = unit * std::max(largest_of(input.values), 300.) * (8 + 4 * std::sqrt(terms));
  if (type == storage::f16) tolerance += 0x1p-11 * largest_of(want.values);
  if (tested.output.is_integer()) {
    tolerance += 0.5;
    want = each_value(want, [&](double x) { return std::clamp(x, stored_as(-1e9, type), stored_as(1e9, type)); });
  }
  CHECK_MESSAGE(largest_difference(output, want) <= tolerance, describe(tested, asked, input.size));
}

}  // namespace testing
