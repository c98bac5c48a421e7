// A collection in one of NumPy's .npz archives. Needs libzip: link `aperture::npz`.
#pragma once

#include <zip.h>

#include <mutex>

#include "aperture/io/pulse_arrays.hpp"

namespace aperture::io {
namespace detail {

class zip_archive : public std::enable_shared_from_this<zip_archive> {
 public:
  explicit zip_archive(std::filesystem::path path) : path_(input_file(std::move(path)).path()) {
    int code = 0;
    archive_.reset(zip_open(path_.c_str(), ZIP_RDONLY, &code));
    require_of(path_, archive_ != nullptr, "is not a .npz archive, or is truncated or damaged");
  }

  [[nodiscard]] bool holds(const char* name) const { return zip_name_locate(archive_.get(), name, 0) >= 0; }

  /// A member that `numpy.savez` stored is read where it lies. A compressed one cannot be read out of order, so it is
  /// first inflated into a temporary file.
  input_file open(const char* name) {
    require_of(path_, holds(name), "holds no ", name);
    zip_stat_t about{};
    const bool is_known = zip_stat(archive_.get(), name, 0, &about) == 0;
    zip_file_t* opened = is_known ? zip_fopen(archive_.get(), name, 0) : nullptr;
    require_of(path_ / name, opened != nullptr, "cannot be opened: ", zip_strerror(archive_.get()));
    const std::shared_ptr<zip_file_t> member(opened,
                                             [own = shared_from_this()](zip_file_t* done) { zip_fclose(done); });
    const auto size = static_cast<index_t>(std::min<zip_uint64_t>(about.size, INT64_MAX));
    if (about.comp_method != ZIP_CM_STORE) return {path_ / name, size, inflated(member.get(), path_ / name)};
    return {path_ / name, size, [this, member](index_t offset, index_t count, void* to) {
              const std::scoped_lock lock(reading_);
              const bool is_whole = zip_fseek(member.get(), offset, SEEK_SET) == 0 &&
                                    zip_fread(member.get(), to, static_cast<zip_uint64_t>(count)) == count;
              errno = EIO;
              return is_whole;
            }};
  }

 private:
  static input_file::member_reader inflated(zip_file_t* member, const std::filesystem::path& name) {
    const std::shared_ptr<std::FILE> copy = file_handle(std::tmpfile());
    std::vector<std::byte> bytes(1 << 18);
    for (zip_int64_t count = 1; count > 0;) {
      count = zip_fread(member, bytes.data(), bytes.size());
      require_of(name, count >= 0, "is damaged: ", zip_file_strerror(member));
      const auto size = static_cast<std::size_t>(count);
      const bool is_kept =
          copy && std::fwrite(bytes.data(), 1, size, copy.get()) == size && std::fflush(copy.get()) == 0;
      require_of(name, is_kept, "cannot be inflated into a temporary file: ", last_system_error());
    }
    return
        [copy](index_t offset, index_t count, void* to) { return read_whole(::fileno(copy.get()), offset, count, to); };
  }

  struct discarder {
    void operator()(zip_t* archive) const { zip_discard(archive); }
  };

  std::filesystem::path path_;
  std::unique_ptr<zip_t, discarder> archive_;
  std::mutex reading_;
};

}  // namespace detail

/// Its arrays have the names of a folder's, as `numpy.savez(path, samples=..., positions=...)` gives them. Throws
/// `file_error`.
inline pulse_arrays open_npz(const std::filesystem::path& path) {
  const auto archive = std::make_shared<detail::zip_archive>(path);
  return pulse_arrays(detail::array_source{[&](const char* name) { return archive->holds(name); },
                                           [&](const char* name) { return npy_file(archive->open(name)); }});
}

}  // namespace aperture::io
