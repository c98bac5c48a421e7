#include "examples/sar_image/collection.hpp"

#include <iomanip>

#include "aperture/core/copy.hpp"

namespace sar_image {

using ap::detail::message;

ap::sar::compression_options collection::compression(const flags& given, ap::index_t pulses_taken) const {
  ap::window taper;
  if (given.window == "hamming") taper.shape = ap::window_shape::hamming;
  if (given.window == "none") taper.shape = ap::window_shape::none;
  return {.pulses = pulses_taken,
          .samples_per_pulse = samples_per_pulse,
          .sign = given.sign.value_or(sign),
          .range_window = taper,
          .pulse_window = taper,
          .upsample = given.upsample,
          .interpolation = given.interpolation == "cubic" ? ap::interpolation::cubic : ap::interpolation::linear,
          .real_samples = real_samples,
          .range_offset = given.range_offset,
          .chirp_rate = given.chirp_rate};
}

void collection::correct(std::span<const double> phases) {
  corrected = std::make_shared<std::vector<ap::sar::pulse>>(pulses.begin(), pulses.end());
  for (std::size_t n = 0; n < phases.size(); ++n) (*corrected)[n].phase_correction += phases[n];
  pulses = *corrected;
}

void collection::keep(const pulses_flag& wanted) {
  const ap::index_t first = wanted.first;
  const ap::index_t end = wanted.end.value_or(count());
  ap::detail::require(first < count() && end <= count(), "--pulses: ", name, " has only ", count(), " pulses");
  using ap::sar::detail::part_of;
  pulses = part_of(pulses, first, end - first);
  receivers = part_of(receivers, first, end - first);
  bands = part_of(bands, first, end - first);
  read = [first, whole = std::move(read)](ap::index_t from, const complex_rows& rows) { whole(first + from, rows); };
  if (!dwell_at) return;
  dwell_at = [first, end, whole = std::move(dwell_at)](double x, double y) {
    const ap::sar::dwell all = whole(x, y);
    const auto kept = [&](ap::index_t pulse) { return static_cast<int>(std::clamp(pulse, first, end) - first); };
    return ap::sar::dwell{kept(all.first), kept(all.first + all.count) - kept(all.first)};
  };
}

void collection::describe(std::ostream& out) const {
  const auto show = [&](std::string_view label, const auto&... value) {
    out << std::left << std::setw(18) << label << message(value...) << '\n';
  };
  const auto rounded = [](double value) { return std::round(value * 1000) / 1000; };
  for (const auto& [label, value] : facts) {
    if (!value.empty()) show(label, value);
  }
  const auto is_usable = [](const ap::sar::pulse& one) { return ap::sar::detail::is_usable(one); };
  show("pulses", count(), ", of which ", count() - std::ranges::count_if(pulses, is_usable),
       " have invalid parameters");
  show("samples", samples_per_pulse, real_samples ? " real" : " complex", " to a pulse");
  show("sign", sign == ap::sar::phase_sign::negative ? "-1" : "+1");
  show("geometry", receivers.empty() ? "monostatic" : "bistatic", dwell_at ? ", with a dwell for each pixel" : "");

  auto middle = std::find_if(pulses.begin() + count() / 2, pulses.end(), is_usable);
  if (middle == pulses.end()) middle = std::ranges::find_if(pulses, is_usable);
  if (middle == pulses.end()) return;
  const auto band = bands.empty() ? ap::sar::sample_band{0, samples_per_pulse}
                                  : bands[static_cast<std::size_t>(middle - pulses.begin())];
  const double step = middle->frequency_step;
  const double width = std::abs(step) * static_cast<double>(band.count);
  const double center = middle->first_frequency + step * (static_cast<double>(2 * band.first + band.count - 1) / 2);
  show("band", rounded(width / 1e6), " MHz around ", rounded(center / 1e9), " GHz, in ", band.count, " samples");
  show("range resolution", rounded(ap::sar::speed_of_light / 2 / width), " m");
  show("reference range", rounded(middle->reference_range), " m");
}

template <ap::real T>
collection hold(const std::string& name, ap::sar::phase_history<T> history) {
  const auto own = std::make_shared<ap::sar::phase_history<T>>(std::move(history));
  const auto read = [own](ap::index_t first, const complex_rows& rows) {
    const auto to = std::get<ap::host_view<ap::complex<T>>>(rows);
    ap::copy(ap::cpu{}, own->samples.view().rows(first, to.height()), to);
  };
  return {.name = name,
          .pulses = own->pulses,
          .samples_per_pulse = own->samples.width(),
          .read = read,
          .bytes = static_cast<double>(own->samples.bytes()) +
                   static_cast<double>(own->pulses.size() * sizeof(ap::sar::pulse))};
}

template collection hold(const std::string&, ap::sar::phase_history<float>);
template collection hold(const std::string&, ap::sar::phase_history<double>);

}  // namespace sar_image
