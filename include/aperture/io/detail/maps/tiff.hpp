// An open GeoTIFF, with what libtiff has said about it, and the tags that GDAL adds.
#pragma once

#include <geo_normalize.h>
#include <geotiffio.h>
#include <xtiffio.h>

#include <array>
#include <cstring>

#include "aperture/core/vec3.hpp"
#include "aperture/io/detail/input_file.hpp"

namespace aperture::io::detail {

/// They hold text.
inline constexpr ttag_t gdal_metadata_tag = 42112;
inline constexpr ttag_t gdal_no_data_tag = 42113;

class geotiff_handle {
 public:
  /// It takes `descriptor`, or with -1 opens `path` to read.
  geotiff_handle(std::filesystem::path path, int descriptor, const char* mode)
      : path_(std::move(path)),
        blame_(descriptor < 0 ? "cannot be read as a GeoTIFF: " : "cannot be written as a GeoTIFF: ") {
    XTIFFInitialize();
    if (descriptor < 0) static_cast<void>(input_file(path_));
#if TIFFLIB_VERSION >= 20221213  // Before that the only handlers are the whole program's, which are not ours to set.
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   &TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), remember, first_error_.get());
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), remember, nullptr);
    tiff_.reset(descriptor < 0 ? TIFFOpenExt(path_.c_str(), mode, options.get())
                               : TIFFFdOpenExt(descriptor, path_.c_str(), mode, options.get()));
#else
    tiff_.reset(descriptor < 0 ? TIFFOpen(path_.c_str(), mode) : TIFFFdOpen(descriptor, path_.c_str(), mode));
#endif
    if (!tiff_ && descriptor >= 0) ::close(descriptor);
    check(tiff_ != nullptr);
    first_error_->clear();  // It also complains of tags that it could do without.
  }

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  template <class... Parts>
  void require(bool condition, const Parts&... cause) const {
    require_of(path_, condition, cause...);
  }

  /// libtiff does not say why a write failed.
  void check(bool succeeded) const {
    require(succeeded || (errno != ENOSPC && errno != EFBIG && errno != EDQUOT),
            "cannot be written: ", last_system_error());
    require(succeeded, blame_, first_error_->empty() ? "it ends too soon" : *first_error_);
  }

  template <class Value>
  [[nodiscard]] Value field(ttag_t tag) const {
    Value value{};
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }
  [[nodiscard]] extent size() const {
    return {field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
  }

  /// Only some releases of libtiff know GDAL's tags, and the others give a count too.
  [[nodiscard]] std::string text(ttag_t tag) const {
    const TIFFField* known = TIFFFindField(get(), tag, TIFF_ASCII);
    const char* letters = nullptr;
    std::uint32_t count = 0;
    if (known == nullptr) return {};
    if (TIFFFieldPassCount(known) == 0) return TIFFGetField(get(), tag, &letters) != 0 ? letters : "";
    return TIFFGetField(get(), tag, &count, &letters) != 0 ? std::string(letters, ::strnlen(letters, count)) : "";
  }

  void set_text(ttag_t tag, const std::string& letters) const {
    static char name[] = "GDAL";
    const TIFFFieldInfo about{tag, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name};
    if (TIFFFindField(get(), tag, TIFF_ANY) == nullptr) TIFFMergeFieldInfo(get(), &about, 1);
    check(TIFFSetField(get(), tag, letters.c_str()) != 0);
  }

  [[nodiscard]] std::unique_ptr<GTIF, decltype(&GTIFFree)> keys() const {
    std::unique_ptr<GTIF, decltype(&GTIFFree)> found(GTIFNewEx(get(), keep_quiet, nullptr), &GTIFFree);
    require(found != nullptr, "has damaged GeoTIFF keys");
    return found;
  }

  /// 0 if it has none.
  [[nodiscard]] int key(geokey_t which) const {
    geocode_t value = 0;
    GTIFKeyGet(keys().get(), which, &value, 0, 1);
    return value;
  }

  /// The first pixel's middle in the file's own coordinates, and the steps to the next column and the next row.
  [[nodiscard]] std::array<vec3, 3> placement() const {
    const double middle = key(GTRasterTypeGeoKey) == RasterPixelIsPoint ? 0 : 0.5;
    const auto place_of = [&](double x, double y) {
      require(GTIFImageToPCS(keys().get(), &x, &y) != 0, "does not say where on the Earth it is");
      return vec3{x, y, 0};
    };
    const vec3 first = place_of(middle, middle);
    std::array<vec3, 3> found{first, place_of(middle + 1, middle) - first, place_of(middle, middle + 1) - first};
    // Those differences have lost digits.
    std::uint16_t count = 0;
    if (const double* scale = nullptr; TIFFGetField(get(), TIFFTAG_GEOPIXELSCALE, &count, &scale) != 0 && count >= 2)
      found = {first, vec3{scale[0], 0, 0}, vec3{0, -scale[1], 0}};
    require(std::isnormal(cross(found[1], found[2]).z) && is_finite(first), "has pixels of no size");
    return found;
  }

 private:
  // NOLINTNEXTLINE(modernize-avoid-variadic-functions): libgeotiff's callback is one
  static void keep_quiet(GTIF* /*keys*/, int /*level*/, const char* /*format*/, ...) {}

  static int remember(TIFF* /*tiff*/, void* first, const char* /*module*/, const char* format, va_list values) {
    auto* text = static_cast<std::string*>(first);
    char line[400];
    if (text != nullptr && text->empty() && std::vsnprintf(line, sizeof line, format, values) > 0) *text = line;
    return 1;
  }

  std::filesystem::path path_;
  const char* blame_;
  std::unique_ptr<std::string> first_error_ = std::make_unique<std::string>();
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, &TIFFClose};
};

}  // namespace aperture::io::detail
