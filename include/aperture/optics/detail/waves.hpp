// What a microscope and a propagator share: free space, and the way from a specimen to a field and on to an intensity.
#pragma once

#include "aperture/fourier/filter.hpp"

namespace aperture::optics::detail {

using namespace aperture::detail;

/// What a distance does to a plane wave, with the phase of the wave along the axis dropped. Lengths are in pixels.
struct free_space {
  double distance;
  double wavenumber;  // 1 / the wavelength in the medium

  /// sqrt(k^2 - rho^2) - k is written as a quotient, which does not cancel. An evanescent wave decays either way.
  template <real T>
  [[nodiscard]] APERTURE_INLINE complex<T> gain(double rho_squared) const {
    const double axial_squared = wavenumber * wavenumber - rho_squared;
    const double axial = square_root(absolute(axial_squared));
    const double turns = -distance * (axial_squared >= 0 ? rho_squared / (wavenumber + axial) : wavenumber);
    const complex<T> turned = precise_phasor(wrapped_radians<T>(turns));
    return axial_squared >= 0 ? turned : turned * static_cast<T>(::exp(-2 * pi * absolute(distance) * axial));
  }
};

/// A real pixel is a phase, and a complex one is already the field.
template <real T>
struct load_specimen {
  T radians_per_level;

  template <class Pixel>
  APERTURE_INLINE complex<T> operator()(const Pixel& pixel) const {
    if constexpr (channel_type<Pixel>) {
      return precise_phasor(saturate_cast<T>(pixel) * radians_per_level);
    } else {
      return complex_cast<T>(pixel);
    }
  }
};

/// A real pixel gets the intensity, and a complex one the field.
struct store_light {
  bool adds = false;

  template <real T>
  APERTURE_INLINE void operator()(const complex<T>& field, T* pixel) const {
    *pixel = norm(field) + (adds ? *pixel : 0);
  }
  template <real T>
  APERTURE_INLINE void operator()(const complex<T>& field, complex<T>* pixel) const {
    *pixel = field;
  }
};

inline constexpr double longest_canvas_side = 1 << 20;

/// The next fast canvas of at least these sides. Throws, blaming `cause`, if it would be absurd.
inline extent canvas_of_at_least(double width, double height, std::string_view cause) {
  require(std::max(width, height) <= longest_canvas_side, cause, " needs a canvas of ", std::ceil(width), " x ",
          std::ceil(height), " pixels, but a side can have at most ", longest_canvas_side);
  return next_fast_canvas({static_cast<index_t>(std::ceil(width)), static_cast<index_t>(std::ceil(height))});
}

/// Beyond this the squares of frequencies would overflow or vanish.
inline void require_comparable(std::string_view name, double pixel_size, double wavelength) {
  require(pixel_size / wavelength >= 1e-12 && pixel_size / wavelength <= 1e12, name, ": the pixel size of ", pixel_size,
          " and the wavelength of ", wavelength, " must be within a factor of 10^12");
}

inline void require_size(std::string_view name, extent size) {
  require(size.width > 0 && size.height > 0, name, ": the size ", size, " is empty");
}

}  // namespace aperture::optics::detail
