// The parts of a GeoTIFF that libtiff alone does not know.
#pragma once

#include <geotiffio.h>
#include <xtiffio.h>

#include "examples/support/codecs/tiff_session.hpp"

namespace sar_image {

using geo_keys = std::unique_ptr<GTIF, decltype(&GTIFFree)>;

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): libgeotiff's callback is one
inline void keep_quiet(GTIF* /*keys*/, int /*level*/, const char* /*format*/, ...) {}

/// Empty if the file's keys are damaged.
inline geo_keys keys_of(const support::tiff_session& session) {
  return {GTIFNewEx(session.get(), keep_quiet, nullptr), &GTIFFree};
}

/// GDAL's tags, which hold text.
inline constexpr ttag_t gdal_metadata_tag = 42112;
inline constexpr ttag_t gdal_no_data_tag = 42113;

}  // namespace sar_image
