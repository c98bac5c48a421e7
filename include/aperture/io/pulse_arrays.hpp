// A radar collection as a folder of plain NumPy arrays. Needs no other library.
#pragma once

#include "aperture/io/npy.hpp"
#include "aperture/sar/frequencies.hpp"

namespace aperture::io {

/// Reads these files of a folder:
///
///     samples.npy            pulses x K, complex
///     positions.npy          pulses x 3, in metres
///     frequencies.npy        K, evenly spaced, in hertz
///     reference_ranges.npy   pulses, in metres; without it they are 0
///
/// Throws `file_error`, naming the file and the cause, and `memory_error` if the samples do not fit.
template <real T>
sar::phase_history<T> read_pulse_arrays(const std::filesystem::path& folder) {
  using detail::require_of;
  npy_file samples(folder / "samples.npy");
  require_of(samples.path(), samples.is_complex(), "holds ", samples.type_name(),
             " samples, but only complex ones can be used");
  require_of(samples.path(), samples.shape().size() == 2 && samples.shape()[0] > 0, "has the shape ",
             detail::shape_text(samples.shape()), ", but must be pulses x samples, with at least one pulse");
  const index_t count = samples.shape()[0];

  npy_file positions(folder / "positions.npy");
  require_of(positions.path(), positions.shape() == std::vector<index_t>{count, 3}, "has the shape ",
             detail::shape_text(positions.shape()), ", but the ", count, " pulses of samples.npy need (", count,
             ", 3)");
  const auto xyz = positions.read_image<double>();

  const auto read_vector = [&](const char* name, index_t length, const char* of_what) {
    auto values = npy_file(folder / name).read_vector<double>();
    require_of(folder / name, std::ssize(values) == length, "has ", values.size(), " values, but samples.npy has ",
               length, of_what);
    return values;
  };
  const auto hertz = read_vector("frequencies.npy", samples.shape()[1], " samples to a pulse");
  const auto ramp = detail::blaming(folder / "frequencies.npy", [&] { return sar::fit_frequencies(hertz); });
  std::error_code ignored;
  const auto ranges = exists(std::filesystem::symlink_status(folder / "reference_ranges.npy", ignored))
                          ? read_vector("reference_ranges.npy", count, " pulses")
                          : std::vector<double>(static_cast<std::size_t>(count));

  sar::phase_history<T> history{samples.read_image<complex<T>>(), {}};
  for (index_t n = 0; const double range : ranges) {
    history.pulses.push_back({{xyz(0, n), xyz(1, n), xyz(2, n)}, range, ramp.first, ramp.step});
    ++n;
  }
  return history;
}

}  // namespace aperture::io
