#include <algorithm>
#include <cstring>

#include "aperture/core/image.hpp"
#include "examples/sar_image/maps/geo_keys.hpp"
#include "examples/sar_image/maps/maps.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

using ap::index_t;

constexpr double no_height = std::numeric_limits<double>::quiet_NaN();

template <class Stored>
double decode(const std::byte* bytes) {
  Stored value{};
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

class geotiff_model final : public elevation_model {
 public:
  explicit geotiff_model(const std::filesystem::path& path)
      : file_(path), session_(path, "cannot be read as a GeoTIFF: ", [&] { return XTIFFOpen(path.c_str(), "rm"); }) {
    choose_decoder();
    read_keys();
    if (const std::string text = gdal_text(gdal_no_data_tag); !text.empty()) no_data_ = number_in(text, no_height);
    scale_ = gdal_item("scale", 1);
    offset_ = gdal_item("offset", 0);
  }

  void load(std::span<const ap::io::geodetic> places) override {
    ap::vec3 low{HUGE_VAL, HUGE_VAL, 0};
    ap::vec3 high = low * -1;
    for (const ap::io::geodetic& place : places) {
      const ap::vec3 at = pixel_of(place);
      low = {std::min(low.x, at.x), std::min(low.y, at.y), 0};
      high = {std::max(high.x, at.x), std::max(high.y, at.y), 0};
    }
    const auto within = [](double pixel, index_t count) {
      return static_cast<index_t>(std::clamp(pixel, 0., static_cast<double>(count)));
    };
    part_ = {within(low.x - 2, size_.width), within(low.y - 2, size_.height), 0, 0};
    part_.width = within(high.x + 4, size_.width) - part_.x;
    part_.height = within(high.y + 4, size_.height) - part_.y;
    heights_ = {};
    support::require_host_memory(4 * static_cast<double>(part_.width) * static_cast<double>(part_.height),
                                 file_.path().string());
    heights_ = ap::host_image<float>({part_.width, part_.height});
    if (heights_.size().area() > 0) read_part();
  }

  [[nodiscard]] double height_at(const ap::io::geodetic& place) const override {
    const ap::vec3 at = pixel_of(place) - ap::vec3{static_cast<double>(part_.x), static_cast<double>(part_.y), 0};
    const auto last_x = static_cast<double>(part_.width - 1);
    const auto last_y = static_cast<double>(part_.height - 1);
    if (heights_.size().area() == 0 || at.x < -0.5 || at.y < -0.5 || at.x > last_x + 0.5 || at.y > last_y + 0.5)
      return no_height;
    const double x = std::clamp(at.x, 0., last_x);
    const double y = std::clamp(at.y, 0., last_y);
    const auto along = [&](double row) {
      const auto post = [&](double column) {
        return double{heights_(static_cast<index_t>(column), static_cast<index_t>(row))};
      };
      return post(std::floor(x)) + (post(std::ceil(x)) - post(std::floor(x))) * (x - std::floor(x));
    };
    return along(std::floor(y)) + (along(std::ceil(y)) - along(std::floor(y))) * (y - std::floor(y));
  }

 private:
  static double number_in(const std::string& text, double otherwise) {
    const auto numbers = support::parse_numbers<double>(text, "");
    return numbers ? numbers->front() : otherwise;
  }

  /// Only some releases of libtiff know these tags, and the others give a count too.
  [[nodiscard]] std::string gdal_text(ttag_t tag) const {
    const TIFFField* known = TIFFFindField(session_.get(), tag, TIFF_ASCII);
    const char* text = nullptr;
    std::uint32_t count = 0;
    if (known == nullptr) return {};
    if (TIFFFieldPassCount(known) == 0) return TIFFGetField(session_.get(), tag, &text) != 0 ? text : "";
    return TIFFGetField(session_.get(), tag, &count, &text) != 0 ? std::string(text, ::strnlen(text, count)) : "";
  }

  [[nodiscard]] double gdal_item(const std::string& role, double otherwise) const {
    const std::string all = gdal_text(gdal_metadata_tag);
    const std::size_t start = all.find('>', all.find("role=\"" + role + '"')) + 1;
    return start == 0 ? otherwise : number_in(all.substr(start, all.find('<', start) - start), otherwise);
  }

  void choose_decoder() {
    const auto channels = session_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    file_.require(channels == 1, "has ", channels, " bands, but heights need exactly one");
    const auto kind = session_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const auto bits = session_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    if (kind == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64))
      decode_ = bits == 32 ? decode<float> : decode<double>;
    if (kind == SAMPLEFORMAT_INT && (bits == 16 || bits == 32))
      decode_ = bits == 16 ? decode<std::int16_t> : decode<std::int32_t>;
    if (kind == SAMPLEFORMAT_UINT && (bits == 16 || bits == 32))
      decode_ = bits == 16 ? decode<std::uint16_t> : decode<std::uint32_t>;
    file_.require(decode_ != nullptr, "must hold integers of 16 or 32 bits, or floats of 32 or 64");
    value_bytes_ = bits / 8;
  }

  void read_keys() {
    const geo_keys keys = keys_of(session_);
    file_.require(keys != nullptr, "has damaged GeoTIFF keys");
    const auto key = [&](geokey_t which, geocode_t otherwise) {
      GTIFKeyGet(keys.get(), which, &otherwise, 0, 1);
      return otherwise;
    };
    const auto place_of = [&](double x, double y) {
      file_.require(GTIFImageToPCS(keys.get(), &x, &y) != 0, "does not say where on the Earth it is");
      return ap::vec3{x, y, 0};
    };
    const double middle = key(GTRasterTypeGeoKey, RasterPixelIsArea) == RasterPixelIsPoint ? 0 : 0.5;
    first_ = place_of(middle, middle);
    file_.require(key(GTModelTypeGeoKey, 0) == ModelTypeGeographic &&
                      key(GeogAngularUnitsGeoKey, Angular_Degree) == Angular_Degree,
                  "is not in degrees of latitude and longitude; gdalwarp -t_srs EPSG:4979 converts it");
    const geocode_t vertical = key(VerticalCSTypeGeoKey, 0);
    constexpr geocode_t wgs84_in_3d = 4979;
    file_.require(vertical == 0 || vertical == wgs84_in_3d || vertical == VertCS_WGS_84_ellipsoid,
                  "has heights above a geoid (EPSG:", vertical,
                  "), but they must be above the ellipsoid; gdalwarp -t_srs EPSG:4979 converts them");
    file_.require(key(VerticalUnitsGeoKey, Linear_Meter) == Linear_Meter, "has heights that are not in metres");
    across_ = place_of(middle + 1, middle) - first_;
    down_ = place_of(middle, middle + 1) - first_;
    file_.require(std::isnormal(cross(across_, down_).z) && ap::detail::is_finite(first_), "has pixels of no size");
  }

  /// Whole numbers are the pixels' middles. A longitude may be counted either way round the Earth.
  [[nodiscard]] ap::vec3 pixel_of(const ap::io::geodetic& place) const {
    const double to_middle =
        (across_.x * static_cast<double>(size_.width - 1) + down_.x * static_cast<double>(size_.height - 1)) / 2;
    const ap::vec3 moved{std::remainder(place.longitude - first_.x - to_middle, 360.) + to_middle,
                         place.latitude - first_.y, 0};
    return ap::vec3{cross(moved, down_).z, cross(across_, moved).z, 0} * (1 / cross(across_, down_).z);
  }

  /// A tile at a time, or a row at a time from the start of its strip.
  void read_part() {
    TIFF* tiff = session_.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const ap::extent piece = tiled ? ap::extent{session_.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                                                session_.field<std::uint32_t>(TIFFTAG_TILELENGTH)}
                                   : ap::extent{size_.width, 1};
    const index_t strip = tiled ? piece.height : session_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP);
    file_.require(strip > 0 && piece.width > 0 && piece.width <= (1 << 26) / piece.height,
                  "is damaged: it is stored in pieces of ", piece);
    std::vector<std::byte> bytes(static_cast<std::size_t>(piece.area() * value_bytes_));
    for (index_t top = part_.y / strip * strip; top < part_.y + part_.height; top += piece.height) {
      for (index_t left = part_.x / piece.width * piece.width; left < part_.x + part_.width; left += piece.width) {
        const auto y = static_cast<std::uint32_t>(top);
        session_.check_quiet([&] {
          return (tiled ? TIFFReadTile(tiff, bytes.data(), static_cast<std::uint32_t>(left), y, 0, 0)
                        : TIFFReadScanline(tiff, bytes.data(), y, 0)) > 0;
        });
        keep(bytes.data(), {left, top, piece.width, piece.height});
      }
    }
  }

  void keep(const std::byte* bytes, const ap::rectangle& piece) {
    for (index_t y = std::max(piece.y, part_.y); y < std::min(piece.y + piece.height, part_.y + part_.height); ++y) {
      for (index_t x = std::max(piece.x, part_.x); x < std::min(piece.x + piece.width, part_.x + part_.width); ++x) {
        const double stored = decode_(bytes + ((y - piece.y) * piece.width + x - piece.x) * value_bytes_);
        // SRTM's voids are -32768, whether or not a file declares that.
        const double height = stored * scale_ + offset_;
        const bool is_void =
            std::abs(stored - no_data_) <= 1e-7 * std::abs(no_data_) || height < -20000 || height > 1e6;
        heights_(x - part_.x, y - part_.y) = static_cast<float>(is_void ? no_height : height);
      }
    }
  }

  ap::io::detail::input_file file_;
  support::tiff_session session_;
  ap::extent size_{session_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                   session_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
  double (*decode_)(const std::byte*) = nullptr;
  index_t value_bytes_ = 0;
  double no_data_ = no_height;
  double scale_ = 1;
  double offset_ = 0;
  ap::vec3 first_;  // (longitude, latitude) of the first pixel, and the steps from it
  ap::vec3 across_;
  ap::vec3 down_;
  ap::rectangle part_{};
  ap::host_image<float> heights_;
};

}  // namespace

std::unique_ptr<elevation_model> open_elevation_model(const std::filesystem::path& path) {
  return std::make_unique<geotiff_model>(path);
}

}  // namespace sar_image
