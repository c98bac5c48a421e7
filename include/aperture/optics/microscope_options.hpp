// The two descriptions of a microscope: by its optics, and the classic preset.
#pragma once

#include <numbers>
#include <optional>

#include "aperture/core/config.hpp"

namespace aperture::optics {

enum class contrast : unsigned char {
  dark,          ///< phase contrast that shows a slight delay dark
  bright,        ///< phase contrast that shows it bright
  dark_field,    ///< the plate is opaque
  interference,  ///< differential interference contrast; there is no plate
  bright_field,  ///< there is no plate, so a phase shows only out of focus
};

enum class illumination : unsigned char {
  ring,   ///< an incoherent ring of plane waves, as from a condenser's annulus
  axial,  ///< one plane wave along the axis
};

/// Radii as fractions of the pupil's.
struct annulus {
  double inner = 0;
  double outer = 0;
};

struct phase_plate {
  /// By default from 0.45 to 0.6 for a ring of light, and from 0 to 0.04 for axial light.
  std::optional<annulus> radii = std::nullopt;
  /// Of the amplitude.
  double transmission = 0.5;
  /// In radians. `contrast::dark` advances the direct light by it, and `contrast::bright` delays it.
  double phase_shift = std::numbers::pi / 2;
  /// The width of each edge, which is a smoothstep about its radius, over the plate's width (a disc's diameter).
  double softness = 0.25;
};

/// The ring is summed as `circles` x `angles` plane waves, each of which costs an inverse transform.
struct light_ring {
  /// By default the middle half of the plate.
  std::optional<annulus> radii = std::nullopt;
  int circles = 3;
  int angles = 11;
};

/// For `contrast::interference`: I = sin^2((phi(p + shear) - phi(p) + bias) / 2), as far as the pupil resolves it.
struct prism {
  /// By default a quarter of wavelength / NA.
  std::optional<double> shear = std::nullopt;
  /// The shear's direction, in radians from +x toward +y.
  double angle = std::numbers::pi / 4;
  double bias = std::numbers::pi / 2;
};

/// Lengths may be in any one unit. The pupil passes the frequencies up to NA / wavelength, and the pixels must be able
/// to sample those: pixel_size <= wavelength / (2 NA).
struct microscope_options {
  /// At the specimen.
  double pixel_size = 0;
  /// In vacuum.
  double wavelength = 0;
  double numerical_aperture = 0;
  contrast mode = contrast::dark;
  illumination light = illumination::ring;
  phase_plate plate{};
  light_ring ring{};
  prism interference{};
  /// How far beyond the specimen the plane in focus lies, in a medium of `refractive_index`.
  double defocus = 0;
  double refractive_index = 1;
  /// The replicated pixels on each side. By default there are enough that more would change nothing, and the canvas is
  /// rounded up to a fast size. With 0 the specimen is periodic.
  std::optional<index_t> margin = std::nullopt;
  /// A real pixel times this is the phase in radians.
  double phase_scale = 1;
  /// As in `frequency_filter_options`.
  index_t frames = 1;
};

/// A disc on the centred spectrum, blurred by a Gaussian whose taps and sigma are counted in bins, with the mirror
/// border.
struct blurred_disc {
  /// In cycles per pixel.
  double radius;
  int taps;
  double sigma;
};

/// T = amplitude x pupil x exp(j phase_shift x plate). Its blurs are counted in bins, so the picture depends on the
/// size of the frame.
struct classic_options {
  /// `dark` or `bright`.
  contrast mode = contrast::dark;
  /// Each side gets floor(margin n + 0.5) replicated pixels.
  double margin = 0.03;
  blurred_disc plate{0.028284271247461901, 15, 60};  ///< the radius is sqrt(0.0008)
  blurred_disc pupil{1. / 3, 31, 300};
  double phase_shift = std::numbers::pi / 2;
  double amplitude = 0.7;
  double phase_scale = 1;
  index_t frames = 1;
};

}  // namespace aperture::optics
