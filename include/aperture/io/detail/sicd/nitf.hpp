// The NITF 2.1 container of a SICD: a header, the rows in one or more image segments, and the XML in a data extension.
#pragma once

#include <array>
#include <ctime>
#include <iomanip>
#include <sstream>

#include "aperture/io/earth.hpp"
#include "aperture/io/output_file.hpp"

namespace aperture::io::detail {

/// In UTC.
inline std::string time_text(std::time_t time, const char* format) {
  std::tm parts{};
  ::gmtime_r(&time, &parts);
  return message(std::put_time(&parts, format));
}

struct nitf_facts {
  std::string title;
  std::string collector;
  /// As the XML has it. Its first letter marks each header.
  std::string classification;
  std::time_t collected;
  std::time_t created;
  /// The first row's first and last pixels, and then the last row's last and first.
  std::array<geodetic, 4> corners;
  std::string version;
  std::string version_date;
};

/// Fields have fixed widths, and hold printable ASCII alone.
class nitf_fields {
 public:
  nitf_fields& text(std::string_view value, std::size_t width = 0) {
    std::string field(value);
    if (width > 0) field.resize(width, ' ');
    for (const char letter : field) bytes += letter >= ' ' && letter <= '~' ? letter : '?';
    return *this;
  }
  nitf_fields& number(index_t value, int width) { return text(message(std::setfill('0'), std::setw(width), value)); }
  nitf_fields& security(const std::string& classification) {
    return text(classification.find_first_of("TSCR") == 0 ? classification.substr(0, 1) : "U", 167);
  }

  std::string bytes;
};

class nitf_layout {
 public:
  static constexpr index_t pixel_bytes = 8;

  /// The standard's limit for a segment is the default.
  explicit nitf_layout(extent size, index_t most_segment_bytes = 9'999'999'998)
      : size_(size), segment_rows_(size.height) {
    require(size.width >= 1 && size.height >= 1 && size.width <= 1'000'000 && size.height <= 1'000'000 &&
                size.area() <= 100'000'000'000,
            "SICD: the image is ", size, ", but each side must be from 1 to a million, with at most 10^11 pixels");
    if (size.area() * pixel_bytes > most_segment_bytes)
      segment_rows_ = std::min<index_t>(most_segment_bytes / row_bytes(), 99'999);
  }

  [[nodiscard]] index_t offset_of(index_t row) const {
    return header_bytes() + (row / segment_rows_ + 1) * subheader_bytes + row * row_bytes();
  }

  /// Everything but the pixels.
  void write(output_file& file, const nitf_facts& facts, const std::string& xml) const {
    const auto put = [&](index_t offset, const std::string& bytes) {
      file.write_at(offset, bytes.data(), std::ssize(bytes));
    };
    for (index_t segment = 0; segment < segments(); ++segment)
      put(offset_of(segment * segment_rows_) - subheader_bytes, image_subheader(segment, facts));
    const index_t end = offset_of(size_.height - 1) + row_bytes();
    const std::string extension = extension_subheader(facts);
    put(end, extension + xml);
    put(0, file_header(facts, end + std::ssize(extension) + std::ssize(xml), std::ssize(extension), std::ssize(xml)));
  }

 private:
  static constexpr index_t subheader_bytes = 512;

  [[nodiscard]] index_t row_bytes() const { return size_.width * pixel_bytes; }
  [[nodiscard]] index_t segments() const { return divide_up(size_.height, segment_rows_); }
  [[nodiscard]] index_t header_bytes() const { return 401 + 16 * segments(); }
  [[nodiscard]] index_t rows_in(index_t segment) const {
    return std::min(segment_rows_, size_.height - segment * segment_rows_);
  }

  [[nodiscard]] int complexity_level(index_t file_bytes) const {
    const index_t side = std::max(size_.width, size_.height);
    const index_t mebibytes = file_bytes >> 20;
    if (side <= 2048 && mebibytes < 50) return 3;
    if (side <= 8192 && mebibytes < 1024) return 5;
    if (side <= 65536 && mebibytes < 2048) return 6;
    return mebibytes < 10240 ? 7 : 9;
  }

  [[nodiscard]] std::string file_header(const nitf_facts& facts, index_t file_bytes, index_t extension_bytes,
                                        index_t xml_bytes) const {
    nitf_fields out;
    out.text("NITF02.10").number(complexity_level(file_bytes), 2).text("BF01").text("aperture", 10);
    out.text(time_text(facts.created, "%Y%m%d%H%M%S")).text("SICD: " + facts.title, 80).security(facts.classification);
    out.number(0, 5 + 5 + 1).bytes.append(3, '\0');  // no count of copies, no encryption, and a black background
    out.text("", 24 + 18).number(file_bytes, 12).number(header_bytes(), 6).number(segments(), 3);
    for (index_t segment = 0; segment < segments(); ++segment)
      out.number(subheader_bytes, 6).number(rows_in(segment) * row_bytes(), 10);
    out.number(0, 3 + 3 + 3);  // no graphics or text
    out.number(1, 3).number(extension_bytes, 4).number(xml_bytes, 9);
    return out.number(0, 3 + 5 + 5).bytes;  // no other extensions
  }

  [[nodiscard]] std::string image_subheader(index_t segment, const nitf_facts& facts) const {
    const index_t rows = rows_in(segment);
    nitf_fields out;
    out.text("IMSICD").number(segments() == 1 ? 0 : segment + 1, 3).text("", 3);
    out.text(time_text(facts.collected, "%Y%m%d%H%M%S")).text("", 17).text("SICD: " + facts.title, 80);
    out.security(facts.classification).text("0").text(facts.collector, 42).number(rows, 8).number(size_.width, 8);
    out.text("R", 3).text("NODISPLY").text("SAR", 8).text("32R");
    out.text("G" + corners_text(segment, facts.corners)).text("0NC2");  // no comments or compression, and two bands
    for (const char* band : {"I", "Q"}) out.text("", 2).text(band, 6).text("N", 4).text("0");
    out.text("0P").number(1, 4).number(1, 4);  // one block, interleaved by pixel
    out.number(size_.width > 8192 ? 0 : size_.width, 4).number(rows > 8192 ? 0 : rows, 4).text("32");
    out.number(segment + 1, 3)
        .number(segment, 3)
        .number(segment == 0 ? 0 : segment_rows_, 5)
        .number(0, 5);  // under the one before
    return out.text("1.0", 4).number(0, 5 + 5).bytes;
  }

  /// In whole seconds of arc. A segment's lie on the straight lines between the image's.
  [[nodiscard]] std::string corners_text(index_t segment, const std::array<geodetic, 4>& corners) const {
    nitf_fields out;
    const auto angle = [&](double degrees, int digits, const char* if_positive, const char* if_negative) {
      const index_t seconds = std::llround(std::abs(degrees) * 3600);
      out.number(seconds / 3600, digits)
          .number(seconds / 60 % 60, 2)
          .number(seconds % 60, 2)
          .text(degrees < 0 ? if_negative : if_positive);
    };
    const auto on_ellipsoid = [&](std::size_t which) {
      return to_earth_centered({corners[which].latitude, corners[which].longitude});
    };
    for (std::size_t corner = 0; corner < 4; ++corner) {
      const index_t row = std::min((segment + (corner < 2 ? 0 : 1)) * segment_rows_, size_.height - 1);
      const double share = static_cast<double>(row) / static_cast<double>(std::max<index_t>(size_.height - 1, 1));
      const std::size_t top = corner < 2 ? corner : 3 - corner;
      const geodetic place = to_geodetic(on_ellipsoid(top) * (1 - share) + on_ellipsoid(3 - top) * share);
      angle(place.latitude, 2, "N", "S");
      angle(place.longitude, 3, "E", "W");
    }
    return out.bytes;
  }

  static std::string extension_subheader(const nitf_facts& facts) {
    nitf_fields out;
    out.text("DE").text("XML_DATA_CONTENT", 25).text("01").security(facts.classification).text("0773");
    out.text("99999").text("XML", 8).text(time_text(facts.created, "%Y-%m-%dT%H:%M:%SZ")).text("", 40);  // no checksum
    out.text("SICD Volume 1 Design & Implementation Description Document", 60).text(facts.version, 10);
    out.text(facts.version_date, 20).text("urn:SICD:" + facts.version, 120);
    for (std::size_t corner = 0; corner <= 4; ++corner)
      out.text(message(std::setiosflags(std::ios::fixed | std::ios::showpos | std::ios::internal), std::setfill('0'),
                       std::setprecision(8), std::setw(12), facts.corners[corner % 4].latitude, std::setw(13),
                       facts.corners[corner % 4].longitude));
    return out.text("", 25 + 20 + 120 + 200).bytes;
  }

  extent size_;
  index_t segment_rows_;
};

}  // namespace aperture::io::detail
