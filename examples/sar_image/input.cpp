#include "examples/sar_image/input.hpp"

#include <algorithm>
#include <cstring>

#include "aperture/io/pulse_arrays.hpp"
#include "examples/sar_image/cphd_input.hpp"
#include "examples/sar_image/scene.hpp"
#include "examples/support/program.hpp"
#if APERTURE_HAS_MATIO
#include "aperture/io/gotcha.hpp"
#endif

namespace sar_image {
namespace {

namespace fs = std::filesystem;
using ap::detail::require;
using ap::io::detail::require_of;

constexpr const char* array_names[] = {"samples.npy", "positions.npy", "frequencies.npy", "reference_ranges.npy"};

std::vector<fs::path> mat_files_in(const fs::path& folder) {
  std::error_code failure;
  const fs::directory_iterator entries(folder, failure);
  require_of(folder, !failure, "cannot be listed: ", failure.message());
  std::vector<fs::path> files;
  for (const fs::path& file : entries) {
    // macOS leaves a hidden ._name.mat beside each file that it copies.
    if (support::extension_of(file) == ".mat" && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

/// By its name or, as a download may have lost that, by its first bytes.
bool is_cphd(const fs::path& path) {
  std::error_code ignored;
  if (support::extension_of(path) == ".cphd") return true;
  return fs::is_regular_file(path, ignored) && fs::file_size(path, ignored) >= 5 &&
         ap::io::detail::input_file(path).read_text(0, 5) == "CPHD/";
}

collection open_arrays(const fs::path& folder) {
  const auto own = std::make_shared<ap::io::pulse_arrays>(folder);
  const auto read = [own](ap::index_t first, const complex_rows& rows) {
    std::visit([&](auto to) { static_cast<void>(own->read(first, to)); }, rows);
  };
  return {.name = folder.string(),
          .pulses = own->pulses(),
          .samples_per_pulse = own->samples_per_pulse(),
          .real_samples = own->real_samples(),
          .read = read,
          .bytes = static_cast<double>(own->pulses().size_bytes())};
}

template <ap::real T>
collection read_whole(const input& source, const flags& given) {
  if (source.gotcha_files.empty()) {
    const ap::sar::spotlight track{.pulses = 448};
    ap::sar::phase_history<T> history{ap::host_image<ap::complex<T>>({track.samples_per_pulse, track.pulses}),
                                      make_pulses(track)};
    ap::sar::simulate(ap::cpu{}, history.pulses, airfield(), history.samples,
                      given.sign.value_or(ap::sar::phase_sign::negative));
    return hold("the scene", std::move(history));
  }
#if APERTURE_HAS_MATIO
  return hold(given.inputs[0].string(),
              ap::io::read_gotcha<T>(source.gotcha_files, {.stored_autofocus = given.stored_autofocus}));
#else
  throw ap::file_error(source.gotcha_files[0].string() +
                       ": this program was built without matio, which reads .mat files");
#endif
}

}  // namespace

std::vector<fs::path> input::files() const {
  std::vector<fs::path> all = gotcha_files;
  if (!cphd_file.empty()) all.push_back(cphd_file);
  for (const char* name : array_names) {
    if (!array_folder.empty()) all.push_back(array_folder / name);
  }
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
    if (!fs::is_directory(argument, ignored)) {
      require_of(argument, support::extension_of(argument) != ".npy", "name the folder that holds the arrays instead");
      found.gotcha_files.push_back(argument);
      continue;
    }
    const std::vector<fs::path> files = mat_files_in(argument);
    const auto holds = [&](const char* name) { return fs::exists(argument / name, ignored); };
    if (holds(array_names[0]) || (files.empty() && std::ranges::any_of(array_names, holds))) {
      require_of(argument, arguments.size() == 1, "a folder of arrays must be the only input");
      found.array_folder = argument;
    } else {
      require_of(argument, !files.empty(), "holds neither .mat files nor samples.npy");
      found.gotcha_files.insert(found.gotcha_files.end(), files.begin(), files.end());
    }
  }
  return found;
}

collection open_input(const input& source, const flags& given) {
  const bool cphd = !source.cphd_file.empty();
  require(cphd || !given.channel, "--channel needs a CPHD file");
  require(cphd || !given.center_place, "--center-latlon needs a CPHD file, which says where on the Earth it is");
  require(cphd || !given.wants_map(), given.dem ? "--dem" : "a GeoTIFF",
          " needs a CPHD file, which says where on the Earth it is");
  require(!cphd || !given.beamwidth, "--beamwidth is not for a CPHD file, which has its own dwell times");
  require(!cphd || (given.chirp_rate == 0 && given.range_offset == 0),
          given.chirp_rate == 0 ? "--range-offset" : "--chirp-rate",
          " is not for a CPHD file, which is compensated already");
  require(!given.stored_autofocus || !source.gotcha_files.empty(),
          "--stored-autofocus needs Gotcha files, which carry a correction; --autofocus finds one");

  collection opened = cphd                           ? open_cphd(source.cphd_file, given)
                      : !source.array_folder.empty() ? open_arrays(source.array_folder)
                      : given.precision == "float"   ? read_whole<float>(source, given)
                                                     : read_whole<double>(source, given);
  require(!given.autofocus || !opened.is_stripmap(given),
          "--autofocus is not for a stripmap, whose scatterers are lit by different pulses");
  opened.keep(given.pulses);
  return opened;
}

}  // namespace sar_image
