// Reading bytes from a file, with errors that name it.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <system_error>

#include "aperture/core/cpu.hpp"
#include "aperture/core/error.hpp"

namespace aperture::io::detail {

using namespace aperture::detail;

struct file_closer {
  void operator()(std::FILE* file) const noexcept { static_cast<void>(std::fclose(file)); }
};
using file_handle = std::unique_ptr<std::FILE, file_closer>;

inline std::string last_system_error() { return std::generic_category().message(errno); }

template <class... Parts>
void require_of(const std::filesystem::path& file, bool condition, const Parts&... cause) {
  if (!condition) throw file_error(message(file.string(), ": ", cause...));
}

/// Runs `work`, and puts the file's name on any complaint about the values that came from it.
template <class Work>
auto blaming(const std::filesystem::path& file, const Work& work) {
  try {
    return work();
  } catch (const argument_error& cause) {
    throw file_error(message(file.string(), ": ", cause.what()));
  } catch (const memory_error& cause) {
    throw memory_error(message(file.string(), ": ", cause.what()));
  }
}

/// On failure `errno` has the cause, or 0 if the file ended first.
inline bool read_whole(int descriptor, index_t offset, index_t count, void* to) {
  for (index_t done = 0; done < count;) {
    errno = 0;
    const index_t got =
        ::pread(descriptor, static_cast<char*>(to) + done, static_cast<std::size_t>(count - done), offset + done);
    if (got <= 0 && errno != EINTR) return false;
    if (got > 0) done += got;
  }
  return true;
}

class input_file {
 public:
  explicit input_file(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code failure;
    const auto status = std::filesystem::status(path_, failure);
    require(!failure, "cannot be opened: ", failure.message());
    require(!is_directory(status), "is a folder, not a file");
    require(is_regular_file(status), "is not an ordinary file");
    file_.reset(std::fopen(path_.c_str(), "rbe"));
    require(file_ != nullptr, "cannot be opened: ", last_system_error());
    size_ = static_cast<index_t>(std::filesystem::file_size(path_, failure));
    require(!failure, "cannot be measured: ", failure.message());
  }

  /// A member of an archive. `path` only names it. `read` returns what `read_whole` does.
  using member_reader = std::function<bool(index_t offset, index_t count, void* to)>;
  input_file(std::filesystem::path path, index_t size, member_reader read)
      : path_(std::move(path)), size_(size), read_member_(std::move(read)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] index_t size() const { return size_; }

  template <class... Parts>
  void require(bool condition, const Parts&... cause) const {
    require_of(path_, condition, cause...);
  }

  /// Checks a size that the file declares, before anything is allocated for it.
  void require_bytes(index_t offset, index_t count) const {
    require(offset <= size_ && count <= size_ - offset, "is truncated: it has ", size_, " bytes, but needs ",
            offset + count);
  }

  /// Several threads may read at once.
  void read(index_t offset, index_t count, void* to) const {
    require_bytes(offset, count);
    if (!(file_ ? read_whole(::fileno(file_.get()), offset, count, to) : read_member_(offset, count, to)))
      require(false, "cannot be read: ", errno == 0 ? "it has shrunk" : last_system_error());
  }

  /// One thread copies from the system's cache at only a fraction of the memory's speed.
  APERTURE_HIDDEN void read(const cpu& where, index_t offset, index_t count, void* to) const {
    constexpr index_t piece = 1 << 20;
    parallel_for(where.thread_count(), divide_up(count, piece), [&](index_t which, int /*worker*/) {
      read(offset + which * piece, std::min(piece, count - which * piece), static_cast<std::byte*>(to) + which * piece);
    });
  }

  [[nodiscard]] std::string read_text(index_t offset, index_t count) const {
    require_bytes(offset, count);
    std::string text(static_cast<std::size_t>(count), '\0');
    read(offset, count, text.data());
    return text;
  }

  [[nodiscard]] index_t read_unsigned(index_t offset, int bytes, bool big_endian = false) const {
    const std::string text = read_text(offset, bytes);
    index_t value = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
      value = value * 256 + static_cast<unsigned char>(text[big_endian ? i : text.size() - 1 - i]);
    }
    return value;
  }

 private:
  std::filesystem::path path_;
  file_handle file_;
  index_t size_ = 0;
  member_reader read_member_;
};

}  // namespace aperture::io::detail
