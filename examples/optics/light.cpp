#include "examples/optics/light.hpp"

#include <algorithm>
#include <span>

#include "examples/support/image_files.hpp"
#include "examples/support/program.hpp"

namespace instruments {
namespace {

using support::message;
using support::raster;
using support::sample_type;

template <class Use>
void with_values(const raster& image, const Use& use) {
  const support::raster_shape& shape = image.shape();
  const auto count = static_cast<std::size_t>(shape.size.area() * shape.frames * shape.channels);
  if (shape.type == sample_type::float64) return use(std::span(image.as<double>().data(), count));
  use(std::span(image.as<float>().data(), count));
}

bool is_for_display(const std::string& path) {
  const std::string extension = support::extension_of(path);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

}  // namespace

void require_bounded(const raster& image, const std::string& what, double limit) {
  with_values(image, [&](auto values) {
    const auto is_bad = [&](double value) { return !(std::abs(value) <= limit); };
    const auto first = std::ranges::find_if(values, is_bad);
    if (first == values.end()) return;
    const support::raster_shape& shape = image.shape();
    const ap::index_t pixel = (first - values.begin()) / shape.channels;
    const auto others = std::ranges::count_if(values, is_bad) - 1;
    throw ap::argument_error(message(what,
                                     std::isnan(*first)   ? " is NaN"
                                     : std::isinf(*first) ? " is infinite"
                                                          : message(" is beyond ", limit),
                                     " at column ", pixel % shape.size.width, ", row ",
                                     pixel / shape.size.width % shape.size.height,
                                     shape.frames > 1 ? message(" of frame ", pixel / shape.size.area()) : "",
                                     others > 0 ? message(", and ", others, " more values are bad") : "",
                                     ". A Fourier transform would spread that over the whole frame"));
  });
}

void require_detail(double finest, ap::extent size) {
  support::require(finest <= static_cast<double>(std::max({size.width, size.height, ap::index_t{64}})),
                   "these optics pass no detail under ", std::round(finest), " pixels, and the image has only ", size,
                   ". --pixel-size and --wavelength are both in micrometres");
  if (finest > 40) {
    support::warn(message("these optics pass no detail under ", std::round(finest),
                          " pixels; are --pixel-size and --wavelength both in micrometres?"));
  }
}

void require_intensity_file(const std::string& path, support::raster_shape shape) {
  shape.channels = 1;
  if (is_for_display(path)) shape.type = sample_type::uint8;
  support::require_writable_as(path, shape);
}

std::string write_intensity(const std::string& path, const raster& intensity) {
  std::string description = "intensities, " + support::describe(intensity.shape());
  ap::io::output_file file(path);
  if (is_for_display(path)) {
    raster picture({intensity.shape().size});
    with_values(intensity, [&](auto values) {
      // A flat picture is grey. Its rounding errors are not stretched into a pattern.
      const auto [darkest, brightest] = std::ranges::minmax(values);
      const double range = std::max({double{brightest - darkest}, 1e-3 * brightest, 1e-9});
      const double black = std::max((double{darkest} + brightest - range) / 2, 0.);
      std::ranges::transform(values, picture.as<std::uint8_t>().data(), [&](double value) {
        return ap::saturate_cast<std::uint8_t>(255 * (value - black) / range);
      });
      const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4; };
      description = message(picture.shape().size, " pixels, from black at an intensity of ", rounded(black),
                            " to white at ", rounded(black + range));
    });
    support::write_image(file, picture);
  } else {
    support::write_image(file, intensity);
  }
  file.commit();
  return description;
}

}  // namespace instruments
