// Files that appear whole or not at all.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>
#include <string_view>
#include <utility>

#include "aperture/io/detail/input_file.hpp"

namespace aperture::io {

/// Writes to a temporary file beside `path`, which `commit` renames. Without that the temporary is removed, and
/// whatever was at `path` stays as it was. Where the file system allows, it has no name until it is closed, so even a
/// program that is killed leaves nothing. A symbolic link is followed, and a replaced file's permissions are kept.
/// Every member throws `file_error`, naming the file and the cause.
class output_file {
 public:
  explicit output_file(std::filesystem::path path) : path_(std::move(path)), target_(follow_links(path_)) {
    std::error_code ignored;
    const auto existing = std::filesystem::status(target_, ignored);
    if (exists(existing)) {
      detail::require_of(path_, is_regular_file(existing), "cannot be written: it is not an ordinary file");
      check(::access(target_.c_str(), W_OK) == 0);
    }
    if (!open_nameless()) {
      const auto name = temporary_name();
      file_.reset(std::fopen(name.c_str(), "w+bxe"));
      check(file_ != nullptr);
      temporary_ = name;
    }
    if (exists(existing)) ::fchmod(descriptor(), static_cast<mode_t>(existing.permissions()));
  }

  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  ~output_file() {
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void write(const void* bytes, index_t count) {
    detail::require_of(path_, file_ != nullptr, "cannot be written: it has been closed");
    const auto wanted = static_cast<std::size_t>(count);
    check(count == 0 || std::fwrite(bytes, 1, wanted, file_.get()) == wanted);
    note_written(count);
  }
  void write(std::string_view text) { write(text.data(), std::ssize(text)); }

  /// For parts that come in any order. Several threads may call it at once, after a `flush` of anything from `write`.
  void write_at(index_t offset, const void* bytes, index_t count) {
    for (index_t done = 0; done < count;) {
      const index_t put = ::pwrite(descriptor(), static_cast<const char*>(bytes) + done,
                                   static_cast<std::size_t>(count - done), offset + done);
      check(put > 0 || (put < 0 && errno == EINTR));
      done += std::max<index_t>(put, 0);
    }
    note_written(count);
  }

  /// Hands what has been written to the system, so that it can be read through `descriptor`.
  void flush() { check(!file_ || std::fflush(file_.get()) == 0); }

  /// For a library that must seek, in place of `write`. It stays this object's to close.
  [[nodiscard]] int descriptor() const { return file_ ? ::fileno(file_.get()) : -1; }

  /// Puts the contents on the disk. Close each of several outputs before committing any: a full disk then fails
  /// them all.
  void close() {
    if (!file_) return;
    check(std::fflush(file_.get()) == 0 && (::fsync(::fileno(file_.get())) == 0 || errno == EINVAL));
    if (temporary_.empty()) {
      const auto name = temporary_name();
      check(::linkat(AT_FDCWD, handle_path(descriptor()).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
      temporary_ = name;
    }
    file_.reset();
  }

  void commit() {
    close();
    check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
    temporary_.clear();
  }

 private:
  /// The disk starts on a large file now, and not only at `close`.
  void note_written([[maybe_unused]] index_t count) {
#if defined(__linux__)
    constexpr index_t every = index_t{32} << 20;
    const index_t before = __atomic_fetch_add(&written_, count, __ATOMIC_RELAXED);
    if ((before + count) / every != before / every) ::sync_file_range(descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
  }

  static std::string handle_path(int descriptor) { return detail::message("/proc/self/fd/", descriptor); }

  [[nodiscard]] std::filesystem::path temporary_name() const {
    return target_.parent_path() / detail::message(".aperture-", std::random_device{}(), ".part");
  }

  bool open_nameless() {
#if defined(O_TMPFILE)
    const int opened = ::open((target_.parent_path() / ".").c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (opened >= 0 && ::access(handle_path(opened).c_str(), F_OK) == 0) file_.reset(::fdopen(opened, "w+b"));
    if (opened >= 0 && !file_) ::close(opened);
#endif
    return file_ != nullptr;
  }

  static std::filesystem::path follow_links(const std::filesystem::path& start) {
    std::filesystem::path path = start;
    std::error_code failure;
    for (int links = 0; std::filesystem::is_symlink(path, failure); ++links) {
      detail::require_of(start, links < 40, "cannot be written: its symbolic links form a loop");
      path = path.parent_path() / std::filesystem::read_symlink(path, failure);
    }
    detail::require_of(start, failure != std::errc::filename_too_long, "cannot be written: ", failure.message());
    return path;
  }

  void check(bool succeeded) const {
    if (!succeeded) detail::require_of(path_, false, "cannot be written: ", detail::last_system_error());
  }

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  detail::file_handle file_;
  index_t written_ = 0;
};

}  // namespace aperture::io
