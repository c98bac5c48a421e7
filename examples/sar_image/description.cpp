// What --info shows.
#include <iomanip>

#include "examples/sar_image/recording.hpp"

namespace sar_image {

void describe(const recording& input, std::ostream& out) {
  const auto show = [&](std::string_view label, const auto&... value) {
    out << std::left << std::setw(18) << label << message(value...) << '\n';
  };
  const auto rounded = [](double value) { return std::round(value * 1000) / 1000; };
  for (const auto& [label, value] : input.facts) {
    if (!value.empty()) show(label, value);
  }
  const ap::sar::collection& data = input.data;
  show("pulses", data.pulses, ", of which ", count_unusable(data), " have invalid parameters");
  show("samples", data.samples_per_pulse, data.real_samples ? " real" : " complex", " to a pulse");
  show("sign", data.sign == ap::sar::phase_sign::negative ? "-1" : "+1");

  const std::vector<sampled_pulse> sample = sample_pulses(data, 1);
  if (sample.empty()) return;
  // One satellite moves by a 20,000th of the range while its pulse is away.
  const bool bistatic = std::ranges::any_of(sample, [](const sampled_pulse& one) {
    return length(one.receiver - one.pulse.position) > 1e-4 * std::abs(one.pulse.reference_range);
  });
  show("geometry", bistatic ? "bistatic" : "monostatic", data.dwell_at ? ", with a dwell for each pixel" : "");
  const sampled_pulse& middle = sample[sample.size() / 2];
  show("band", rounded(middle.bandwidth() / 1e6), " MHz around ", rounded(middle.middle_frequency() / 1e9), " GHz, in ",
       middle.band.count, " samples");
  show("range resolution", rounded(ap::sar::speed_of_light / 2 / middle.bandwidth()), " m");
  show("reference range", rounded(middle.pulse.reference_range), " m");
}

}  // namespace sar_image
