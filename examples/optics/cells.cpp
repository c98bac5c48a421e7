#include "examples/optics/cells.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace instruments {
namespace {

namespace ap = aperture;

/// A dome with a wavy outline. Lengths are in pixels.
struct blob {
  double x;
  double y;
  double radius;
  double radians;  // at its centre
  double waviness = 0;
  double turn = 0;

  void add_to(ap::host_view<float> phase) const {
    const double reach = radius * (1 + 2 * waviness);
    const auto within = [](double place, ap::index_t count) {
      return std::clamp<ap::index_t>(std::lround(place), 0, count);
    };
    for (ap::index_t row = within(y - reach, phase.height()); row < within(y + reach + 1, phase.height()); ++row) {
      for (ap::index_t column = within(x - reach, phase.width()); column < within(x + reach + 1, phase.width());
           ++column) {
        const double right = static_cast<double>(column) - x;
        const double down = static_cast<double>(row) - y;
        const double angle = std::atan2(down, right) + turn;
        const double lobes =
            std::cos(2 * angle) + 0.6 * std::cos(3 * angle + 5 * turn) + 0.3 * std::cos(5 * angle + 2 * turn);
        const double out = std::hypot(right, down) / (radius * (1 + waviness * lobes));
        if (out < 1) phase(column, row) += static_cast<float>(radians * std::pow(1 - out * out, 0.7));
      }
    }
  }
};

}  // namespace

support::raster simulated_cells() {
  support::raster image({{800, 600}, 1, support::sample_type::float32});
  const auto phase = image.as<float>();
  ap::fill(ap::cpu{}, phase, 0);

  // The standard fixes the engine's numbers, but not a distribution's.
  std::mt19937 engine(7);
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, static_cast<double>(engine()) / 0x1p32);
  };
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      const blob body{110 + 195 * column + between(-25, 25),
                      105 + 195 * row + between(-25, 25),
                      between(42, 66),
                      between(0.8, 1.2),
                      between(0.05, 0.22),
                      between(0, 6.3)};
      const auto inside = [&](double from, double to, double radius, double radians) {
        const double distance = body.radius * between(from, to);
        const double angle = between(0, 6.3);
        return blob{
            body.x + distance * std::cos(angle), body.y + distance * std::sin(angle), radius, radians, 0.06, angle};
      };
      body.add_to(phase);
      inside(0, 0.08, 0.36 * body.radius, 0.35).add_to(phase);  // the nucleus
      for (int nucleolus = 0; nucleolus < 2; ++nucleolus) inside(0.08, 0.2, 4.5, 0.4).add_to(phase);
      for (int granule = 0; granule < 26; ++granule) inside(0.42, 0.72, between(1.8, 3.2), 0.3).add_to(phase);
    }
  }
  return image;
}

}  // namespace instruments
