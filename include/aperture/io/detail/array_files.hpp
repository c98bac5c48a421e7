// The arrays of a collection, checked against each other.
#pragma once

#include "aperture/io/npy.hpp"
#include "aperture/sar/echo_options.hpp"
#include "aperture/sar/frequencies.hpp"

namespace aperture::io::detail {

/// A folder or an archive. Its names end in ".npy".
struct array_source {
  std::function<bool(const char* name)> holds;
  std::function<npy_file(const char* name)> open;

  static array_source in_folder(const std::filesystem::path& folder) {
    return {[folder](const char* name) {
              std::error_code ignored;
              return exists(std::filesystem::symlink_status(folder / name, ignored));
            },
            [folder](const char* name) { return npy_file(folder / name); }};
  }
};

class array_files {
 public:
  explicit array_files(const array_source& source)
      : holds_echoes(!source.holds("samples.npy") && source.holds("echoes.npy")),
        samples(source.open(holds_echoes ? "echoes.npy" : "samples.npy")) {
    const std::vector<index_t>& shape = samples.shape();
    require_of(samples.path(), (shape.size() == 2 || in_pairs()) && shape[0] > 0, "has the shape ", shape_text(shape),
               ", but must be pulses x samples, with at least one pulse");
    positions_ = checked_points(source.open("positions.npy"));
    if (source.holds("receivers.npy")) receivers_ = checked_points(source.open("receivers.npy"));
    holds_echoes ? open_timing(source) : open_frequencies(source);
  }

  [[nodiscard]] bool in_pairs() const {
    return !samples.is_complex() && samples.shape().size() == 3 && samples.shape()[2] == 2;
  }
  [[nodiscard]] bool is_real() const { return !samples.is_complex() && !in_pairs(); }

  [[nodiscard]] sar::pulse_geometry geometry(index_t first, index_t count) const {
    sar::pulse_geometry all;
    all.pulses.reserve(static_cast<std::size_t>(count));
    for (auto n = static_cast<std::size_t>(first); const vec3& position : points_in(*positions_, first, count))
      all.pulses.push_back({position, ranges_.empty() ? 0 : ranges_[n++], ramp_.first, ramp_.step});
    if (receivers_) all.receivers = points_in(*receivers_, first, count);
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

  bool holds_echoes;
  npy_file samples;
  sar::echo_options echoes;

 private:
  static std::vector<vec3> points_in(const npy_file& file, index_t first, index_t count) {
    host_image<double> xyz({3, count});
    file.read_rows(first, count, xyz.data());
    std::vector<vec3> points;
    points.reserve(static_cast<std::size_t>(count));
    for (index_t n = 0; n < count; ++n) points.push_back({xyz(0, n), xyz(1, n), xyz(2, n)});
    return points;
  }

  [[nodiscard]] npy_file checked_points(npy_file file) const {
    const index_t count = samples.shape()[0];
    require_of(file.path(), file.shape() == std::vector<index_t>{count, 3}, "has the shape ", shape_text(file.shape()),
               ", but the ", count, " pulses of ", samples.path().filename().string(), " need (", count, ", 3)");
    file.read_rows<double>(0, 0, nullptr);  // It checks the type.
    return file;
  }

  [[nodiscard]] std::vector<double> values_along(std::size_t axis, const npy_file& file) const {
    std::vector<double> values = file.read_vector<double>();
    require_of(file.path(), std::ssize(values) == samples.shape()[axis], "has ", values.size(), " values, but ",
               samples.path().filename().string(), " has ", samples.shape()[axis],
               axis == 0 ? " pulses" : " samples to a pulse");
    return values;
  }

  void open_frequencies(const array_source& source) {
    const npy_file file = source.open("frequencies.npy");
    const std::vector<double> hertz = values_along(1, file);
    if (hertz.size() == 1) {
      require_of(file.path(), hertz[0] > 0 && is_finite(hertz[0]), "the one frequency is ", hertz[0]);
      require_of(samples.path(), !is_real(), "is real, but a single frequency needs complex samples");
      ramp_ = {hertz[0], 1e-8 * hertz[0]};  // Its profile is constant, and 50 million wavelengths long.
    } else {
      ramp_ = blaming(file.path(), [&] { return sar::fit_frequencies(hertz); });
    }
    if (source.holds("reference_ranges.npy")) ranges_ = values_along(0, source.open("reference_ranges.npy"));
  }

  void open_timing(const array_source& source) {
    require_of(samples.path(), samples.shape()[1] > 0, "has no samples");
    for (const char* other : {"frequencies.npy", "reference_ranges.npy"})
      require_of(samples.path(), !source.holds(other), "is sampled in time, but ", other, " is for samples.npy");
    echoes.remove_mean = samples.type_name().starts_with("uint");
    if (source.holds("delays.npy")) echoes.delays = values_along(0, source.open("delays.npy"));
    if (!source.holds("replica.npy")) return;
    const npy_file file = source.open("replica.npy");
    if (in_pairs() && !file.is_complex() && file.shape().size() == 2 && file.shape()[1] == 2) {
      echoes.replica.resize(static_cast<std::size_t>(file.shape()[0]));
      file.read_rows(0, file.shape()[0], reinterpret_cast<double*>(echoes.replica.data()));
    } else {
      echoes.replica = file.read_vector<complex<double>>();
    }
    require_of(file.path(), !echoes.replica.empty(), "has no samples");
  }

  std::optional<npy_file> positions_;
  std::optional<npy_file> receivers_;
  sar::frequency_ramp ramp_;
  std::vector<double> ranges_;
};

}  // namespace aperture::io::detail
