#include "examples/sar_image/maps/geo_keys.hpp"
#include "examples/sar_image/maps/maps.hpp"

namespace sar_image {
namespace {

class libtiff_writer final : public geotiff_writer {
 public:
  libtiff_writer(ap::io::output_file& file, const geotiff_layout& layout)
      : pixel_bytes_(layout.number_bytes * (layout.complex ? 2 : 1)),
        session_(file.path(), "cannot be written as a GeoTIFF: ", [&] {
          const bool big = static_cast<double>(layout.size.area()) * pixel_bytes_ > 4e9;
          return XTIFFFdOpen(::dup(file.descriptor()), file.path().c_str(), big ? "w8" : "w");
        }) {
    describe_pixels(layout);
    describe_map(layout);
  }

  /// The file has this machine's byte order, so libtiff leaves the pixels as they are.
  void write_row(const void* pixels) override {
    check(TIFFWriteScanline(session_.get(), const_cast<void*>(pixels), row_++, 0) == 1);
  }

  void finish() override { check(TIFFWriteDirectory(session_.get()) != 0); }

 private:
  /// libtiff does not say why a write failed.
  void check(bool succeeded) const {
    if (!succeeded && (errno == ENOSPC || errno == EFBIG || errno == EDQUOT))
      ap::io::detail::require_of(TIFFFileName(session_.get()), false,
                                 "cannot be written: ", ap::io::detail::last_system_error());
    session_.check(succeeded);
  }

  void describe_pixels(const geotiff_layout& layout) const {
    TIFF* tiff = session_.get();
    const ap::index_t strip_rows = ap::detail::divide_up(ap::index_t{1} << 16, layout.size.width * pixel_bytes_);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(layout.size.width));
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(layout.size.height));
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * pixel_bytes_);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, layout.complex ? SAMPLEFORMAT_COMPLEXIEEEFP : SAMPLEFORMAT_IEEEFP);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(strip_rows));

    static std::string name = "GDALNoDataValue";
    static const TIFFFieldInfo no_data{gdal_no_data_tag, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0,
                                       name.data()};
    if (TIFFFindField(tiff, gdal_no_data_tag, TIFF_ANY) == nullptr) TIFFMergeFieldInfo(tiff, &no_data, 1);
    TIFFSetField(tiff, gdal_no_data_tag, "nan");
  }

  void describe_map(const geotiff_layout& layout) const {
    const double scale[] = {layout.spacing, layout.spacing, 0};
    const double corner[] = {0, 0, 0, layout.origin.x - layout.spacing / 2, layout.origin.y + layout.spacing / 2, 0};
    TIFFSetField(session_.get(), TIFFTAG_GEOPIXELSCALE, 3, scale);
    TIFFSetField(session_.get(), TIFFTAG_GEOTIEPOINTS, 6, corner);
    const geo_keys keys = keys_of(session_);
    session_.check(keys != nullptr);
    GTIFKeySet(keys.get(), GTModelTypeGeoKey, TYPE_SHORT, 1, ModelTypeProjected);
    GTIFKeySet(keys.get(), GTRasterTypeGeoKey, TYPE_SHORT, 1, RasterPixelIsArea);
    GTIFKeySet(keys.get(), ProjectedCSTypeGeoKey, TYPE_SHORT, 1, layout.epsg);
    session_.check(GTIFWriteKeys(keys.get()) != 0);
  }

  int pixel_bytes_;
  support::tiff_session session_;
  std::uint32_t row_ = 0;
};

}  // namespace

std::unique_ptr<geotiff_writer> begin_geotiff(ap::io::output_file& file, const geotiff_layout& layout) {
  return std::make_unique<libtiff_writer>(file, layout);
}

}  // namespace sar_image
