// A radar collection as a folder of plain NumPy arrays. Needs no other library.
#pragma once

#include "aperture/io/npy.hpp"
#include "aperture/sar/frequencies.hpp"

namespace aperture::io {

/// These files of a folder. It holds the geometry, and reads samples when asked.
///
///     samples.npy            pulses x K, complex or real; or pulses x K x 2, with the real part first
///     positions.npy          pulses x 3, in metres
///     frequencies.npy        K, evenly spaced, in hertz
///     reference_ranges.npy   pulses, in metres; without it they are 0
///
/// Every member throws `file_error`, naming the file and the cause.
class pulse_arrays {
 public:
  explicit pulse_arrays(const std::filesystem::path& folder) : samples_(folder / "samples.npy") {
    using detail::require_of;
    const std::vector<index_t>& shape = samples_.shape();
    require_of(samples_.path(), (shape.size() == 2 || in_pairs()) && shape[0] > 0, "has the shape ",
               detail::shape_text(shape), ", but must be pulses x samples, with at least one pulse");
    const index_t count = shape[0];

    const npy_file positions(folder / "positions.npy");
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
    const auto hertz = read_vector("frequencies.npy", samples_per_pulse(), " samples to a pulse");
    const auto ramp = detail::blaming(folder / "frequencies.npy", [&] { return sar::fit_frequencies(hertz); });
    std::error_code ignored;
    const auto ranges = exists(std::filesystem::symlink_status(folder / "reference_ranges.npy", ignored))
                            ? read_vector("reference_ranges.npy", count, " pulses")
                            : std::vector<double>(static_cast<std::size_t>(count));
    pulses_.reserve(ranges.size());
    for (index_t n = 0; const double range : ranges) {
      pulses_.push_back({{xyz(0, n), xyz(1, n), xyz(2, n)}, range, ramp.first, ramp.step});
      ++n;
    }
  }

  [[nodiscard]] std::span<const sar::pulse> pulses() const { return pulses_; }
  [[nodiscard]] index_t samples_per_pulse() const { return samples_.shape()[1]; }
  /// For `compression_options::real_samples`.
  [[nodiscard]] bool real_samples() const { return !samples_.is_complex() && !in_pairs(); }

  /// Fills each row of `samples` with a pulse from `first` on, and returns them with their geometry. Throws
  /// `argument_error` if there are no such pulses.
  template <real T>
  [[nodiscard]] sar::pulse_block<T, host_memory> read(index_t first, host_view<complex<T>> samples) const {
    const index_t count = samples.height();
    detail::require_shape("pulse_arrays: the array of samples (samples x pulses)", samples,
                          {samples_per_pulse(), count});
    const index_t at_once = samples.pitch() == samples.width() * index_t{sizeof(complex<T>)} ? count : 1;
    for (index_t row = 0; row < count; row += at_once) {
      if (in_pairs()) samples_.read_rows(first + row, at_once, reinterpret_cast<T*>(samples.row(row)));
      if (!in_pairs()) samples_.read_rows(first + row, at_once, samples.row(row));
    }
    return {samples, count == 0 ? std::span<const sar::pulse>{} : sar::detail::part_of(pulses(), first, count)};
  }

 private:
  [[nodiscard]] bool in_pairs() const {
    return !samples_.is_complex() && samples_.shape().size() == 3 && samples_.shape()[2] == 2;
  }

  npy_file samples_;
  std::vector<sar::pulse> pulses_;
};

/// All of a `pulse_arrays` at once. Throws as that does, and `memory_error` if the samples do not fit.
template <real T>
sar::phase_history<T> read_pulse_arrays(const std::filesystem::path& folder) {
  const pulse_arrays arrays(folder);
  const extent size{arrays.samples_per_pulse(), std::ssize(arrays.pulses())};
  sar::phase_history<T> history{detail::blaming(folder / "samples.npy", [&] { return host_image<complex<T>>(size); }),
                                {arrays.pulses().begin(), arrays.pulses().end()},
                                arrays.real_samples()};
  static_cast<void>(arrays.read(0, history.samples.view()));
  return history;
}

}  // namespace aperture::io
