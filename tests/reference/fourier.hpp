// Fourier transforms and filters as the sums that define them.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "aperture/core/border.hpp"
#include "aperture/core/view.hpp"

namespace reference {

namespace ap = aperture;

/// A stack of complex images.
struct field {
  using number = std::complex<double>;

  ap::extent size;
  ap::index_t frames = 1;
  std::vector<number> values = std::vector<number>(static_cast<std::size_t>(size.area() * frames));

  number& operator()(ap::index_t x, ap::index_t y, ap::index_t frame = 0) {
    return values.data()[(frame * size.height + y) * size.width + x];
  }
  number operator()(ap::index_t x, ap::index_t y, ap::index_t frame = 0) const {
    return values.data()[(frame * size.height + y) * size.width + x];
  }
  [[nodiscard]] field crop(ap::rectangle part) const;
  [[nodiscard]] field frame(ap::index_t which) const;
};

/// `value(x, y)` at each pixel.
field field_of(ap::extent size, const std::function<field::number(double, double)>& value);
field each_value(field values, const std::function<field::number(field::number)>& function);

/// Parts from -1 to 1, which `float` holds exactly.
field random_field(ap::extent size, ap::index_t frames = 1, unsigned seed = 1);

/// The largest distance between two fields' values. It is infinite if their shapes differ, or for a NaN.
double largest_difference(const field& got, const field& want);
/// The root of sum |got - want|^2 / sum |want|^2, with the same exceptions.
double relative_error(const field& got, const field& want);

/// Sum of x[i] exp(sign j 2 pi k i / n) along the rows, and with `dimensions` 2 down the columns too. Never scaled.
field dft(field values, int sign, int dimensions = 2);

/// NumPy's `fftfreq`.
double fftfreq(double bin, ap::index_t count);

/// The centres coincide.
field pad(const field& values, ap::extent canvas, ap::border_mode border, field::number beyond = {});

/// The middle of the inverse transform of `gains` times the transform of the padded values.
field filter(const field& values, const field& gains, ap::border_mode border = ap::border_mode::replicate,
             field::number beyond = {});

}  // namespace reference
