// sar_image's pulses, whatever their source, and samples of their geometry.
#pragma once

#include "aperture/io/image_area.hpp"
#include "aperture/io/output_file.hpp"
#include "aperture/sar/collection.hpp"
#include "examples/sar_image/flags.hpp"

namespace sar_image {

using named_texts = std::vector<std::pair<std::string, std::string>>;

/// A SICD that is being written.
struct sicd_file {
  std::function<void(const ap::sar::image_tile<float>&)> write_floats;
  std::function<void(const ap::sar::image_tile<double>&)> write_doubles;
  std::function<void(const ap::sar::job_options&, const ap::sar::job_report&, bool autofocused)> finish;

  void write(const ap::sar::image_tile<float>& tile) const { write_floats(tile); }
  void write(const ap::sar::image_tile<double>& tile) const { write_doubles(tile); }
};

struct recording {
  std::string name;
  ap::sar::collection data;
  /// Of Earth-centred positions. Only a CPHD file's has corners.
  std::optional<ap::io::image_area> area{};
  /// The facts are for --info, and the provenance for the outputs.
  named_texts facts{};
  named_texts provenance{};
  /// The memory that it holds for as long as it lives.
  double bytes = 0;
  /// Among the file's.
  ap::index_t first_pulse = 0;
  /// Of echoes: the metres of range over which they hold a whole pulse.
  std::optional<double> swath{};
  /// Only a CPHD file has it.
  std::function<sicd_file(ap::io::output_file&, const ap::sar::collection&, const ap::sar::plane&)> begin_sicd{};

  [[nodiscard]] bool is_cphd() const { return static_cast<bool>(begin_sicd); }

  /// Drops the other pulses.
  void keep(const pulses_flag& wanted);

  /// Drops the other frequency samples.
  void keep(const ap::sar::frequency_band& wanted);

  /// Adds a phase to each pulse's correction. The phases must outlive it.
  void correct(std::span<const double> phases);
};

/// One pulse's geometry. A slower wave has the frequencies at which light has its wavelengths.
struct sampled_pulse {
  ap::index_t number;
  ap::sar::pulse pulse;
  ap::vec3 receiver;
  ap::sar::sample_band band;

  [[nodiscard]] double frequency(double sample) const { return pulse.first_frequency + sample * pulse.frequency_step; }
  [[nodiscard]] double middle_frequency() const {
    return frequency(static_cast<double>(2 * band.first + band.count - 1) / 2);
  }
  [[nodiscard]] double bandwidth() const { return std::abs(pulse.frequency_step) * static_cast<double>(band.count); }
  /// The mean of the unit vectors from a point to the two antennas.
  [[nodiscard]] ap::vec3 bisector_at(const ap::vec3& point) const {
    return (pulse.position - point) * (0.5 / length(pulse.position - point)) +
           (receiver - point) * (0.5 / length(receiver - point));
  }
};

/// The usable pulses of a dwell. Of a long one it gives 128 evenly spread runs, each of up to `run` neighbours.
std::vector<sampled_pulse> sample_pulses(const ap::sar::collection& data, ap::sar::dwell lit, ap::index_t run = 128);
std::vector<sampled_pulse> sample_pulses(const ap::sar::collection& data, ap::index_t run = 128);

/// Those that light a point, or if hardly any do, all.
std::vector<sampled_pulse> pulses_lighting(const ap::sar::collection& data, const ap::vec3& point);

/// It reads all the geometry.
ap::index_t count_unusable(const ap::sar::collection& data);

/// Such as "9.6 GHz".
std::string in_hertz(double frequency);

/// Writes what --info shows.
void describe(const recording& input, std::ostream& out);

}  // namespace sar_image
