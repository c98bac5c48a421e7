#include "examples/support/coverage.hpp"

#include <algorithm>
#include <cmath>

namespace support {
namespace {

/// Calls `use` with the samples of images that are all `float32`, or all `float64`.
template <class Use, class... Rasters>
void with_wide_samples(const Use& use, Rasters&... images) {
  if (((images.shape().type == sample_type::float32) && ...)) return use(images.template samples<float>()...);
  use(images.template samples<double>()...);
}

/// Calls `visit(first, count)` for each gap, with the number of its first sample.
void each_gap(const raster& image, const std::function<void(std::size_t, std::size_t)>& visit) {
  if (!image.stored().no_data) return;
  const double declared = *image.stored().no_data;
  const auto count = static_cast<std::size_t>(image.bands().colours == 3 ? image.shape().channels : 1);
  with_type(image.shape().type, [&]<class T>(T) {
    // A `float` image's value is often written with more digits than it has, or fewer.
    const double mark = std::integral<T> ? declared : ap::saturate_cast<double>(ap::saturate_cast<T>(declared));
    const auto is_mark = [&](T sample) {
      const auto value = ap::saturate_cast<double>(sample);
      return value == mark || std::isnan(value);
    };
    const auto samples = image.samples<T>();
    for (std::size_t first = 0; first < samples.size(); first += count) {
      if (std::ranges::all_of(samples.subspan(first, count), is_mark)) visit(first, count);
    }
  });
}

/// The nearest other value of its type, on the side of zero where there is one.
template <class T>
T beside(T mark) {
  const auto value = ap::saturate_cast<double>(mark);
  if constexpr (std::integral<T>) {
    return static_cast<T>(value > 0 ? mark - 1 : mark + 1);
  } else if constexpr (std::floating_point<T>) {
    return std::nextafter(mark, T{value == 0 ? 1.F : 0.F});
  } else {
    return ap::saturate_cast<T>(value == 0 ? 0x1p-24 : value * (1 - 0x1p-10));
  }
}

/// Replaces each colour of a wide image by `change(colour, alpha)`.
template <class Change>
void change_colours(raster& wide, int colours, int alpha, const Change& change) {
  const auto step = static_cast<std::size_t>(wide.shape().channels);
  const auto each_pixel = [&](auto samples) {
    for (std::size_t first = 0; first < samples.size(); first += step) {
      auto* pixel = &samples[first];
      for (int colour = 0; colour < colours; ++colour) pixel[colour] = change(pixel[colour], pixel[alpha]);
    }
  };
  with_wide_samples(each_pixel, wide);
}

}  // namespace

bool has_gaps(const raster& image) {
  bool found = false;
  each_gap(image, [&](std::size_t /*first*/, std::size_t /*count*/) { found = true; });
  return found;
}

raster widened(const raster& image, sample_type other) {
  raster wide = converted(image, std::max({image.shape().type, other, sample_type::float32}));
  wide.stored() = image.stored();
  if (image.stored().no_data) wide.stored().no_data = NAN;
  const auto mark_gaps = [&](auto samples) {
    each_gap(image, [&](std::size_t first, std::size_t count) { std::fill_n(&samples[first], count, NAN); });
  };
  with_wide_samples(mark_gaps, wide);
  return wide;
}

raster narrowed(const raster& wide, sample_type type, std::optional<double> no_data) {
  raster image = converted(wide, type);
  image.stored() = wide.stored();
  if (!no_data) return image;
  with_type(type, [&]<class T>(T) {
    const auto mark = ap::saturate_cast<T>(*no_data);
    const auto samples = image.samples<T>();
    image.stored().no_data = ap::saturate_cast<double>(mark);
    each_gap(image, [&](std::size_t first, std::size_t /*count*/) { samples[first] = beside(mark); });
    const auto mark_gaps = [&](auto values) {
      for (std::size_t i = 0; i < values.size(); ++i) samples[i] = std::isnan(values[i]) ? mark : samples[i];
    };
    with_wide_samples(mark_gaps, wide);
  });
  return image;
}

void copy_gaps(const raster& other, raster& wide) {
  const auto copy = [](auto to, auto from) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = std::isnan(from[i]) ? from[i] : to[i];
  };
  with_wide_samples(copy, wide, other);
}

raster resample_around_gaps(const raster& wide, const raster_function& resample) {
  raster part(wide.shape());
  const auto resample_each = [&](const auto& value_of) {
    with_wide_samples([&](auto to, auto from) { std::ranges::transform(from, to.begin(), value_of); }, part, wide);
    return resample(part);
  };
  raster sums = resample_each([]<class T>(T sample) { return std::isnan(sample) ? T{0} : sample; });
  const raster weights = resample_each([]<class T>(T sample) { return std::isnan(sample) ? T{0} : T{1}; });
  const auto divide = [](auto to, auto by) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = by[i] < 0.499F ? NAN : to[i] / by[i];
  };
  with_wide_samples(divide, sums, weights);
  return sums;
}

raster resample_by_alpha(const raster& image, const raster_function& resample) {
  const band_layout bands = image.bands();
  const std::optional<int> alpha = bands.channel_of(band_role::alpha);
  if (!alpha) return resample(image);
  raster wide = widened(image);
  change_colours(wide, bands.colours, *alpha, std::multiplies{});
  raster result = resample(wide);
  change_colours(result, bands.colours, *alpha,
                 []<class T>(T sum, T weight) { return weight <= 0 ? 0 : sum / weight; });
  return converted(result, image.shape().type);
}

raster with_straight_alpha(const raster& image) {
  band_layout bands = image.bands();
  const float opaque = image.shape().type == sample_type::uint8 ? UINT8_MAX : UINT16_MAX;
  raster wide = converted(image, sample_type::float32);
  change_colours(wide, bands.colours, bands.channel_of(band_role::premultiplied_alpha).value_or(0),
                 [&]<class T>(T colour, T alpha) { return alpha == 0 ? 0 : colour * opaque / alpha; });
  raster result = converted(wide, image.shape().type);
  std::ranges::replace(bands.extras, band_role::premultiplied_alpha, band_role::alpha);
  result.stored() = image.stored();
  result.stored().bands = bands;
  return result;
}

}  // namespace support
