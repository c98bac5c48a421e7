// A file that a program reads by itself.
#pragma once

#include <cstring>
#include <fstream>

#include "examples/support/text.hpp"

namespace support {

class input_file {
 public:
  explicit input_file(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code failure;
    const std::filesystem::file_type type = std::filesystem::status(path_, failure).type();
    require(!failure, "cannot be opened: ", failure.message());
    require(type == std::filesystem::file_type::regular,
            type == std::filesystem::file_type::directory ? "is a folder, not a file" : "is not an ordinary file");
    stream_.open(path_, std::ios::binary | std::ios::ate);
    require(stream_.is_open(), "cannot be opened: ", std::strerror(errno));
    size_ = stream_.tellg();
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] aperture::index_t size() const { return size_; }

  template <class... Parts>
  void require(bool holds, const Parts&... complaint) const {
    require_of(path_, holds, complaint...);
  }

  void read(aperture::index_t offset, aperture::index_t count, void* to) {
    require(count <= size_ - offset, "is truncated: it has ", size_, " bytes, but needs ", offset + count);
    require(stream_.seekg(offset).read(static_cast<char*>(to), count).good(), "cannot be read");
  }

  /// Its first bytes, or all if it has fewer.
  std::string start(aperture::index_t most) {
    std::string bytes(static_cast<std::size_t>(std::min(most, size_)), '\0');
    read(0, std::ssize(bytes), bytes.data());
    return bytes;
  }

 private:
  std::filesystem::path path_;
  std::ifstream stream_;
  aperture::index_t size_ = 0;
};

}  // namespace support
