// An open TIFF, and what libtiff has said about it.
#pragma once

#include <tiffio.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "examples/support/text.hpp"

namespace support {

/// libtiff's handlers are global, so sessions belong to one thread.
class tiff_session {
 public:
  template <class Open>
  tiff_session(std::filesystem::path path, const char* blame, const Open& open)
      : path_(std::move(path)), blame_(blame) {
    first_error().clear();
    TIFFSetErrorHandler(remember);
    // Unknown tags and the like are harmless. A decoder's warning means that it made up pixels.
    TIFFSetWarningHandler([](const char* module, const char* format, va_list values) {
      const std::string_view name = module == nullptr ? "" : module;
      if (name == "JPEGLib" || name.starts_with("Fax")) remember(module, format, values);
    });
    tiff_.reset(open());
    check(tiff_ != nullptr);
    first_error().clear();  // It also complains of tags that it could do without.
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  template <class Value>
  [[nodiscard]] Value field(ttag_t tag, Value otherwise = {}) const {
    TIFFGetFieldDefaulted(get(), tag, &otherwise);
    return otherwise;
  }

  void check(bool succeeded) const {
    require_of(path_, succeeded, blame_, first_error().empty() ? "it ends too soon" : first_error());
  }

  /// For a call that may report a failure and still return success.
  template <class Call>
  void check_quiet(const Call& call) const {
    first_error().clear();
    const bool succeeded = call();
    check(succeeded && first_error().empty());
  }

 private:
  static std::string& first_error() {
    static std::string text;
    return text;
  }

  static void remember(const char* /*module*/, const char* format, va_list values) {
    std::array<char, 400> text{};
    if (std::vsnprintf(text.data(), text.size(), format, values) > 0 && first_error().empty())
      first_error() = text.data();
  }

  std::filesystem::path path_;
  const char* blame_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, &TIFFClose};
};

}  // namespace support
