// What sar_image needs of PROJ and libgeotiff. In a build without them, each function here throws.
#pragma once

#include <memory>
#include <span>

#include "aperture/core/view.hpp"
#include "aperture/io/earth.hpp"
#include "aperture/io/output_file.hpp"

namespace sar_image {

namespace ap = aperture;

/// Map coordinates are (easting, northing, 0), in metres. It serves one thread at a time.
struct projection {
  virtual ~projection() = default;
  [[nodiscard]] virtual int epsg() const = 0;
  [[nodiscard]] virtual ap::vec3 to_map(const ap::io::geodetic& place) const = 0;
  [[nodiscard]] virtual ap::io::geodetic to_place(const ap::vec3& on_map) const = 0;
};

/// The UTM zone of a place, or near a pole its polar stereographic map.
std::unique_ptr<projection> projection_at(const ap::io::geodetic& place);

struct elevation_model {
  virtual ~elevation_model() = default;
  /// Reads the part that holds these places, in place of the part before.
  virtual void load(std::span<const ap::io::geodetic> places) = 0;
  /// Bilinear, or NaN where the model has none. Several threads may call it at once.
  [[nodiscard]] virtual double height_at(const ap::io::geodetic& place) const = 0;
};

/// A GeoTIFF in latitude and longitude. Throws `file_error` for any other.
std::unique_ptr<elevation_model> open_elevation_model(const std::filesystem::path& path);

struct geotiff_layout {
  ap::extent size;
  int epsg;
  /// Of the first pixel's middle. Rows run from north to south.
  ap::vec3 origin;
  double spacing;
  bool complex;
  /// Of a real number: 4 or 8.
  int number_bytes;
};

struct geotiff_writer {
  virtual ~geotiff_writer() = default;
  virtual void write_row(const void* pixels) = 0;
  virtual void finish() = 0;
};

/// It is a BigTIFF if it must be.
std::unique_ptr<geotiff_writer> begin_geotiff(ap::io::output_file& file, const geotiff_layout& layout);

}  // namespace sar_image
