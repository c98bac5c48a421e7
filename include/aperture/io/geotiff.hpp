// Maps as tiled GeoTIFFs with overviews. Needs libgeotiff: link `aperture::maps`.
#pragma once

#include <algorithm>

#include "aperture/io/detail/maps/block_file.hpp"
#include "aperture/io/detail/maps/tiff.hpp"
#include "aperture/io/image_area.hpp"
#include "aperture/sar/job_options.hpp"

namespace aperture::io {

struct geotiff_notes {
  /// Names and values, which GDAL shows as the file's metadata.
  std::vector<std::pair<std::string, std::string>> metadata{};
  /// The tag ImageDescription.
  std::string description{};
};

/// Writes the tiles of `sar::form_tiles`, as amplitudes or complex values. NaN is no-data, and takes no room where it
/// fills a block of 256 x 256. Overviews hold amplitudes in either case. It becomes a BigTIFF if it must. Every member
/// throws `file_error`.
template <real T>
class geotiff_writer {
 public:
  /// `file` must be empty, and outlive this. Throws `argument_error` unless the map is north up.
  geotiff_writer(output_file& file, const map_grid& map, bool complex_values = false)
      : file_(file),
        map_(map),
        complex_(complex_values),
        blocks_(file, complex_values ? 2 : 1),
        layers_{{map.pixels.size}} {
    const vec3 across = map.pixels.column_step;
    const vec3 down = map.pixels.row_step;
    detail::require(across.x > 0 && across.y == 0 && down.x == 0 && down.y < 0, "GeoTIFF: the steps ", across, " and ",
                    down, " are not east and south");
    constexpr std::size_t most_layers = 9;
    for (extent size = map.pixels.size;
         std::max(size.width, size.height) > 2 * blocks_.side && layers_.size() < most_layers;) {
      size = {detail::divide_up(size.width, 2), detail::divide_up(size.height, 2)};
      layers_.push_back({size});
    }
  }

  /// What it needs of each tile.
  [[nodiscard]] sar::tile_contents contents() const {
    return {.values = complex_,
            .amplitudes = !complex_ || layers_.size() > 1,
            .overviews = static_cast<int>(layers_.size()) - 1};
  }

  /// Throws `argument_error` if the tile lacks some of that, or lies outside the map.
  APERTURE_HIDDEN void write(const sar::image_tile<T>& tile) {
    const rectangle& place = tile.place;
    detail::require(detail::is_inside(place, map_.pixels.size) &&
                        (complex_ ? tile.values.size() : tile.amplitudes.size()) == extent{place.width, place.height} &&
                        tile.overviews.size() + 1 >= layers_.size(),
                    "GeoTIFF: a tile is outside the map, or lacks some of what `contents` asks for");
    if (complex_)
      blocks_.write(
          layers_[0], place.x, place.y,
          {reinterpret_cast<const T*>(tile.values.data()), {2 * place.width, place.height}, tile.values.pitch()}, 2);
    if (!complex_) blocks_.write(layers_[0], place.x, place.y, tile.amplitudes, 1);
    for (std::size_t level = 1; level < layers_.size(); ++level)
      blocks_.write(layers_[level], place.x >> level, place.y >> level, tile.overviews[level - 1], 1);
  }

  /// Writes the directories. The file can then be committed.
  APERTURE_HIDDEN void finish(const geotiff_notes& notes = {}) {
    for (detail::block_layer& layer : layers_) blocks_.place_empty_blocks(layer);
    const bool is_big = ::lseek(file_.descriptor(), 0, SEEK_END) > 4'200'000'000;
    ::lseek(file_.descriptor(), 0, SEEK_SET);
    const detail::geotiff_handle tiff(file_.path(), ::dup(file_.descriptor()), is_big ? "w8" : "w");
    for (const detail::block_layer& layer : layers_) {
      describe_pixels(tiff, layer);
      if (&layer == layers_.data()) describe_map(tiff, notes);
      tiff.check(TIFFWriteDirectory(tiff.get()) != 0);
    }
  }

 private:
  void describe_pixels(const detail::geotiff_handle& tiff, const detail::block_layer& layer) const {
    const auto set = [&](ttag_t tag, index_t value) {
      tiff.check(TIFFSetField(tiff.get(), tag, static_cast<std::uint32_t>(value)) != 0);
    };
    if (&layer != layers_.data()) set(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    set(TIFFTAG_IMAGEWIDTH, layer.size.width);
    set(TIFFTAG_IMAGELENGTH, layer.size.height);
    set(TIFFTAG_TILEWIDTH, layer.side);
    set(TIFFTAG_TILELENGTH, layer.side);
    set(TIFFTAG_SAMPLESPERPIXEL, 1);
    set(TIFFTAG_BITSPERSAMPLE, (complex_ ? 16 : 8) * index_t{sizeof(T)});
    set(TIFFTAG_SAMPLEFORMAT, complex_ ? SAMPLEFORMAT_COMPLEXIEEEFP : SAMPLEFORMAT_IEEEFP);
    set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    tiff.set_text(detail::gdal_no_data_tag, "nan");

    // The blocks are in the file already, so libtiff's tables of them are filled in directly.
    tiff.check(TIFFWriteCheck(tiff.get(), 1, "GeoTIFF") != 0);
    std::ranges::copy(layer.places, tiff.field<std::uint64_t*>(TIFFTAG_TILEOFFSETS));
    std::fill_n(tiff.field<std::uint64_t*>(TIFFTAG_TILEBYTECOUNTS), layer.places.size(), blocks_.block_bytes());
  }

  void describe_map(const detail::geotiff_handle& tiff, const geotiff_notes& notes) const {
    const sar::plane& pixels = map_.pixels;
    const vec3 corner = pixels.origin - (pixels.column_step + pixels.row_step) * 0.5;
    const double scale[] = {pixels.column_step.x, -pixels.row_step.y, 0};
    const double tie_point[] = {0, 0, 0, corner.x, corner.y, 0};
    TIFFSetField(tiff.get(), TIFFTAG_GEOPIXELSCALE, 3, scale);
    TIFFSetField(tiff.get(), TIFFTAG_GEOTIEPOINTS, 6, tie_point);
    const auto keys = tiff.keys();
    GTIFKeySet(keys.get(), GTModelTypeGeoKey, TYPE_SHORT, 1, ModelTypeProjected);
    GTIFKeySet(keys.get(), GTRasterTypeGeoKey, TYPE_SHORT, 1, RasterPixelIsArea);
    GTIFKeySet(keys.get(), ProjectedCSTypeGeoKey, TYPE_SHORT, 1, map_.epsg);
    tiff.check(GTIFWriteKeys(keys.get()) != 0);

    std::string items;
    for (const auto& [name, value] : notes.metadata)
      items += "<Item name=\"" + escaped(name) + "\">" + escaped(escaped(value)) +
               "</Item>";  // GDAL unescapes a value twice.
    if (!items.empty()) tiff.set_text(detail::gdal_metadata_tag, "<GDALMetadata>" + items + "</GDALMetadata>");
    if (!notes.description.empty()) tiff.set_text(TIFFTAG_IMAGEDESCRIPTION, notes.description);
  }

  static std::string escaped(const std::string& text) {
    std::string safe;
    for (const char letter : text)
      safe += letter == '&'   ? "&amp;"
              : letter == '<' ? "&lt;"
              : letter == '>' ? "&gt;"
              : letter == '"' ? "&quot;"
                              : std::string(1, letter);
    return safe;
  }

  output_file& file_;
  map_grid map_;
  bool complex_;
  detail::block_file<T> blocks_;
  std::vector<detail::block_layer> layers_;
};

/// The grid of a GeoTIFF, at a height of 0, and its `geotiff_notes::description`. Throws `file_error` unless it is on a
/// map that has an EPSG code.
inline std::pair<map_grid, std::string> read_map_grid(const std::filesystem::path& path) {
  const detail::geotiff_handle tiff(path, -1, "rm");
  const auto [first, across, down] = tiff.placement();
  const int epsg = tiff.key(ProjectedCSTypeGeoKey);
  tiff.require(epsg != 0 && epsg != KvUserDefined, "is not on a projected map that has an EPSG code");
  return {{epsg, {tiff.size(), first, across, down}}, tiff.text(TIFFTAG_IMAGEDESCRIPTION)};
}

}  // namespace aperture::io
