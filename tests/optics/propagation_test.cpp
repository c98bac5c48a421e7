#include "tests/fourier/rig.hpp"

namespace testing {
namespace {

using ap::optics::propagation_options;
using number = field::number;
using std::numbers::pi;

/// The sum of the intensity times `weight(x, y)`.
double moment(
    const field& values, const std::function<double(double, double)>& weight = [](double, double) { return 1; }) {
  double sum = 0;
  for (int y = 0; y < values.size.height; ++y) {
    for (int x = 0; x < values.size.width; ++x) sum += std::norm(values(x, y)) * weight(x, y);
  }
  return sum;
}

/// The waist is in pixels, and the tilt in cycles per pixel.
field beam(ap::extent size, number center, double waist, number tilt = 0) {
  return field_of(size, [&](double x, double y) {
    return std::polar(std::exp(-std::norm(number{x, y} - center) / (waist * waist)),
                      2 * pi * (tilt.real() * x + tilt.imag() * y));
  });
}

void check_gaussian(const fourier_rig& rig) {
  const double rayleigh = pi * 40 * 40;
  const field far = rig.propagate(beam({200, 200}, {100, 100}, 10), {.pixel_size = 4, .wavelength = 1}, {2 * rayleigh});
  const double waist = 2 * std::sqrt(moment(far, [](double x, double) { return (x - 100) * (x - 100); }) / moment(far));
  CHECK(std::abs(waist / (10 * std::sqrt(5)) - 1) < 2.5e-4);
  CHECK(std::abs(std::arg(far(100, 100)) + std::atan(2)) < 1e-3);  // Gouy's phase, whose sign shows the direction
}
FOURIER_ON_EACH_EXECUTOR("a Gaussian beam spreads as it should", check_gaussian)

void check_return(const fourier_rig& rig) {
  const propagation_options periodic{.pixel_size = 1, .wavelength = 0.5, .padding = 1, .band_limit = false};
  for (const ap::extent size : {ap::extent{64, 48}, {61, 50}}) {
    const field input = random_field(size);
    const field away = rig.propagate(input, periodic, {1e5});
    CHECK(relative_error(away, input) > 1);
    CHECK(std::abs(moment(away) / moment(input) - 1) < rig.limit(1e-6, 5e-15));
    CHECK(relative_error(rig.propagate(away, periodic, {-1e5}), input) < rig.limit(2e-6, 5e-15));

    // At 100 mm a phase that was worked out in `float` would be a tenth of a radian off.
    const field exact = field_of(size, [&](double x, double y) {
      const long double rho = std::hypot(reference::fftfreq(x, size.width), reference::fftfreq(y, size.height));
      return number(std::polar(1.L, 2 * std::numbers::pi_v<long double> * 1e5 * (std::sqrt(4 - rho * rho) - 2)));
    });
    CHECK(relative_error(away, reference::filter(input, exact)) < rig.limit(2e-6, 1e-10));
  }
}
FOURIER_ON_EACH_EXECUTOR("going there and back gives the input, and keeps its energy", check_return)

void check_evanescent(const fourier_rig& rig) {
  const field input = random_field({40, 32});
  const field stack =
      rig.propagate(input, {.pixel_size = 0.25, .wavelength = 1, .padding = 1}, {0, 0.2, -0.2, 1e6, -1e6});
  CHECK(relative_error(stack.frame(0), input) < rig.limit(1e-6, 5e-15));
  for (int plane = 1; plane < 5; ++plane) CHECK(moment(stack.frame(plane)) < 0.5 * moment(input));

  // 1.5 cycles for each wavelength.
  const field ripple = beam({40, 32}, 0, INFINITY, 0.375);
  const field faded = rig.propagate(ripple, {.pixel_size = 0.25, .wavelength = 1, .padding = 1}, {-0.2});
  CHECK(std::abs(std::abs(faded(3, 3)) - std::exp(-2 * pi * 0.2 * std::sqrt(1.25))) < rig.limit(1e-6, 1e-14));
}
FOURIER_ON_EACH_EXECUTOR("evanescent waves decay in both directions", check_evanescent)

void check_tilt(const fourier_rig& rig) {
  const propagation_options options{.pixel_size = 1, .wavelength = 0.5};
  const field input = beam({200, 120}, {60, 75}, 12, {0.2, -0.1});
  const field moved = rig.propagate(input, options, {500});
  const double per_cycle = 500 / std::sqrt(4 - 0.05);
  CHECK(std::abs(moment(moved, [](double x, double) { return x; }) / moment(moved) - (60 + 0.2 * per_cycle)) < 0.02);
  CHECK(std::abs(moment(moved, [](double, double y) { return y; }) / moment(moved) - (75 - 0.1 * per_cycle)) < 0.02);

  // It has left by the right edge. It would be back at the first distance with no padding, and at the second with no
  // band limit.
  const field gone = rig.propagate(beam({200, 120}, {100, 60}, 12, 0.2), options, {1500, 4000});
  CHECK(moment(gone.frame(0)) < 1e-4 * moment(input));
  CHECK(moment(gone.frame(1)) < 1e-4 * moment(input));
}
FOURIER_ON_EACH_EXECUTOR("a tilted beam goes its way, and does not come back at the other edge", check_tilt)

void check_any_distance(const fourier_rig& rig) {
  // Wide enough for the paraxial formula. The frame is oblong, so that the light overruns one axis before the other.
  const auto exact = [](double z) {
    const number q{1, 0.5 * z / (pi * 100)};
    return field_of({250, 90},
                    [&](double x, double y) { return std::exp(-std::norm(number{x - 110, y - 45}) / 100 / q) / q; });
  };
  const std::vector distances{300., 400., 900., 2e3, -2e4, 1e5, 1e7};
  for (const ap::border_mode border : {ap::border_mode::replicate, ap::border_mode::constant}) {
    const field stack = rig.propagate(exact(0), {.pixel_size = 1, .wavelength = 0.5, .border = border}, distances);
    for (int plane = 0; const double z : distances) {
      CAPTURE(z);
      CHECK(relative_error(stack.frame(plane++), exact(z)) < 2e-3);
    }
  }
}
FOURIER_ON_EACH_EXECUTOR("a Gaussian beam is right at any distance", check_any_distance)

void check_gone(const fourier_rig& rig) {
  // These tilts are where a band limit would cut the beam's spectrum.
  for (const auto& [tilt, z] : {std::pair{0.2, 2000.}, {0.3, 1300.}, {0.1, 4000.}}) {
    const field input = beam({200, 120}, {160, 60}, 10, tilt);
    const field gone = rig.propagate(input, {.pixel_size = 1, .wavelength = 0.5}, {z});
    CHECK(moment(gone.crop({0, 0, 150, 120})) < 1e-8 * moment(input));
  }
}
FOURIER_ON_EACH_EXECUTOR("no part of a beam that has left comes back", check_gone)

void check_surround(const fourier_rig& rig) {
  // A soft edge of an endless screen is the integral of a Gaussian beam, and so an error function of a complex number.
  const auto edge = [](double x, double z) {
    const number width = 4. * std::sqrt(number{1, 0.1 * z / (pi * 16)});
    number sum;
    for (int step = 0; step < 2000; ++step) sum += std::exp(-std::pow((step + 0.5) / 2000 * x / width, 2));
    return 0.5 + sum / 2000. * x / width / std::sqrt(pi);
  };
  for (const double z : {2500., -2e4, 1e7}) {
    CAPTURE(z);
    const auto corner = [&](double at) {
      const field across = field_of({200, 1}, [&](double x, double) { return edge(x - 80, at); });
      const field down = field_of({110, 1}, [&](double y, double) { return edge(50 - y, at); });
      return field_of({200, 110},
                      [&](double x, double y) { return across(std::lround(x), 0) * down(std::lround(y), 0); });
    };
    const propagation_options options{.pixel_size = 1, .wavelength = 0.1, .farthest = std::abs(z)};
    CHECK(relative_error(rig.propagate(corner(0), options, {z}), corner(z)) < 1e-3);

    const field even = field_of({208, 50}, [](double, double) { return 1; });
    CHECK(relative_error(rig.propagate(even, {.pixel_size = 1, .wavelength = 0.1}, {z}), even) < 1e-5);
  }
}
FOURIER_ON_EACH_EXECUTOR("a replicated border goes on for ever", check_surround)

void check_fine_pixels(const fourier_rig& rig) {
  // A point source at a complex depth is an exact solution: here a beam whose waist is about two wavelengths wide.
  const auto point = [](double z) {
    return field_of({160, 160}, [&](double x, double y) {
      constexpr double k = 2 * pi / 6;
      const number depth{z + 15, -20};
      const number range = std::sqrt(std::norm(number{x - 80, y - 80}) + depth * depth);
      return depth / (range * range) * (1. / range - number{0, k}) * std::exp(number{0, k} * (range - z) - 20 * k);
    });
  };
  for (const double z : {2., 30., 300., 3e4}) {
    CAPTURE(z);
    CHECK(relative_error(rig.propagate(point(0), {.pixel_size = 1, .wavelength = 6}, {z}), point(z)) < 1e-3);
  }
}
FOURIER_ON_EACH_EXECUTOR("a beam at wide angles is right with pixels finer than half a wavelength", check_fine_pixels)

void check_aperture(const fourier_rig& rig) {
  const field square = field_of(
      {256, 256}, [](double x, double y) { return std::abs(x - 128) <= 15 && std::abs(y - 128) <= 15 ? 1 : 0; });
  // Rayleigh and Sommerfeld's first integral, at every eighth pixel.
  const auto integral = [](double x, double y) {
    constexpr double k = 2 * pi / 0.5;
    number sum;
    for (int source = 0; source < 31 * 31; ++source) {
      const int column = 113 + source % 31;
      const int row = 113 + source / 31;
      const double r = std::hypot(8 * x - column, 8 * y - row, 2000);
      sum += 2000 / (2 * pi * r * r) * number{1 / r, -k} * std::polar(1., k * (r - 2000));
    }
    return sum;
  };
  const field want = field_of({32, 32}, integral);
  const auto error = [&](double padding, bool band_limit) {
    const field got = rig.propagate(
        square, {.pixel_size = 1, .wavelength = 0.5, .padding = padding, .band_limit = band_limit}, {2000});
    return relative_error(
        field_of(want.size, [&](double x, double y) { return got(8 * std::lround(x), 8 * std::lround(y)); }), want);
  };
  CHECK(error(2, true) < 0.004);
  CHECK(error(2, false) > 0.05);
  CHECK(error(1, false) > 0.15);
}
FOURIER_ON_EACH_EXECUTOR("a square aperture diffracts as Rayleigh and Sommerfeld say", check_aperture)

void check_stack(const fourier_rig& rig) {
  const propagation_options options{.pixel_size = 0.2, .wavelength = 0.5, .frames = 2};
  const field input = random_field({23, 18}, 3);
  const field stack = rig.propagate(input, options, {-2, 3});
  for (int plane = 0; plane < 6; ++plane) {
    const field single = rig.propagate(input.frame(plane / 2), options, {plane % 2 == 0 ? -2. : 3.});
    CHECK(relative_error(stack.frame(plane), single) < rig.limit(1e-6, 2e-15));
  }
  check_throws("a distance is inf", [&] { static_cast<void>(rig.propagate(input, options, {1, INFINITY})); });
  check_throws("the wavelength is 0", [&] { static_cast<void>(rig.propagate(input, {.pixel_size = 1}, {1})); });
  check_throws("farthest is -1",
               [] { ap::optics::canvas_for({8, 8}, {.pixel_size = 1, .wavelength = 1, .farthest = -1}); });
  check_throws("the padding is 0.5", [&] { static_cast<void>(rig.propagate(input, {1, 1, 0.5}, {1})); });
}
FOURIER_ON_EACH_EXECUTOR("a focal stack holds each frame at each distance", check_stack)

}  // namespace
}  // namespace testing
