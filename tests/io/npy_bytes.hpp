// .npy files put together byte by byte, from the format's description and without the library.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace testing {

inline std::string npy_bytes(std::string dictionary, const std::string& data, char version = 1) {
  const std::size_t preamble = version == 1 ? 10 : 12;
  dictionary.resize(128 - preamble - 1, ' ');
  std::string file = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(128 - preamble);
  file.resize(preamble, '\0');
  return file + dictionary + '\n' + data;
}

inline std::string npy_dictionary(const std::string& type, const std::string& shape, bool fortran = false) {
  return "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + ", }";
}

template <class Stored>
std::string stored_as(const std::vector<double>& values, bool big_endian = false) {
  std::string bytes;
  for (const double value : values) {
    const auto stored = static_cast<Stored>(value);
    std::string one(reinterpret_cast<const char*>(&stored), sizeof stored);
    if (big_endian) std::ranges::reverse(one);
    bytes += one;
  }
  return bytes;
}

}  // namespace testing
