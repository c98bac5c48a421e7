#include "examples/sar_image/mistakes.hpp"

#include <numbers>
#include <set>

#include "examples/support/program.hpp"

namespace sar_image {
namespace {

using pulse_sample = std::vector<sampled_pulse>;

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

std::string frequency_mistake(const sampled_pulse& one) {
  const auto [low, high] = std::minmax({one.frequency(0), one.frequency(static_cast<double>(one.band.count - 1))});
  const std::string span =
      message("the frequencies run from ", static_cast<float>(low), " to ", static_cast<float>(high));
  if (low < std::abs(one.pulse.frequency_step) / 2)
    return span + ", so they may be at baseband; each must include the carrier, in hertz";
  return high < 1e6 ? span + ", which looks like " + (high < 1000 ? "GHz or MHz" : "MHz") +
                          "; they must be in hertz, and sound needs --wave-speed"
                    : "";
}

/// Radars below this are rare, and sonars and ultrasound are not.
std::string speed_mistake(const sampled_pulse& one) {
  return one.middle_frequency() < 2e7 ? message("echoes around ", in_hertz(one.middle_frequency()),
                                                " may be of sound, but are taken to be as fast as light; give "
                                                "--wave-speed, or check --carrier and --sample-rate")
                                      : "";
}

std::string frame_mistake(const pulse_sample& sample) {
  const bool earth_centered = std::ranges::all_of(sample, [](const sampled_pulse& one) {
    const double distance = length(one.pulse.position);
    return distance > 6.3e6 && distance < 5e7 && one.pulse.reference_range < distance - 6e6;
  });
  return earth_centered ? "the positions look Earth-centred, but the image lies in the plane of x and y; give "
                          "--center-latlon, or positions in metres from the scene with z up"
                        : "";
}

/// The reference range is usually about the distance to the origin.
std::string unit_mistake(const pulse_sample& sample) {
  if (!frame_mistake(sample).empty()) return "";  // An aircraft's range is a thousandth of the Earth's radius.
  const auto all_near = [&](double ratio) {
    return std::ranges::all_of(sample, [&](const sampled_pulse& one) {
      return std::abs(std::log(length(one.pulse.position) / one.pulse.reference_range / ratio)) < 0.4;
    });
  };
  if (all_near(1e-3))
    return "the positions are about a thousandth of the reference ranges, so they may be in kilometres; they must be "
           "in metres";
  return all_near(1e3) ? "the reference ranges are about a thousandth of the positions, so they may be in kilometres; "
                         "they must be in metres"
                       : "";
}

/// The variance that `float` has added to these numbers. Round numbers fit a `float` too, but leave its last bit clear.
double rounding_variance(const pulse_sample& sample, const std::function<double(const ap::sar::pulse&)>& value_of) {
  double variance = 0;
  double odd = 0;
  for (const sampled_pulse& one : sample) {
    const double value = value_of(one.pulse);
    if (std::abs(value) > 1e30 || static_cast<float>(value) != value) return 0;
    const double unit = value == 0 ? 0 : std::ldexp(1, std::ilogb(value) - 23);
    variance += unit * unit / 12;
    if (value != 0 && std::fmod(value, 2 * unit) != 0) ++odd;
  }
  const auto count = static_cast<double>(sample.size());
  return odd > 0.1 * count && odd < 0.9 * count ? variance / count : 0;
}

std::string precision_mistake(const pulse_sample& sample) {
  const sampled_pulse& middle = sample[sample.size() / 2];
  const ap::vec3 sight = middle.bisector_at({});
  double variance = rounding_variance(sample, [](const ap::sar::pulse& one) { return one.reference_range; });
  for (const auto axis : {&ap::vec3::x, &ap::vec3::y, &ap::vec3::z})
    variance += sight.*axis * sight.*axis *
                rounding_variance(sample, [&](const ap::sar::pulse& one) { return one.position.*axis; });
  const double radians =
      4 * std::numbers::pi * middle.middle_frequency() / ap::sar::speed_of_light * std::sqrt(variance);
  return radians > 0.3 ? message(
                             "the positions or the reference ranges have been rounded to float32, which at this "
                             "wavelength is a phase error of ",
                             std::round(radians * 10) / 10, " rad and blurs the image; they need float64")
                       : "";
}

/// Whether the pulses look from the same azimuths more than once.
bool repeats_azimuths(const ap::sar::collection& data) {
  std::vector<double> steps;
  std::set<double> cells;
  const auto azimuth = [](const ap::sar::pulse& one) { return std::atan2(one.position.y, one.position.x); };
  const pulse_sample sample = sample_pulses(data, 8);
  for (std::size_t i = 1; i < sample.size(); ++i)
    steps.push_back(std::abs(azimuth(sample[i].pulse) - azimuth(sample[i - 1].pulse)));
  constexpr double steps_to_a_cell = 8;
  const double cell = steps.empty() ? 0 : steps_to_a_cell * median_of(steps);
  for (ap::index_t first = 0; first < data.pulses && cell > 0; first += 4096) {
    for (const ap::sar::pulse& one : data.geometry(first, std::min<ap::index_t>(4096, data.pulses - first)).pulses) {
      if (std::isfinite(azimuth(one))) cells.insert(std::floor(azimuth(one) / cell));
    }
  }
  return cell > 0 && static_cast<double>(data.pulses) > 1.3 * steps_to_a_cell * static_cast<double>(cells.size());
}

}  // namespace

void warn_of_mistakes(const recording& input, const flags& given) {
  const pulse_sample sample = sample_pulses(input.data, 4);
  if (sample.empty()) return;
  const bool center_is_on_earth = input.area || (given.center && length(*given.center) > 6e6);
  for (const std::string& mistake :
       {input.swath ? speed_mistake(sample[0]) : frequency_mistake(sample[0]), input.swath ? "" : unit_mistake(sample),
        center_is_on_earth ? "" : frame_mistake(sample), precision_mistake(sample)}) {
    if (!mistake.empty()) support::warn(input.name + ": " + mistake);
  }
}

void warn_of_mixed_files(const std::vector<std::filesystem::path>& files, const ap::sar::collection& data) {
  std::set<std::string> polarisations;
  std::set<std::string> passes;
  for (const std::filesystem::path& file : files) {
    std::istringstream words(support::lower_case(file.stem().string()));
    for (std::string word; std::getline(words, word, '_');) {
      if (word.size() == 2 && word.find_first_not_of("hv") == std::string::npos)
        polarisations.insert({word[0] == 'h' ? 'H' : 'V', word[1] == 'h' ? 'H' : 'V'});
      if (word.starts_with("pass")) passes.insert(word);
    }
  }
  const auto warn_if_several = [](const std::set<std::string>& names, const char* kind) {
    std::string listed;
    for (const std::string& name : names) listed += (listed.empty() ? "" : ", ") + name;
    if (names.size() > 1)
      support::warn(message("the files are of several ", kind, " (", listed,
                            "), which are summed and may cancel; name the files of one"));
  };
  warn_if_several(polarisations, "polarisations");
  warn_if_several(passes, "passes");
  if (polarisations.size() < 2 && passes.size() < 2 && files.size() > 1 && repeats_azimuths(data))
    support::warn(
        "the files cover the same azimuths more than once, as several polarisations or passes do; they are summed, and "
        "may cancel");
}

}  // namespace sar_image
