#include "examples/sar_image/array_input.hpp"

#include <iomanip>

#include "aperture/io/pulse_arrays.hpp"
#include "aperture/sar/echoes.hpp"
#include "examples/support/program.hpp"
#if APERTURE_HAS_NPZ
#include "aperture/io/npz.hpp"
#endif

namespace sar_image {
namespace {

ap::io::pulse_arrays arrays_at(const std::filesystem::path& path) {
  if (std::error_code ignored; is_directory(path, ignored)) return ap::io::pulse_arrays(path);
#if APERTURE_HAS_NPZ
  return ap::io::open_npz(path);
#else
  throw ap::file_error(path.string() + ": this program was built without libzip, which reads .npz archives");
#endif
}

void check_echo_flags(const recording& input, const ap::sar::echo_options& stored, const flags& given) {
  const auto check = [&](bool holds, const char* cause) { require(holds, input.name, ": ", cause); };
  const bool is_real = input.data.real_samples;
  const bool is_chirp = given.chirp_rate != 0 || given.pulse_length;
  check(given.sample_rate.has_value(), "echoes.npy needs --sample-rate");
  check(given.first_delay || !stored.delays.empty(),
        "echoes.npy needs --first-delay or a delays.npy, to place it in time");
  check(!given.first_delay || stored.delays.empty(), "--first-delay contradicts delays.npy; give one of the two");
  check(is_real || given.carrier, "echoes.npy is complex, so it needs --carrier");
  check(!is_real || given.carrier.value_or(0) == 0, "echoes.npy is real, so it takes no --carrier");
  check(!is_real || input.data.sign == ap::sar::phase_sign::negative, "echoes.npy is real, so it takes no --sign");
  check(!is_chirp || stored.replica.empty(), "--chirp-rate and --pulse-length contradict replica.npy; give one pulse");
  check(!is_chirp || !is_real, "--chirp-rate sweeps around a carrier, which real echoes lack; give a replica.npy");
  check(!is_chirp || given.pulse_length, "--chirp-rate needs --pulse-length");
  check(!is_chirp || given.chirp_rate != 0,
        "--pulse-length needs --chirp-rate; a pulse with no sweep needs a replica.npy");
}

void filter_echoes(recording& input, ap::sar::echo_options options, const flags& given) {
  input.data.sign = given.sign.value_or(input.data.sign);
  check_echo_flags(input, options, given);
  options.sample_rate = *given.sample_rate;
  options.carrier = given.carrier.value_or(0);
  options.first_delay = given.first_delay.value_or(0);
  options.chirp_rate = given.chirp_rate;
  options.pulse_length = given.pulse_length.value_or(0);
  options.band = given.band;
  // A band that lies wholly under what was recorded can only be meant around the carrier.
  if (given.band && given.band->high <= std::min(options.sample_rate, options.carrier - options.sample_rate / 2))
    options.band = {options.carrier + given.band->low, options.carrier + given.band->high};

  const auto samples = static_cast<double>(input.data.samples_per_pulse);
  const double pulse =
      std::max({options.pulse_length * options.sample_rate, static_cast<double>(options.replica.size()), 1.});
  const double metres_each = input.data.wave_speed / 2 / options.sample_rate;
  const double nearest = (options.delays.empty() ? options.first_delay : options.delays[0]) * input.data.wave_speed / 2;
  input.swath = std::max(samples - pulse, samples / 4) * metres_each;
  input.facts = {{"echoes", message(input.data.samples_per_pulse, input.data.real_samples ? " real" : " complex",
                                    " samples to a pulse, at ", in_hertz(options.sample_rate))},
                 {"pulse", options.pulse_length > 0
                               ? message("a chirp of ", in_hertz(std::abs(options.chirp_rate) * options.pulse_length),
                                         ", ", std::round(pulse), " samples long")
                           : options.replica.empty() ? "already short"
                                                     : message("a replica of ", options.replica.size(), " samples")},
                 {"ranges", message(std::setprecision(6), nearest, " to ",
                                    nearest + std::max(samples - pulse, 0.) * metres_each, " m, in the first echo")}};
  input.bytes += 8 * static_cast<double>(options.delays.size()) + 20 * (samples + 2 * pulse);
  try {
    input.data = from_echoes(input.data, options);
  } catch (const ap::argument_error& cause) {
    throw ap::argument_error(message(input.name, ": ", cause.what(), "; check --sample-rate",
                                     given.carrier ? ", --carrier" : "", given.band ? ", --band" : "",
                                     given.pulse_length ? ", --chirp-rate, --pulse-length" : ""));
  }
}

}  // namespace

void refuse_echo_flags(const flags& given, const std::string& name) {
  for (const auto& [value, flag] : {std::pair{given.sample_rate, "--sample-rate"},
                                    {given.first_delay, "--first-delay"},
                                    {given.carrier, "--carrier"},
                                    {given.pulse_length, "--pulse-length"}})
    require(!value, flag, " is for an echoes.npy, but ", name, " holds frequency samples");
}

recording open_arrays(const std::filesystem::path& path, const flags& given) {
  const ap::io::pulse_arrays arrays = arrays_at(path);
  recording opened{path.string(), arrays.collection()};
  opened.bytes = 8 * static_cast<double>(opened.data.pulses);
  opened.data.wave_speed = given.wave_speed.value_or(opened.data.wave_speed);
  if (const auto echoes = arrays.echoes()) filter_echoes(opened, *echoes, given);
  return opened;
}

void place_on_earth(recording& input, const place_flag& center) {
  const ap::io::geodetic place{center.latitude, center.longitude, center.height.value_or(0)};
  const ap::vec3 origin = to_earth_centered(place);
  for (const sampled_pulse& one : sample_pulses(input.data, 1))
    require(length(one.pulse.position) > 6.3e6,
            "a place on the Earth, as --center-latlon or --like gives, needs a CPHD file or Earth-centred positions, "
            "but one of ",
            input.name, " is ", one.pulse.position);
  const auto degrees_each_metre = [&](double north, double east) {
    constexpr double step = 1e-5;
    return step / length(to_earth_centered(ap::io::geodetic{place.latitude + step * north,
                                                            place.longitude + step * east, place.height}) -
                         origin);
  };
  input.area = {origin, false, {0, degrees_each_metre(0, 1), 0}, {degrees_each_metre(1, 0), 0, 0}, {}, {}, {}, place};
  // Near a pole, lines of latitude are no straight axis.
  if (std::abs(place.latitude) < 80) return;
  const ap::vec3 up = input.area->up();
  const ap::vec3 east = cross({0, 0, 1}, up) * (1 / length(cross({0, 0, 1}, up)));
  input.area = {origin, true, east, cross(up, east), {}, {}, {}, place};
}

}  // namespace sar_image
