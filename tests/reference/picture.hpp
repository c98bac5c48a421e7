// Images of any pixel type as plain `double`, so that references and comparisons are compiled once.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "aperture/core/view.hpp"

namespace reference {

namespace ap = aperture;

enum class storage : unsigned char { u8, u16, i16, f16, f32, f64 };

struct format {
  storage type;
  int channels = 1;

  bool operator==(const format&) const = default;
  [[nodiscard]] bool is_integer() const { return type < storage::f16; }
  [[nodiscard]] int channel_bytes() const;
  [[nodiscard]] int bytes() const { return channels * channel_bytes(); }
};

template <class Pixel>
constexpr format format_of() {
  using channel = ap::channel_of<Pixel>;
  const storage whole = sizeof(channel) == 1 ? storage::u8 : std::is_signed_v<channel> ? storage::i16 : storage::u16;
  const storage fractional = sizeof(channel) == 2 ? storage::f16 : sizeof(channel) == 4 ? storage::f32 : storage::f64;
  return {std::integral<channel> ? whole : fractional, ap::channel_count<Pixel>};
}

struct picture {
  ap::extent size;
  int channels = 1;
  std::vector<double> values = std::vector<double>(static_cast<std::size_t>(size.area() * channels));

  double& operator()(ap::index_t x, ap::index_t y, int channel = 0) { return values[place(x, y, channel)]; }
  double operator()(ap::index_t x, ap::index_t y, int channel = 0) const { return values[place(x, y, channel)]; }
  [[nodiscard]] picture crop(ap::rectangle part) const;
  [[nodiscard]] picture channel(int which) const;

 private:
  [[nodiscard]] std::size_t place(ap::index_t x, ap::index_t y, int channel) const {
    return static_cast<std::size_t>((y * size.width + x) * channels + channel);
  }
};

/// The nearest value of that type, with ties to even. Integers saturate, and take NaN as 0.
double stored_as(double value, storage type);
picture stored_as(picture image, storage type);

picture decode(const void* pixels, ap::index_t pitch, ap::extent size, format type);
void encode(const picture& image, void* pixels, ap::index_t pitch, storage type);

template <class Pixel>
picture decode(ap::host_view<Pixel> image) {
  return decode(image.data(), image.pitch(), image.size(), format_of<std::remove_const_t<Pixel>>());
}

picture each_value(picture image, const std::function<double(double)>& function);
picture each_value(picture first, const picture& second, const std::function<double(double, double)>& function);

/// The largest difference between two pictures. It is infinite if their shapes differ, or where only one has a NaN.
double largest_difference(const picture& got, const picture& want);

/// Throws `ap::argument_error` with the first place where two pictures of one shape are further apart than `tolerance`,
/// and both values. They may be part of an image, from its row `top`.
void require_alike(const picture& got, const picture& want, double tolerance, ap::index_t top = 0);

}  // namespace reference
