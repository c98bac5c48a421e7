#include "tests/reference/picture.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace reference {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double from_half(int bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? infinity : std::nan("");
  return bits >= 0x8000 ? -size : size;
}

/// The place value of the last bit of a half of this size.
int half_step(double value) { return std::ilogb(std::clamp(std::abs(value), 0x1p-14, 0x1p15)) - 10; }

std::uint16_t to_half(double exact) {
  if (std::isnan(exact)) return 0x7e00;
  const int step = half_step(exact);
  const int size =
      std::isinf(exact) ? 0x7c00 : (step + 24) * 1024 + static_cast<int>(std::ldexp(std::abs(exact), -step));
  return static_cast<std::uint16_t>(size + (std::signbit(exact) ? 0x8000 : 0));
}

template <class Use>
void with_stored_type(storage type, const Use& use) {
  switch (type) {
    case storage::u8: return use(std::uint8_t{});
    case storage::i16: return use(std::int16_t{});
    case storage::f32: return use(float{});
    case storage::f64: return use(double{});
    default: return use(std::uint16_t{});
  }
}

}  // namespace

int format::channel_bytes() const {
  int bytes = 0;
  with_stored_type(type, [&](auto one) { bytes = sizeof one; });
  return bytes;
}

picture picture::crop(ap::rectangle part) const {
  picture result{{part.width, part.height}, channels};
  for (ap::index_t y = 0; y < part.height && part.width > 0; ++y) {
    std::copy_n(&values[place(part.x, part.y + y, 0)], part.width * channels, &result(0, y));
  }
  return result;
}

picture picture::channel(int which) const {
  picture plane{size};
  for (ap::index_t i = 0; i < size.area(); ++i) plane(i, 0) = (*this)(i, 0, which);
  return plane;
}

double stored_as(double value, storage type) {
  const auto whole = [&](double low, double high) {
    return std::isnan(value) ? 0 : std::clamp(std::rint(value), low, high);
  };
  switch (type) {
    case storage::u8: return whole(0, 255);
    case storage::u16: return whole(0, 65535);
    case storage::i16: return whole(-32768, 32767);
    case storage::f32: return static_cast<float>(value);
    case storage::f64: return value;
    case storage::f16: break;
  }
  if (std::isnan(value)) return value;
  if (std::abs(value) >= 65520) return std::copysign(infinity, value);
  return std::ldexp(std::rint(std::ldexp(value, -half_step(value))), half_step(value));
}

picture stored_as(picture image, storage type) {
  for (double& value : image.values) value = stored_as(value, type);
  return image;
}

picture decode(const void* pixels, ap::index_t pitch, ap::extent size, format type) {
  picture image{size, type.channels};
  with_stored_type(type.type, [&](auto stored) {
    auto value = image.values.begin();
    for (ap::index_t y = 0; y < size.height; ++y) {
      for (ap::index_t i = 0; i < size.width * type.channels; ++i, ++value) {
        std::memcpy(&stored, static_cast<const std::byte*>(pixels) + y * pitch + i * type.channel_bytes(),
                    sizeof stored);
        *value = type.type == storage::f16 ? from_half(static_cast<int>(stored)) : static_cast<double>(stored);
      }
    }
  });
  return image;
}

void encode(const picture& image, void* pixels, ap::index_t pitch, storage type) {
  with_stored_type(type, [&]<class Stored>(Stored) {
    auto value = image.values.begin();
    for (ap::index_t y = 0; y < image.size.height; ++y) {
      for (ap::index_t i = 0; i < image.size.width * image.channels; ++i, ++value) {
        const double exact = stored_as(*value, type);
        const auto stored = static_cast<Stored>(type == storage::f16 ? to_half(exact) : exact);
        std::memcpy(static_cast<std::byte*>(pixels) + y * pitch + i * ap::index_t{sizeof stored}, &stored,
                    sizeof stored);
      }
    }
  });
}

picture each_value(picture image, const std::function<double(double)>& function) {
  std::ranges::transform(image.values, image.values.begin(), function);
  return image;
}

picture each_value(picture first, const picture& second, const std::function<double(double, double)>& function) {
  std::ranges::transform(first.values, second.values, first.values.begin(), function);
  return first;
}

double largest_difference(const picture& got, const picture& want) {
  if (got.size != want.size || got.channels != want.channels) return infinity;
  double largest = 0;
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    if (std::isnan(got.values[i]) != std::isnan(want.values[i])) return infinity;
    if (got.values[i] != want.values[i] && !std::isnan(got.values[i])) {
      largest = std::max(largest, std::abs(got.values[i] - want.values[i]));
    }
  }
  return largest;
}

void require_alike(const picture& got, const picture& want, double tolerance, ap::index_t top) {
  const auto [is, should] = std::ranges::mismatch(
      got.values, want.values, [&](double a, double b) { return a == b || std::abs(a - b) <= tolerance; });
  if (is == got.values.end()) return;
  const ap::index_t place = is - got.values.begin();
  const ap::index_t pixel = place / got.channels;
  ap::detail::require(false, "the result first differs at x = ", pixel % got.size.width,
                      ", y = ", top + pixel / got.size.width,
                      got.channels > 1 ? ap::detail::message(", channel ", place % got.channels) : "", ": it is ", *is,
                      ", but should be ", *should);
}

}  // namespace reference
