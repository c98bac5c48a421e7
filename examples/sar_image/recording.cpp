#include "examples/sar_image/recording.hpp"

namespace sar_image {
namespace {

void append_usable(std::vector<sampled_pulse>& to, const ap::sar::collection& data, ap::index_t first,
                   ap::index_t count) {
  const ap::sar::pulse_geometry block = data.geometry(first, count);
  for (std::size_t i = 0; i < block.pulses.size(); ++i) {
    ap::sar::pulse one = block.pulses[i];
    one.first_frequency *= ap::sar::speed_of_light / data.wave_speed;
    one.frequency_step *= ap::sar::speed_of_light / data.wave_speed;
    const ap::vec3 receiver = block.receivers.empty() ? one.position : block.receivers[i];
    if (!std::isfinite(length(one.position + receiver) + one.reference_range + one.first_frequency +
                       one.frequency_step))
      continue;
    to.push_back({first + static_cast<ap::index_t>(i), one, receiver,
                  block.bands.empty() ? ap::sar::sample_band{0, data.samples_per_pulse} : block.bands[i]});
  }
}

}  // namespace

void recording::keep(const pulses_flag& wanted) {
  const ap::index_t end = wanted.end.value_or(data.pulses);
  require(wanted.first < data.pulses && end <= data.pulses, "--pulses: ", name, " has only ", data.pulses, " pulses");
  require(end - wanted.first <= INT32_MAX, name, ": has more than ", INT32_MAX, " pulses; take some with --pulses");
  data = data.part(wanted.first, end - wanted.first);
  first_pulse += wanted.first;
}

void recording::keep(const ap::sar::frequency_band& wanted) {
  data.geometry = [wanted, before = data.geometry, samples = data.samples_per_pulse](ap::index_t first,
                                                                                     ap::index_t count) {
    ap::sar::pulse_geometry block = before(first, count);
    block.bands.resize(block.pulses.size(), {0, samples});
    for (auto band = block.bands.begin(); const ap::sar::pulse& one : block.pulses) {
      const double to_low = (wanted.low - one.first_frequency) / one.frequency_step;
      const double to_high = (wanted.high - one.first_frequency) / one.frequency_step;
      const double from = std::max(std::ceil(std::min(to_low, to_high) - 0.01), static_cast<double>(band->first));
      const double end =
          std::min(std::floor(std::max(to_low, to_high) + 1.01), static_cast<double>(band->first + band->count));
      *band++ = end > from ? ap::sar::sample_band{static_cast<ap::index_t>(from), static_cast<ap::index_t>(end - from)}
                           : ap::sar::sample_band{};
    }
    return block;
  };
  const std::vector<sampled_pulse> sample = sample_pulses(data, 1);
  require(sample.empty() || std::ranges::any_of(sample, [](const sampled_pulse& one) { return one.band.count > 0; }),
          "--band: ", name, " has no frequency from ", wanted.low, " to ", wanted.high, " Hz");
}

void recording::correct(std::span<const double> phases) {
  data.geometry = [phases, before = data.geometry](ap::index_t first, ap::index_t count) {
    ap::sar::pulse_geometry block = before(first, count);
    for (auto n = static_cast<std::size_t>(first); ap::sar::pulse& one : block.pulses)
      one.phase_correction += phases[n++];
    return block;
  };
}

std::vector<sampled_pulse> sample_pulses(const ap::sar::collection& data, ap::sar::dwell lit, ap::index_t run) {
  constexpr ap::index_t runs = 128;
  std::vector<sampled_pulse> sample;
  if (lit.count <= runs * run) append_usable(sample, data, lit.first, lit.count);
  for (ap::index_t i = 0; i < runs && lit.count > runs * run; ++i)
    append_usable(sample, data, lit.first + i * (lit.count - run) / (runs - 1), run);
  // The few that are usable may all lie between the runs.
  for (ap::index_t first = 0; sample.empty() && first < lit.count; first += 4096)
    append_usable(sample, data, lit.first + first, std::min<ap::index_t>(4096, lit.count - first));
  return sample;
}

std::vector<sampled_pulse> sample_pulses(const ap::sar::collection& data, ap::index_t run) {
  return sample_pulses(data, {0, static_cast<int>(data.pulses)}, run);
}

std::vector<sampled_pulse> pulses_lighting(const ap::sar::collection& data, const ap::vec3& point) {
  std::vector<sampled_pulse> lit =
      data.dwell_at ? sample_pulses(data, data.dwell_at(point), 32) : std::vector<sampled_pulse>{};
  return lit.size() < 2 ? sample_pulses(data, 32) : lit;
}

ap::index_t count_unusable(const ap::sar::collection& data) {
  ap::index_t unusable = data.pulses;
  for (ap::index_t first = 0; first < data.pulses; first += 4096) {
    std::vector<sampled_pulse> usable;
    append_usable(usable, data, first, std::min<ap::index_t>(4096, data.pulses - first));
    unusable -= std::ssize(usable);
  }
  return unusable;
}

}  // namespace sar_image
