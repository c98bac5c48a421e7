#include <unistd.h>

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/codecs/tiff_tags.hpp"

namespace support {
namespace {

void describe_page(TIFF* tiff, const raster_shape& shape, ap::index_t strip_rows) {
  const int kind = shape.type >= sample_type::float16 ? SAMPLEFORMAT_IEEEFP
                   : shape.type == sample_type::int16 ? SAMPLEFORMAT_INT
                                                      : SAMPLEFORMAT_UINT;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(shape.size.width));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(shape.size.height));
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, shape.channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * shape.sample_bytes()));
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, kind);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(strip_rows));
}

}  // namespace

void write_tiff(output_file& file, const raster& image) {
  const raster_shape& shape = image.shape();
  const std::size_t tag_bytes = 4096 + 16 * static_cast<std::size_t>(shape.channels) +
                                image.stored().icc_profile.size() + 8 * image.stored().place.tie_points.size();
  const bool big = shape.bytes() + static_cast<double>(tag_bytes) * static_cast<double>(shape.frames) > 4e9;
  const tiff_session session(file.path(), "cannot be written as TIFF: ", [&] {
    return TIFFFdOpen(::dup(file.descriptor()), file.path().c_str(), big ? "w8" : "w");
  });
  const ap::index_t strip_rows = std::min(1 + ((1 << 18) - 1) / shape.row_bytes(), shape.size.height);
  for (ap::index_t frame = 0; frame < shape.frames; ++frame) {
    describe_page(session.get(), shape, strip_rows);
    write_annotations(session, image);
    for (ap::index_t y = 0; y < shape.size.height; y += strip_rows) {
      const ap::index_t bytes = std::min(strip_rows, shape.size.height - y) * shape.row_bytes();
      session.check(TIFFWriteRawStrip(session.get(), static_cast<std::uint32_t>(y / strip_rows),
                                      const_cast<std::byte*>(image.row(y, frame)), bytes) == bytes);
    }
    session.check(TIFFWriteDirectory(session.get()) != 0);
  }
}

}  // namespace support
