// The files of AFRL's Gotcha Volumetric SAR Data Set. Needs matio: link `aperture::matio`.
#pragma once

#include <algorithm>
#include <span>

#include "aperture/core/copy.hpp"
#include "aperture/io/detail/mat_struct.hpp"
#include "aperture/sar/collection.hpp"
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

/// Several files, in the order given, for `sar::form_tiles`. Their pulses must have the same number of samples. It
/// holds their geometry, at 72 bytes a pulse, and the samples of one file at a time.
inline sar::collection open_gotcha(std::span<const std::filesystem::path> paths, const gotcha_options& options = {}) {
  struct files {
    std::vector<std::filesystem::path> paths;
    std::vector<index_t> ends{};  // of each one's pulses
    std::vector<std::vector<sar::pulse>> pulses{};
    std::size_t held = 0;
    host_image<complex<double>> samples{};

    /// Calls `use(file, first, count)` for each run of the pulses that lies in one file.
    void each(index_t first, index_t count, detail::function_ref<void(std::size_t, index_t, index_t)> use) const {
      for (const index_t end = first + count; first < end;) {
        const auto file = static_cast<std::size_t>(std::ranges::upper_bound(ends, first) - ends.begin());
        const index_t stop = std::min(end, ends.at(file));
        use(file, first - ends[file] + std::ssize(pulses[file]), stop - first);
        first = stop;
      }
    }
  };
  detail::require(!paths.empty(), "read_gotcha: the list of files is empty");
  const auto own = std::make_shared<files>(files{{paths.begin(), paths.end()}});
  for (const std::filesystem::path& path : paths) {
    sar::phase_history<double> part = read_gotcha<double>(path, options);
    if (own->ends.empty()) own->samples = std::move(part.samples);
    detail::require_of(path, own->ends.empty() || part.samples.width() == own->samples.width(), "has ",
                       part.samples.width(), " samples to a pulse, but ", paths[0].string(), " has ",
                       own->samples.width());
    own->ends.push_back((own->ends.empty() ? 0 : own->ends.back()) + std::ssize(part.pulses));
    own->pulses.emplace_back(part.pulses.begin(), part.pulses.end());
  }

  const auto geometry = [own](index_t first, index_t count) {
    sar::pulse_geometry all;
    own->each(first, count, [&](std::size_t file, index_t from, index_t taken) {
      all.pulses.insert(all.pulses.end(), own->pulses[file].begin() + from, own->pulses[file].begin() + from + taken);
    });
    return all;
  };
  const auto read = [own, options](index_t first, index_t count, std::byte* to) {
    own->each(first, count, [&](std::size_t file, index_t from, index_t taken) {
      if (file != own->held) {
        auto samples = read_gotcha<double>(own->paths[file], options).samples;
        detail::require_of(own->paths[file],
                           samples.size() == extent{own->samples.width(), std::ssize(own->pulses[file])},
                           "has changed since it was opened");
        own->samples = std::move(samples);
        own->held = file;
      }
      to = std::copy_n(reinterpret_cast<const std::byte*>(&own->samples(0, from)), taken * own->samples.view().pitch(),
                       to);
    });
  };
  return {.pulses = own->ends.back(),
          .samples_per_pulse = own->samples.width(),
          .geometry = geometry,
          .format = sar::sample_format::float64,
          .read = read};
}

/// The same, held whole.
template <real T>
sar::phase_history<T> read_gotcha(std::span<const std::filesystem::path> paths, const gotcha_options& options = {}) {
  const sar::collection data = open_gotcha(paths, options);
  sar::phase_history<T> whole{host_image<complex<T>>({data.samples_per_pulse, data.pulses}),
                              data.geometry(0, data.pulses).pulses};
  host_image<complex<double>> row({data.samples_per_pulse, 1});
  for (index_t n = 0; n < data.pulses; ++n) {
    data.read(n, 1, reinterpret_cast<std::byte*>(row.data()));
    std::transform(row.data(), row.data() + row.width(), &whole.samples(0, n), complex_cast<T, double>);
  }
  return whole;
}

}  // namespace aperture::io
