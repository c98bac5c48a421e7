// Messages, and the errors that carry them.
#pragma once

#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "aperture/core/error.hpp"

namespace support {

/// Numbers get ten digits. The programs never leave the "C" locale.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream out;
  out.precision(10);
  (out << ... << parts);
  return std::move(out).str();
}

template <class Error = aperture::argument_error, class... Parts>
void require(bool holds, const Parts&... complaint) {
  if (!holds) throw Error(message<std::decay_t<const Parts>...>(complaint...));
}

template <class... Parts>
void require_of(const std::filesystem::path& file, bool holds, const Parts&... complaint) {
  if (!holds) require<aperture::file_error>(false, file.string(), ": ", complaint...);
}

/// Puts the file's name before any complaint of `work` about its values or its size.
template <class Work>
auto blaming(const std::filesystem::path& file, const Work& work) try {
  return work();
} catch (const aperture::memory_error& shortage) {
  throw aperture::memory_error(file.string() + ": " + shortage.what());
} catch (const aperture::argument_error& mistake) {
  throw aperture::file_error(file.string() + ": " + mistake.what());
}

/// As NumPy writes one.
inline std::string shape_text(const std::vector<aperture::index_t>& axes) {
  std::string listed;
  for (const aperture::index_t length : axes) listed += (listed.empty() ? "" : ", ") + std::to_string(length);
  return "(" + listed + (axes.size() == 1 ? ",)" : ")");
}

}  // namespace support
