// The physical microscope: its transfer function for each point of the source, and the canvas that it needs.
#pragma once

#include <vector>

#include "aperture/optics/detail/waves.hpp"
#include "aperture/optics/microscope_options.hpp"

namespace aperture::optics::detail {

/// A plane wave. Tilting it shifts the specimen's spectrum across the pupil. The pupil is shifted back instead, which
/// gives the same intensity and need not be by whole bins.
struct source_point {
  frequency tilt;
  double amplitude;
};

/// Frequencies are in cycles per pixel.
struct pupil_model {
  double cutoff;
  annulus plate;
  double edge;
  complex<double> plate_gain;
  free_space defocus;
  bool has_prism;
  frequency shear;  // in pixels
  double bias_turns;
};

template <real T>
struct pupil_gain {
  pupil_model model;
  source_point source;

  APERTURE_INLINE complex<T> operator()(const frequency& at) const {
    const frequency tilted{at.x + source.tilt.x, at.y + source.tilt.y};
    const double rho_squared = tilted.x * tilted.x + tilted.y * tilted.y;
    if (rho_squared > model.cutoff * model.cutoff * (1 + 1e-14)) return {};

    const T rho = square_root(static_cast<T>(rho_squared));
    const T cover = past_edge(static_cast<T>(model.plate.outer) - rho) *
                    (model.plate.inner > 0 ? past_edge(rho - static_cast<T>(model.plate.inner)) : 1);
    complex<T> gain = complex<T>{1 - cover, 0} + complex_cast<T>(model.plate_gain) * cover;
    if (model.defocus.distance != 0) gain = gain * model.defocus.gain<T>(rho_squared);
    if (model.has_prism) {  // A second prism in the condenser cancels the tilt's share of the phase.
      const double turns = at.x * model.shear.x + at.y * model.shear.y + model.bias_turns;
      gain = gain * (precise_phasor(wrapped_radians<T>(turns)) - complex<T>{1, 0}) * T{0.5};
    }
    return gain * static_cast<T>(source.amplitude);
  }

 private:
  [[nodiscard]] APERTURE_INLINE T past_edge(T distance) const {
    const auto half = static_cast<T>(model.edge / 2);
    if (distance >= half) return 1;
    if (distance <= -half) return 0;
    const T part = (distance + half) / (2 * half);
    return part * part * (3 - 2 * part);
  }
};

struct quadrature_node {
  double place;  // in (0, 1)
  double weight;
};

/// The roots of Legendre's polynomial, by Newton's method. The weights sum to 1.
inline std::vector<quadrature_node> gauss_legendre(int count) {
  std::vector<quadrature_node> nodes;
  for (int i = 0; i < count; ++i) {
    double x = -std::cos(pi * (i + 0.75) / (count + 0.5));
    double slope = 1;
    for (int step = 0; step < 8; ++step) {
      double value = 1;
      double before = 0;
      for (int n = 1; n <= count; ++n) before = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * before) / n);
      slope = count * (x * value - before) / (x * x - 1);
      x -= value / slope;
    }
    nodes.push_back({(x + 1) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return nodes;
}

/// Checked options, in pixels.
class physical_model {
 public:
  explicit physical_model(const microscope_options& options) : options_(checked(options)) {
    require_annulus("the plate", plate_);
    if (options.light == illumination::ring) require_annulus("the ring", ring_);
  }

  [[nodiscard]] pupil_model pupil() const {
    const double shift = (options_.mode == contrast::dark ? -1 : 1) * options_.plate.phase_shift;
    const double transmission = options_.mode == contrast::dark_field ? 0 : options_.plate.transmission;
    const double angle = options_.interference.angle;
    return {
        cutoff_,
        {plate_.inner * cutoff_, plate_.outer * cutoff_},
        options_.plate.softness * plate_width(),
        has_plate() ? complex<double>{std::cos(shift), std::sin(shift)} * transmission : complex<double>{1, 0},
        {options_.defocus / options_.pixel_size, options_.refractive_index * options_.pixel_size / options_.wavelength},
        options_.mode == contrast::interference,
        {shear() * std::cos(angle), shear() * std::sin(angle)},
        options_.interference.bias / (2 * pi)};
  }

  /// Gauss's rule in the squared radius, so by area, and even steps in the angle. Each circle's points lie between
  /// those of the others. Opposite points give nearly the same picture, so an odd count of angles is worth twice as
  /// many.
  [[nodiscard]] std::vector<source_point> sources() const {
    if (options_.light == illumination::axial) return {{{0, 0}, 1}};
    const light_ring& ring = options_.ring;
    const double step = 2 * pi / ring.angles;
    std::vector<source_point> points;
    for (int circle = 0; const quadrature_node& node : gauss_legendre(ring.circles)) {
      const double radius =
          cutoff_ * std::sqrt(std::lerp(ring_.inner * ring_.inner, ring_.outer * ring_.outer, node.place));
      const double first = step * circle++ / (ring.circles * (1 + ring.angles % 2));
      for (int i = 0; i < ring.angles; ++i) {
        points.push_back({{radius * std::cos(first + i * step), radius * std::sin(first + i * step)},
                          std::sqrt(node.weight / ring.angles)});
      }
    }
    return points;
  }

  /// A plate w cycles per pixel wide spreads light over about 1 / w pixels, and the margin holds three times that.
  [[nodiscard]] extent canvas(extent size) const {
    require_size("microscope", size);
    if (options_.margin) return {size.width + 2 * *options_.margin, size.height + 2 * *options_.margin};
    require(!has_plate() || plate_width() > 0,
            "microscope: a plate of no width spreads light without end, so give a margin");
    const double steepest = std::min(options_.numerical_aperture / options_.refractive_index, 0.95);
    const double margin = std::max(has_plate() ? 3 / plate_width() : 0, 16 / cutoff_) + std::abs(shear()) +
                          std::abs(options_.defocus) / options_.pixel_size * std::tan(std::asin(steepest));
    return canvas_of_at_least(static_cast<double>(size.width) + 2 * margin,
                              static_cast<double>(size.height) + 2 * margin,
                              "microscope: the light that this plate, pupil and defocus spread");
  }

 private:
  static microscope_options checked(const microscope_options& options) {
    constexpr const char* name = "microscope";
    require_positive(name, "the pixel size", options.pixel_size);
    require_positive(name, "the wavelength", options.wavelength);
    require_positive(name, "the numerical aperture", options.numerical_aperture);
    require_positive(name, "the refractive index", options.refractive_index);
    require_comparable(name, options.pixel_size, options.wavelength);
    const double coarsest = options.wavelength / (2 * options.numerical_aperture);
    require(options.pixel_size <= coarsest * (1 + 1e-12), name, ": pixels of ", options.pixel_size,
            " cannot sample these optics. A wavelength of ", options.wavelength, " and a numerical aperture of ",
            options.numerical_aperture, " need pixels of at most ", coarsest);
    require(options.mode <= contrast::bright_field && options.light <= illumination::axial, name,
            ": mode or light is none of its values");
    require(options.plate.transmission >= 0 && options.plate.transmission <= 1, name, ": the plate's transmission is ",
            options.plate.transmission, ", but must be from 0 to 1");
    require(options.plate.softness >= 0 && options.plate.softness <= 1, name, ": the plate's softness is ",
            options.plate.softness, ", but must be from 0 to 1");
    require(options.ring.circles >= 1 && options.ring.circles <= 100 && options.ring.angles >= 1 &&
                options.ring.angles <= 1000,
            name, ": the ring has ", options.ring.circles, " circles and ", options.ring.angles,
            " angles, but must have from 1 to 100 and from 1 to 1000");
    require_finite(name, "the plate's phase shift", options.plate.phase_shift);
    require_finite(name, "the shear", options.interference.shear.value_or(0));
    require_finite(name, "the shear's angle", options.interference.angle);
    require_finite(name, "the bias", options.interference.bias);
    require_finite(name, "the defocus", options.defocus);
    require_finite(name, "the phase scale", options.phase_scale);
    require(options.defocus == 0 || options.numerical_aperture <= options.refractive_index, name,
            ": a defocus at a numerical aperture of ", options.numerical_aperture,
            " needs a refractive index of at least that, but it is ", options.refractive_index);
    const index_t margin = options.margin.value_or(0);
    require(margin >= 0 && static_cast<double>(margin) <= longest_canvas_side, name, ": the margin is ", margin,
            ", but must be from 0 to ", longest_canvas_side);
    return options;
  }

  static void require_annulus(const char* what, const annulus& radii) {
    require(radii.inner >= 0 && radii.inner <= radii.outer && radii.outer <= 1, "microscope: the radii of ", what,
            " are ", radii.inner, " and ", radii.outer, ", but must be 0 <= inner <= outer <= 1");
  }

  [[nodiscard]] bool has_plate() const { return options_.mode <= contrast::dark_field; }
  [[nodiscard]] double plate_width() const {
    return cutoff_ * (plate_.inner > 0 ? plate_.outer - plate_.inner : 2 * plate_.outer);
  }
  [[nodiscard]] double shear() const {
    if (options_.mode != contrast::interference) return 0;
    return options_.interference.shear ? *options_.interference.shear / options_.pixel_size : 1 / (4 * cutoff_);
  }

  microscope_options options_;
  double cutoff_ = options_.numerical_aperture * options_.pixel_size / options_.wavelength;
  annulus plate_ =
      options_.plate.radii.value_or(options_.light == illumination::ring ? annulus{0.45, 0.6} : annulus{0, 0.04});
  annulus ring_ = options_.ring.radii.value_or(
      annulus{std::lerp(plate_.inner, plate_.outer, 0.25), std::lerp(plate_.inner, plate_.outer, 0.75)});
};

}  // namespace aperture::optics::detail
