// The files of AFRL's Gotcha Volumetric SAR Data Set. Needs matio: link `aperture::matio`.
#pragma once

#include <span>

#include "aperture/core/copy.hpp"
#include "aperture/io/detail/mat_struct.hpp"
#include "aperture/sar/frequencies.hpp"

namespace aperture::io {

struct gotcha_options {
  /// Applies the range and phase corrections in the field `af`. They move the scene by about 0.7 m.
  bool stored_autofocus = false;
};

/// Reads the struct `data`: `fp` (samples x pulses, complex), `freq`, and `x`, `y`, `z` and `r0` for each pulse. The
/// file may be MAT version 5, 7 or 7.3, in either precision, with vectors as rows or columns. The sign is negative.
/// Throws `file_error`, naming the file and the cause.
template <real T>
sar::phase_history<T> read_gotcha(const std::filesystem::path& path, const gotcha_options& options = {}) {
  const detail::mat_struct data(path, "data");
  const detail::mat_array samples = data.matrix("fp");
  data.require(samples.is_complex(), "data.fp holds real samples, but only complex ones can be used");
  const std::vector<double> hertz = data.vector("freq");
  // One pulse may have been saved as a row.
  const bool lone_row = samples.rows() == 1 && samples.columns() == std::ssize(hertz);
  const extent size = lone_row ? extent{samples.columns(), 1} : extent{samples.rows(), samples.columns()};
  data.require(std::ssize(hertz) == size.width, "data.freq has ", hertz.size(), " values, but data.fp has ", size.width,
               " rows");
  const sar::frequency_ramp ramp = detail::blaming(path, [&] { return sar::fit_frequencies(hertz); });

  const auto x = data.vector("x", size.height);
  const auto y = data.vector("y", size.height);
  const auto z = data.vector("z", size.height);
  const auto range = data.vector("r0", size.height);
  const auto correction = [&](const char* name) {
    return options.stored_autofocus ? detail::mat_struct(data, "af").vector(name, size.height)
                                    : std::vector<double>(x.size());
  };
  const auto extra_range = correction("r_correct");
  const auto extra_phase = correction("ph_correct");

  sar::phase_history<T> history{host_image<complex<T>>(size), {}};
  for (std::size_t n = 0; n < x.size(); ++n) {
    const auto row = static_cast<index_t>(n);
    const complex<double> turn{std::cos(extra_phase[n]), std::sin(extra_phase[n])};
    history.pulses.push_back({{x[n], y[n], z[n]}, range[n] + extra_range[n], ramp.first, ramp.step});
    for (index_t k = 0; k < size.width; ++k)
      history.samples(k, row) = complex_cast<T>(samples[row * size.width + k] * turn);
  }
  return history;
}

/// Several files as one collection, in the order given. Their pulses must have the same number of samples.
template <real T>
sar::phase_history<T> read_gotcha(std::span<const std::filesystem::path> paths, const gotcha_options& options = {}) {
  detail::require(!paths.empty(), "read_gotcha: the list of files is empty");
  std::vector<sar::phase_history<T>> parts;
  sar::phase_history<T> whole;
  for (const std::filesystem::path& path : paths) {
    const auto& part = parts.emplace_back(read_gotcha<T>(path, options));
    detail::require_of(path, part.samples.width() == parts[0].samples.width(), "has ", part.samples.width(),
                       " samples to a pulse, but ", paths[0].string(), " has ", parts[0].samples.width());
    whole.pulses.insert(whole.pulses.end(), part.pulses.begin(), part.pulses.end());
  }
  whole.samples = host_image<complex<T>>({parts[0].samples.width(), std::ssize(whole.pulses)});
  for (index_t first = 0; sar::phase_history<T>& part : parts) {
    aperture::copy(cpu{}, part.samples, whole.samples.view().rows(first, part.samples.height()));
    first += part.samples.height();
    part = {};
  }
  return whole;
}

}  // namespace aperture::io
