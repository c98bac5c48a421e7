// sar_image's pulses, whatever their source. It holds their geometry, and reads samples when asked.
#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "aperture/io/image_area.hpp"
#include "aperture/sar/compression_options.hpp"
#include "aperture/sar/grids.hpp"
#include "examples/sar_image/flags.hpp"

namespace sar_image {

using complex_rows = std::variant<ap::host_view<ap::complex<float>>, ap::host_view<ap::complex<double>>>;

struct collection {
  std::string name;
  /// For --info.
  std::vector<std::pair<std::string, std::string>> facts{};

  /// Of the pulses that --pulses took. The numbers below count from the first of those.
  std::span<const ap::sar::pulse> pulses{};
  std::span<const ap::vec3> receivers{};
  std::span<const ap::sar::sample_band> bands{};
  ap::index_t samples_per_pulse = 0;
  ap::sar::phase_sign sign = ap::sar::phase_sign::negative;
  bool real_samples = false;
  std::function<void(ap::index_t first, const complex_rows& rows)> read{};

  /// Only a CPHD file has these two, and only a stripmap the second.
  std::optional<ap::io::image_area> area{};
  std::function<ap::sar::dwell(double x, double y)> dwell_at{};

  /// The memory that it holds for as long as it lives.
  double bytes = 0;
  /// What `pulses` points to after `correct`.
  std::shared_ptr<std::vector<ap::sar::pulse>> corrected{};

  [[nodiscard]] ap::index_t count() const { return std::ssize(pulses); }
  [[nodiscard]] bool is_stripmap(const flags& given) const { return dwell_at || given.beamwidth; }
  [[nodiscard]] ap::sar::compression_options compression(const flags& given, ap::index_t pulses_taken) const;

  /// Reads the pulses from `first` into `rows`.
  template <ap::real T>
  [[nodiscard]] ap::sar::pulse_block<T, ap::host_memory> read_block(ap::index_t first,
                                                                    ap::host_view<ap::complex<T>> rows) const {
    using ap::sar::detail::part_of;
    read(first, rows);
    return {rows, part_of(pulses, first, rows.height()), part_of(receivers, first, rows.height()),
            part_of(bands, first, rows.height())};
  }

  /// Adds a phase to each pulse's correction.
  void correct(std::span<const double> phases);

  /// Drops the pulses that --pulses leaves.
  void keep(const pulses_flag& wanted);

  /// Writes what --info shows.
  void describe(std::ostream& out) const;
};

/// A whole history, which it then owns.
template <ap::real T>
collection hold(const std::string& name, ap::sar::phase_history<T> history);

}  // namespace sar_image
