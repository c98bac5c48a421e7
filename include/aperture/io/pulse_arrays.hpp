// A radar collection as a folder of plain NumPy arrays. Needs no other library.
#pragma once

#include "aperture/io/detail/whole_geometry.hpp"
#include "aperture/io/npy.hpp"
#include "aperture/sar/frequencies.hpp"

namespace aperture::io {

namespace detail {

struct array_files {
  explicit array_files(const std::filesystem::path& folder) : samples(folder / "samples.npy") {
    const std::vector<index_t>& shape = samples.shape();
    require_of(samples.path(), (shape.size() == 2 || in_pairs()) && shape[0] > 0, "has the shape ", shape_text(shape),
               ", but must be pulses x samples, with at least one pulse");
    const index_t count = shape[0];

    positions.emplace(folder / "positions.npy");
    require_of(positions->path(), positions->shape() == std::vector<index_t>{count, 3}, "has the shape ",
               shape_text(positions->shape()), ", but the ", count, " pulses of samples.npy need (", count, ", 3)");
    positions->read_rows<double>(0, 0, nullptr);  // It checks the type.

    const auto read_vector = [&](const char* name, index_t length, const char* of_what) {
      auto values = npy_file(folder / name).read_vector<double>();
      require_of(folder / name, std::ssize(values) == length, "has ", values.size(), " values, but samples.npy has ",
                 length, of_what);
      return values;
    };
    const auto hertz = read_vector("frequencies.npy", shape[1], " samples to a pulse");
    ramp = blaming(folder / "frequencies.npy", [&] { return sar::fit_frequencies(hertz); });
    std::error_code ignored;
    if (exists(std::filesystem::symlink_status(folder / "reference_ranges.npy", ignored)))
      ranges = read_vector("reference_ranges.npy", count, " pulses");
  }

  [[nodiscard]] bool in_pairs() const {
    return !samples.is_complex() && samples.shape().size() == 3 && samples.shape()[2] == 2;
  }

  [[nodiscard]] sar::pulse_geometry geometry(index_t first, index_t count) const {
    host_image<double> xyz({3, count});
    positions->read_rows(first, count, xyz.data());
    sar::pulse_geometry all;
    all.pulses.reserve(static_cast<std::size_t>(count));
    for (index_t n = 0; n < count; ++n)
      all.pulses.push_back({{xyz(0, n), xyz(1, n), xyz(2, n)},
                            ranges.empty() ? 0 : ranges[static_cast<std::size_t>(first + n)],
                            ramp.first,
                            ramp.step});
    return all;
  }

  template <real T>
  void read(index_t first, index_t count, complex<T>* to) const {
    const index_t at_once = std::max<index_t>((1 << 18) / samples.shape()[1], 64);
    parallel_for(cpu{}.thread_count(), divide_up(count, at_once), [&](index_t part, int /*worker*/) {
      const index_t rows = std::min(at_once, count - part * at_once);
      complex<T>* own = to + part * at_once * samples.shape()[1];
      if (in_pairs()) samples.read_rows(first + part * at_once, rows, reinterpret_cast<T*>(own));
      if (!in_pairs()) samples.read_rows(first + part * at_once, rows, own);
    });
  }

  npy_file samples;
  std::optional<npy_file> positions;
  sar::frequency_ramp ramp;
  std::vector<double> ranges;
};

}  // namespace detail

/// These files of a folder.
///
///     samples.npy            pulses x K, complex or real; or pulses x K x 2, with the real part first
///     positions.npy          pulses x 3, in metres
///     frequencies.npy        K, evenly spaced, in hertz
///     reference_ranges.npy   pulses, in metres; without it they are 0
///
/// Every member throws `file_error`, naming the file and the cause.
class pulse_arrays {
 public:
  explicit pulse_arrays(const std::filesystem::path& folder)
      : own_(std::make_shared<detail::array_files>(folder)), whole_(collection()) {}

  /// For `sar::form_tiles`. It holds 8 bytes for each pulse.
  [[nodiscard]] sar::collection collection() const {
    const std::string type = own_->samples.type_name();
    const bool wide = type == "complex128" || type == "float64" || type.ends_with("int32") || type.ends_with("int64");
    return {.pulses = own_->samples.shape()[0],
            .samples_per_pulse = samples_per_pulse(),
            .real_samples = real_samples(),
            .geometry = [own = own_](index_t first, index_t count) { return own->geometry(first, count); },
            .format = wide ? sar::sample_format::float64 : sar::sample_format::float32,
            .read =
                [own = own_, wide](index_t first, index_t count, std::byte* to) {
                  wide ? own->read(first, count, reinterpret_cast<complex<double>*>(to))
                       : own->read(first, count, reinterpret_cast<complex<float>*>(to));
                }};
  }

  /// The first call of this, or of `read`, loads them all.
  [[nodiscard]] std::span<const sar::pulse> pulses() const { return whole_.get().pulses; }
  [[nodiscard]] index_t samples_per_pulse() const { return own_->samples.shape()[1]; }
  /// For `compression_options::real_samples`.
  [[nodiscard]] bool real_samples() const { return !own_->samples.is_complex() && !own_->in_pairs(); }

  /// Fills each row of `samples` with a pulse from `first` on, and returns them with their geometry. Throws
  /// `argument_error` if there are no such pulses.
  template <real T>
  [[nodiscard]] sar::pulse_block<T, host_memory> read(index_t first, host_view<complex<T>> samples) const {
    const index_t count = samples.height();
    detail::require_shape("pulse_arrays: the array of samples (samples x pulses)", samples,
                          {samples_per_pulse(), count});
    const index_t at_once = samples.pitch() == samples.width() * index_t{sizeof(complex<T>)} ? count : 1;
    for (index_t row = 0; row < count; row += at_once) own_->read(first + row, at_once, samples.row(row));
    return {samples, count == 0 ? std::span<const sar::pulse>{} : sar::detail::part_of(pulses(), first, count)};
  }

 private:
  std::shared_ptr<const detail::array_files> own_;
  detail::whole_geometry whole_;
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
