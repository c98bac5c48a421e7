// A processor for any executor.
//
// The library filters interleaved pixels, and a program that knows its pixel type passes them as they are. These
// programs take 24 types, so they filter each channel as a frame of its own, and compile a quarter as many kernels.
#pragma once

#include "aperture/image/median.hpp"
#include "aperture/image/morphology.hpp"
#include "aperture/image/pointwise.hpp"
#include "aperture/image/pyramid.hpp"
#include "examples/filters/processor.hpp"
#include "examples/support/on_executor.hpp"

namespace filters {

template <class Executor>
class processor_on : public processor {
 public:
  [[nodiscard]] raster gray(const raster& image) const override {
    if (image.shape().channels < 3) return first_channels(image, 1);
    if (image.shape().channels > 3) return gray(first_channels(image, 3));
    return with_type(image.shape().type,
                     [&]<class T>(T) { return run<ap::pixel<T, 3>, T>(image, ap::stage::gray{}, {}); });
  }

  [[nodiscard]] raster gaussian(const raster& image, const ap::stage::gaussian_blur& bell,
                                const ap::stencil_options& options) const override {
    return each_channel(image, bell, options);
  }

  [[nodiscard]] raster convolve(const raster& image, ap::host_view<const double> taps,
                                const ap::stencil_options& options) const override {
    return each_channel(image, ap::stage::convolve(taps), options);
  }

  [[nodiscard]] raster box(const raster& image, ap::extent size, const ap::stencil_options& options) const override {
    return in_few_types(image, ap::stage::box(size), options);
  }

  [[nodiscard]] raster extreme(const raster& image, const element& shape, bool erodes,
                               const ap::stencil_options& options) const override {
    const auto by = [&](const auto& given) {
      return in_few_types(image, erodes ? ap::stage::erode(given) : ap::stage::dilate(given), options);
    };
    return shape.mask.empty() ? by(shape.size) : by(shape.mask);
  }

  [[nodiscard]] raster median(const raster& image, int size, const ap::stencil_options& options) const override {
    if (size == 3) return in_few_types(image, ap::stage::median<3>{}, options);
    return in_few_types(image, ap::stage::median<5>{}, options);
  }

  [[nodiscard]] raster pyramid(const raster& image, ap::extent size, ap::border_mode border) const override {
    const support::raster_shape& shape = image.shape();
    if (shape.channels > 1) return join_channels(pyramid(split_channels(image), size, border), shape.channels);
    raster result({size, 1, shape.type, shape.frames});
    with_type(shape.type, [&]<class T>(T) {
      support::run_on(where_, image.as<T>(), result.as<T>(), [&](auto in, auto out) {
        size.width > shape.size.width ? ap::pyramid_up(where_, in, out) : ap::pyramid_down(where_, in, out, border);
      });
    });
    return result;
  }

  [[nodiscard]] raster edges(const raster& image, int blur, ap::gradient_norm norm,
                             const ap::stencil_options& options) const override {
    const auto with = [&](const auto& magnitude) {
      // A photograph takes one launch. Anything else takes separate ones, which give the same pixels.
      if (blur == 3 && image.shape().channels == 3 && image.shape().type == support::sample_type::uint8) {
        return run<ap::rgb8, std::uint8_t>(image, ap::stage::gray{} | ap::stage::gaussian<3>{} | magnitude, options);
      }
      return each_channel(blur == 0 ? gray(image) : gaussian(gray(image), {.size = blur}, options), magnitude, options);
    };
    if (norm == ap::gradient_norm::l1) return with(ap::stage::sobel_magnitude{});
    return with(ap::stage::sobel_magnitude<3, ap::gradient_norm::l2>{});
  }

 private:
  template <class Stages>
  [[nodiscard]] raster each_channel(const raster& image, const Stages& stages,
                                    const ap::stencil_options& options) const {
    const int channels = image.shape().channels;
    if (channels > 1) return join_channels(each_channel(split_channels(image), stages, options), channels);
    return with_type(image.shape().type, [&]<class T>(T) { return run<T, T>(image, stages, options); });
  }

  /// For the filters that give 16-bit samples the same result in `float`.
  template <class Stages>
  [[nodiscard]] raster in_few_types(const raster& image, const Stages& stages, ap::stencil_options options) const {
    using enum support::sample_type;
    const support::raster_shape& shape = image.shape();
    if (shape.channels > 1) return join_channels(in_few_types(split_channels(image), stages, options), shape.channels);
    if (shape.type == uint8) return run<std::uint8_t, std::uint8_t>(image, stages, options);
    if (shape.type == float32) return run<float, float>(image, stages, options);
    if (shape.type == float64) return run<double, double>(image, stages, options);
    with_type(shape.type, [&]<class T>(T) {
      options.border_value = ap::saturate_cast<double>(ap::saturate_cast<T>(options.border_value.channel[0]));
    });
    return converted(in_few_types(converted(image, float32), stages, options), shape.type);
  }

  template <class In, class Out, class Stages>
  [[nodiscard]] raster run(const raster& image, const Stages& stages, const ap::stencil_options& options) const {
    const support::raster_shape& shape = image.shape();
    raster result({shape.size, 1, shape.type, shape.frames});
    support::run_on(where_, image.as<In>(), result.as<Out>(),
                    [&](auto in, auto out) { ap::apply(where_, in, out, stages, options); });
    return result;
  }

  Executor where_{};
};

}  // namespace filters
