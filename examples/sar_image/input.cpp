#include "examples/sar_image/input.hpp"

#include <algorithm>
#include <cstring>

#include "aperture/sar/beam.hpp"
#include "examples/sar_image/array_input.hpp"
#include "examples/sar_image/cphd_input.hpp"
#include "examples/sar_image/mistakes.hpp"
#include "examples/sar_image/scene.hpp"
#include "examples/support/input_file.hpp"
#include "examples/support/program.hpp"
#if APERTURE_HAS_MATIO
#include "aperture/io/gotcha.hpp"
#endif

namespace sar_image {
namespace {

namespace fs = std::filesystem;
using support::require_of;

constexpr const char* array_names[] = {"samples.npy", "positions.npy", "frequencies.npy", "reference_ranges.npy",
                                       "echoes.npy",  "delays.npy",    "replica.npy",     "receivers.npy"};

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::error_code failure;
  const fs::directory_iterator entries(folder, failure);
  require_of(folder, !failure, "cannot be listed: ", failure.message());
  std::vector<fs::path> files;
  for (const fs::path& file : entries) {
    // macOS leaves a hidden ._name.mat beside each file that it copies.
    if (support::extension_of(file) == extension && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

/// By its name or, as a download may have lost that, by its first bytes. Its reader refuses the sister formats by name.
bool is_cphd(const fs::path& path) {
  std::error_code ignored;
  if (support::extension_of(path) == ".cphd") return true;
  if (!fs::is_regular_file(path, ignored)) return false;
  const std::string start = support::input_file(path).start(4);
  return start == "CPHD" || start == "CRSD" || start == "NITF" || start == "NSIF";
}

template <ap::real T>
recording simulate_scene(const flags& given) {
  const ap::sar::spotlight track{.pulses = 448};
  ap::sar::phase_history<T> history{ap::host_image<ap::complex<T>>({track.samples_per_pulse, track.pulses}),
                                    make_pulses(track)};
  ap::sar::simulate(ap::cpu{}, history.pulses, airfield(), history.samples,
                    given.sign.value_or(ap::sar::phase_sign::negative));
  return {"the scene", make_collection(std::move(history))};
}

recording open_gotcha(const std::vector<fs::path>& files, [[maybe_unused]] const flags& given) {
#if APERTURE_HAS_MATIO
  recording opened{given.inputs[0].string(), ap::io::open_gotcha(files, {.stored_autofocus = given.stored_autofocus})};
  opened.bytes = static_cast<double>(opened.data.pulses) * sizeof(ap::sar::pulse);
  warn_of_mixed_files(files, opened.data);
  return opened;
#else
  throw ap::file_error(files[0].string() + ": this program was built without matio, which reads .mat files");
#endif
}

}  // namespace

std::vector<fs::path> input::files() const {
  std::vector<fs::path> all = gotcha_files;
  if (!cphd_file.empty()) all.push_back(cphd_file);
  if (arrays.empty()) return all;
  all.push_back(arrays);
  for (const char* name : array_names) all.push_back(arrays / name);
  return all;
}

input find_input(const std::vector<fs::path>& arguments) {
  input found;
  std::error_code ignored;
  for (const fs::path& argument : arguments) {
    if (!fs::is_directory(argument, ignored) && is_cphd(argument)) {
      require_of(argument, arguments.size() == 1, "a CPHD file must be the only input");
      found.cphd_file = argument;
      continue;
    }
    if (!fs::is_directory(argument, ignored) && support::extension_of(argument) == ".npz") {
      require_of(argument, arguments.size() == 1, "an archive of arrays must be the only input");
      found.arrays = argument;
      continue;
    }
    if (!fs::is_directory(argument, ignored)) {
      require_of(argument, support::extension_of(argument) != ".npy", "name the folder that holds the arrays instead");
      found.gotcha_files.push_back(argument);
      continue;
    }
    const std::vector<fs::path> files = files_in(argument, ".mat");
    const auto holds = [&](const char* name) { return fs::exists(argument / name, ignored); };
    if (holds("samples.npy") || (holds("echoes.npy") && holds("positions.npy")) ||
        (files.empty() && std::ranges::any_of(array_names, holds))) {
      require_of(argument, arguments.size() == 1, "a folder of arrays must be the only input");
      found.arrays = argument;
    } else if (const std::vector<fs::path> cphd = files_in(argument, ".cphd"); files.empty() && !cphd.empty()) {
      require_of(argument, cphd.size() == 1, "holds ", cphd.size(), " CPHD files; name one");
      require_of(argument, arguments.size() == 1, "a CPHD file must be the only input");
      found.cphd_file = cphd[0];
    } else {
      require_of(argument, !files.empty(), "holds neither .mat files nor samples.npy or echoes.npy, and no CPHD file");
      found.gotcha_files.insert(found.gotcha_files.end(), files.begin(), files.end());
    }
  }
  return found;
}

recording open_input(const input& source, const flags& given, const std::optional<place_flag>& center) {
  const bool cphd = !source.cphd_file.empty();
  require(cphd || !given.channel, "--channel needs a CPHD file");
  require(cphd || given.dwell == "auto", "--dwell needs a CPHD file");
  require(cphd || given.troposphere == "none", "--troposphere needs a CPHD file");
  const bool arrays = !source.arrays.empty();
  require(cphd || !given.writes(".nitf"), "a SICD needs a CPHD file, which has the times that it must record");
  require(cphd || center || !given.wants_map(), given.dem ? "--dem" : "a GeoTIFF",
          " needs a CPHD file, or Earth-centred positions and --center-latlon");
  require(arrays || !given.wave_speed, "--wave-speed needs a folder or an archive of arrays");
  require(!cphd || !given.beamwidth, "--beamwidth is not for a CPHD file, which has its own dwell times");
  require(!cphd || (given.chirp_rate == 0 && given.range_offset == 0),
          given.chirp_rate == 0 ? "--range-offset" : "--chirp-rate",
          " is not for a CPHD file, which is compensated already");
  require(!given.stored_autofocus || !source.gotcha_files.empty(),
          "--stored-autofocus needs Gotcha files, which carry a correction; --autofocus finds one");

  recording opened = cphd                           ? open_cphd(source.cphd_file, given)
                     : arrays                       ? open_arrays(source.arrays, given)
                     : !source.gotcha_files.empty() ? open_gotcha(source.gotcha_files, given)
                     : given.precision == "float"   ? simulate_scene<float>(given)
                                                    : simulate_scene<double>(given);
  if (!opened.swath) refuse_echo_flags(given, opened.name);
  if (!cphd) opened.keep(given.pulses);
  if (!cphd && center) place_on_earth(opened, *center);
  if (!cphd) warn_of_mistakes(opened, given);
  if (given.band && !opened.swath) opened.keep(*given.band);
  if (!given.info) opened.data.sign = given.sign.value_or(opened.data.sign);
  if (given.beamwidth) {
    opened.data = with_beam(opened.data, {*given.beamwidth, given.squint});
    opened.bytes += 56 * static_cast<double>(opened.data.pulses);
  }
  require(!given.autofocus || !opened.data.dwell_at,
          "--autofocus is not for a stripmap, whose scatterers are lit by different pulses");
  return opened;
}

}  // namespace sar_image
