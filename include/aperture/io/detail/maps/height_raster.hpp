// The values of a one-band GeoTIFF, read a rectangle at a time.
#pragma once

#include <charconv>

#include "aperture/io/detail/maps/tiff.hpp"

namespace aperture::io::detail {

class height_raster {
 public:
  explicit height_raster(const std::filesystem::path& path) : file(path, -1, "rm") {
    const auto channels = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    file.require(channels == 1, "has ", channels, " bands, but heights need exactly one");
    const auto kind = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const auto bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    if (kind == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64))
      decode_ = bits == 32 ? decode<float> : decode<double>;
    if (kind == SAMPLEFORMAT_INT && (bits == 16 || bits == 32))
      decode_ = bits == 16 ? decode<std::int16_t> : decode<std::int32_t>;
    if (kind == SAMPLEFORMAT_UINT && (bits == 16 || bits == 32))
      decode_ = bits == 16 ? decode<std::uint16_t> : decode<std::uint32_t>;
    file.require(decode_ != nullptr, "must hold integers of 16 or 32 bits, or floats of 32 or 64");
    value_bytes_ = bits / 8;
    no_data_ = number_or(file.text(gdal_no_data_tag), not_a_number<double>());
    // Where a file declares no other no-data value, it is zeros that GDAL leaves out.
    absent_value_ = file.text(gdal_no_data_tag).empty() ? 0 : no_data_;
    scale_ = number_or(band_item("scale"), 1);
    offset_ = number_or(band_item("offset"), 0);
  }

  /// What GDAL has noted of the band in this role, or nothing.
  [[nodiscard]] std::string band_item(const std::string& role) const {
    const std::string all = file.text(gdal_metadata_tag);
    const std::size_t start = all.find('>', all.find("role=\"" + role + '"')) + 1;
    return start == 0 ? "" : all.substr(start, all.find('<', start) - start);
  }

  /// Voids are NaN. A tile is read at a time, or a row at a time from the start of its strip.
  void read(const rectangle& part, double metres_per_unit, host_view<double> heights) const {
    TIFF* tiff = file.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const extent piece =
        tiled ? extent{file.field<std::uint32_t>(TIFFTAG_TILEWIDTH), file.field<std::uint32_t>(TIFFTAG_TILELENGTH)}
              : extent{file.size().width, 1};
    const index_t strip = tiled ? piece.height : file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP);
    file.require(strip > 0 && piece.width > 0 && piece.width <= (1 << 26) / piece.height,
                 "is damaged: it is stored in pieces of ", piece);
    std::vector<std::byte> bytes(static_cast<std::size_t>(piece.area() * value_bytes_));
    for (index_t top = part.y / strip * strip; top < part.y + part.height; top += piece.height) {
      for (index_t left = part.x / piece.width * piece.width; left < part.x + part.width; left += piece.width) {
        const auto x = static_cast<std::uint32_t>(left);
        const auto y = static_cast<std::uint32_t>(top);
        // A sparse file stores nothing for a piece that is all void.
        const bool stored =
            TIFFGetStrileByteCount(tiff, tiled ? TIFFComputeTile(tiff, x, y, 0, 0) : TIFFComputeStrip(tiff, y, 0)) != 0;
        errno = 0;
        if (stored)
          file.check(
              (tiled ? TIFFReadTile(tiff, bytes.data(), x, y, 0, 0) : TIFFReadScanline(tiff, bytes.data(), y, 0)) > 0);
        for (index_t row = std::max(top, part.y); row < std::min(top + piece.height, part.y + part.height); ++row) {
          for (index_t column = std::max(left, part.x); column < std::min(left + piece.width, part.x + part.width);
               ++column) {
            const double value =
                stored ? decode_(bytes.data() + ((row - top) * piece.width + column - left) * value_bytes_)
                       : absent_value_;
            heights(column - part.x, row - part.y) = height_of(value) * metres_per_unit;
          }
        }
      }
    }
  }

  geotiff_handle file;

 private:
  template <class Stored>
  static double decode(const std::byte* bytes) {
    Stored value{};
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
  }

  static double number_or(const std::string& text, double otherwise) {
    std::from_chars(text.data() + std::min(text.find_first_not_of(" +"), text.size()), text.data() + text.size(),
                    otherwise);
    return otherwise;
  }

  /// SRTM's voids are -32768, whether or not a file declares that.
  [[nodiscard]] double height_of(double stored) const {
    const double height = stored * scale_ + offset_;
    const bool is_void = std::abs(stored - no_data_) <= 1e-7 * std::abs(no_data_) || height < -20000 || height > 1e6;
    return is_void ? not_a_number<double>() : height;
  }

  double (*decode_)(const std::byte*) = nullptr;
  index_t value_bytes_ = 0;
  double no_data_ = 0;
  double absent_value_ = 0;
  double scale_ = 1;
  double offset_ = 0;
};

}  // namespace aperture::io::detail
