// What --info shows.
#include <iomanip>

#include "examples/sar_image/recording.hpp"

namespace sar_image {

std::string in_hertz(double frequency) {
  constexpr const char* units[] = {" Hz", " kHz", " MHz", " GHz"};
  const double thousands = std::clamp(std::floor(std::log10(std::abs(frequency)) / 3), 0., 3.);
  return message(std::round(frequency / std::pow(1000, thousands - 1)) / 1000, units[static_cast<int>(thousands)]);
}

void describe(const recording& input, std::ostream& out) {
  const auto show = [&](std::string_view label, const auto&... value) {
    out << std::left << std::setw(18) << label << message(value...) << '\n';
  };
  const auto rounded = [](double metres) {
    const double parts = std::abs(metres) < 0.1 ? 1e6 : 1e3;
    return std::round(metres * parts) / parts;
  };
  for (const auto& [label, value] : input.facts) {
    if (!value.empty()) show(label, value);
  }
  const ap::sar::collection& data = input.data;
  show("pulses", data.pulses, ", of which ", count_unusable(data), " have invalid parameters");
  if (!input.swath) show("samples", data.samples_per_pulse, data.real_samples ? " real" : " complex", " to a pulse");
  show("sign", data.sign == ap::sar::phase_sign::negative ? "-1" : "+1");

  const std::vector<sampled_pulse> sample = sample_pulses(data, 1);
  if (sample.empty()) return;
  // One satellite moves by a 20,000th of the range while its pulse is away.
  const bool bistatic = std::ranges::any_of(sample, [](const sampled_pulse& one) {
    return length(one.receiver - one.pulse.position) > 1e-4 * std::abs(one.pulse.reference_range);
  });
  show("geometry", bistatic ? "bistatic" : "monostatic", data.dwell_at ? ", with a dwell for each pixel" : "");
  const sampled_pulse& middle = sample[sample.size() / 2];
  const double to_hertz = data.wave_speed / ap::sar::speed_of_light;
  if (to_hertz != 1) show("wave speed", data.wave_speed, " m/s");
  show("wavelength", rounded(ap::sar::speed_of_light / middle.middle_frequency()), " m");
  if (data.samples_per_pulse == 1)
    return show("band", "the one frequency ", in_hertz(middle.middle_frequency() * to_hertz));
  show("band", in_hertz(middle.bandwidth() * to_hertz), " around ", in_hertz(middle.middle_frequency() * to_hertz),
       input.swath ? "" : message(", in ", middle.band.count, " samples"));
  show("range resolution", rounded(ap::sar::speed_of_light / 2 / middle.bandwidth()), " m");
  if (!input.swath) show("reference range", rounded(middle.pulse.reference_range), " m");
}

}  // namespace sar_image
