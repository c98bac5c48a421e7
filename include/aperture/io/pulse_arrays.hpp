// A radar collection as a folder of plain NumPy arrays. Needs no other library.
#pragma once

#include "aperture/io/detail/array_files.hpp"
#include "aperture/io/detail/whole_geometry.hpp"

namespace aperture::io {

/// These files of a folder.
///
///     samples.npy            pulses x K, complex or real; or pulses x K x 2, with the real part first
///     positions.npy          pulses x 3, in metres
///     frequencies.npy        K, evenly spaced, in hertz
///     reference_ranges.npy   pulses, in metres; without it they are 0
///     receivers.npy          pulses x 3; without it they are at the positions
///
/// With no samples.npy it may hold echoes in time, and then has no frequencies or reference ranges.
///
///     echoes.npy             in the shapes of samples.npy
///     delays.npy             pulses, in seconds; optional
///     replica.npy            the transmitted pulse; optional
///
/// Every member throws `file_error`, naming the file and the cause.
class pulse_arrays {
 public:
  explicit pulse_arrays(const std::filesystem::path& folder) : pulse_arrays(detail::array_source::in_folder(folder)) {}
  explicit pulse_arrays(const detail::array_source& source)
      : own_(std::make_shared<detail::array_files>(source)), whole_(collection()) {}

  /// If it holds echoes, what the files say of them. Fill in the rest, and give `collection()` to `sar::from_echoes`.
  [[nodiscard]] std::optional<sar::echo_options> echoes() const {
    return own_->holds_echoes ? std::optional(own_->echoes) : std::nullopt;
  }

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

  /// The first call of these two, or of `read`, loads them all.
  [[nodiscard]] std::span<const sar::pulse> pulses() const { return whole_.get().pulses; }
  [[nodiscard]] std::span<const vec3> receivers() const { return whole_.get().receivers; }
  [[nodiscard]] index_t samples_per_pulse() const { return own_->samples.shape()[1]; }
  /// For `compression_options::real_samples`.
  [[nodiscard]] bool real_samples() const { return own_->is_real(); }

  /// Fills each row of `samples` with a pulse from `first` on, and returns them with their geometry. Throws
  /// `argument_error` if there are no such pulses.
  template <real T>
  [[nodiscard]] sar::pulse_block<T, host_memory> read(index_t first, host_view<complex<T>> samples) const {
    const index_t count = samples.height();
    detail::require_shape("pulse_arrays: the array of samples (samples x pulses)", samples,
                          {samples_per_pulse(), count});
    const index_t at_once = samples.pitch() == samples.width() * index_t{sizeof(complex<T>)} ? count : 1;
    for (index_t row = 0; row < count; row += at_once) own_->read(first + row, at_once, samples.row(row));
    if (count == 0) return {samples, {}};
    return {samples, sar::detail::part_of(pulses(), first, count), sar::detail::part_of(receivers(), first, count)};
  }

 private:
  std::shared_ptr<const detail::array_files> own_;
  detail::whole_geometry whole_;
};

/// All of a `pulse_arrays` at once. Throws as that does, and `memory_error` if the samples do not fit.
template <real T>
sar::phase_history<T> read_pulse_arrays(const std::filesystem::path& folder) {
  const pulse_arrays arrays(folder);
  detail::require_of(folder, !arrays.echoes(), "holds echoes in time, which need `sar::from_echoes`");
  const extent size{arrays.samples_per_pulse(), std::ssize(arrays.pulses())};
  sar::phase_history<T> history{detail::blaming(folder / "samples.npy", [&] { return host_image<complex<T>>(size); }),
                                {arrays.pulses().begin(), arrays.pulses().end()},
                                arrays.real_samples(),
                                {arrays.receivers().begin(), arrays.receivers().end()}};
  static_cast<void>(arrays.read(0, history.samples.view()));
  return history;
}

}  // namespace aperture::io
