#include "examples/sar_image/input.hpp"

#include <algorithm>
#include <cstring>

#include "aperture/io/pulse_arrays.hpp"
#include "examples/support/program.hpp"
#if APERTURE_HAS_MATIO
#include "aperture/io/gotcha.hpp"
#endif

namespace sar_image {
namespace {

namespace ap = aperture;
namespace fs = std::filesystem;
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

}  // namespace

std::vector<fs::path> input::files() const {
  std::vector<fs::path> all = gotcha_files;
  for (const char* name : array_names) {
    if (!array_folder.empty()) all.push_back(array_folder / name);
  }
  return all;
}

input find_input(const std::vector<fs::path>& arguments) {
  input found;
  std::error_code ignored;
  for (const fs::path& argument : arguments) {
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

template <ap::real T>
ap::sar::phase_history<T> read_input(const input& source) {
  if (!source.array_folder.empty()) {
    const ap::io::npy_file samples(source.array_folder / array_names[0]);
    double bytes = sizeof(ap::complex<T>);
    for (const ap::index_t length : samples.shape()) bytes *= static_cast<double>(length);
    support::require_host_memory(bytes, samples.path().string());
    return ap::io::read_pulse_arrays<T>(source.array_folder);
  }
#if APERTURE_HAS_MATIO
  return ap::io::read_gotcha<T>(source.gotcha_files);
#else
  throw ap::file_error(source.gotcha_files[0].string() +
                       ": this program was built without matio, which reads .mat files");
#endif
}

template ap::sar::phase_history<float> read_input(const input&);
template ap::sar::phase_history<double> read_input(const input&);

}  // namespace sar_image
