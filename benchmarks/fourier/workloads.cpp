#include "benchmarks/fourier/workloads.hpp"

#include <random>

#include "aperture/fourier/fftw.hpp"

namespace benchmarks {
namespace {

using ap::index_t;

template <class Options>
double error_with(ap::host_view<const float> intensity, ap::host_view<const float> phase, Options options) {
  const index_t last = phase.frames() - 1;
  options.frames = 1;
  ap::host_image<double> want(phase.size());
  ap::optics::make_microscope<double>(ap::cpu{}, phase.size(), options).observe(phase.frame(last), want);
  double wrong = 0;
  double whole = 0;
  for (index_t i = 0; i < phase.size().area(); ++i) {
    wrong += std::pow(intensity.row(0, last)[i] - want.data()[i], 2);
    whole += std::pow(want.data()[i], 2);
  }
  return 10 * std::log10(wrong / whole);
}

}  // namespace

ap::host_image<ap::complex<float>> numbered_pixels(ap::extent size) {
  ap::host_image<ap::complex<float>> image(size);
  for (index_t y = 0; y < size.height; ++y) {
    for (index_t x = 0; x < size.width; ++x) image(x, y) = {static_cast<float>(x), static_cast<float>(y)};
  }
  return image;
}

void require_shifted(ap::host_view<const ap::complex<float>> image) {
  const auto moved = [](float index, index_t count) {
    return static_cast<index_t>(index) + count / 2 - (2 * index >= static_cast<float>(count) ? count : 0);
  };
  for (index_t y = 0; y < image.height(); ++y) {
    for (index_t x = 0; x < image.width(); ++x) {
      ap::detail::require(moved(image(x, y).re, image.width()) == x && moved(image(x, y).im, image.height()) == y,
                          "pixel (", x, ", ", y, ") is wrong");
    }
  }
}

ap::host_image<float> random_phases(ap::extent size, index_t frames) {
  ap::host_image<float> phases(size, frames);
  std::minstd_rand engine(1);
  std::generate_n(phases.data(), size.area() * frames, [&] { return static_cast<float>(engine()) / 0x1p29F - 2; });
  return phases;
}

double error_of(ap::host_view<const float> intensity, ap::host_view<const float> phase,
                const ap::optics::microscope_options& options) {
  return error_with(intensity, phase, options);
}

double error_of(ap::host_view<const float> intensity, ap::host_view<const float> phase,
                const ap::optics::classic_options& options) {
  return error_with(intensity, phase, options);
}

}  // namespace benchmarks
