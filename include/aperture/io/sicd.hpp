// Sensor Independent Complex Data: the complex image of a CPHD collection, in a NITF file. Needs pugixml: link
// `aperture::cphd`.
#pragma once

#include "aperture/io/cphd.hpp"
#include "aperture/io/detail/sicd/metadata.hpp"

namespace aperture::io {

/// Writes the tiles of `sar::form_tiles`, as pairs of `float`. NaN becomes 0. Over 10 GB, the rows are split into
/// segments. Every member throws `file_error`.
class sicd_writer {
 public:
  /// `file` must be empty, and outlive this. `data` is the collection of `source`, or a part of that. `pixels` is
  /// Earth-centred: its rows follow each other away from the radar, and `cross(row_step, column_step)` points up.
  ///
  /// Throws `argument_error` for another plane, pixels that are coarser than the resolution, or a collection that lacks
  /// its times.
  sicd_writer(output_file& file, const cphd_file& source, const sar::collection& data, const sar::plane& pixels)
      : file_(file),
        size_(pixels.size),
        layout_(pixels.size),
        metadata_(source.description(), source.channel().polarization, data, pixels) {}

  /// Throws `argument_error` if the tile has no values, or lies outside the image.
  template <real T>
  APERTURE_HIDDEN void write(const sar::image_tile<T>& tile) {
    const rectangle& place = tile.place;
    detail::require(detail::is_inside(place, size_) && tile.values.size() == extent{place.width, place.height},
                    "SICD: a tile is outside the image, or has no values");
    const auto stored = [](T part) {
      const float single = detail::is_finite(part) ? static_cast<float>(part) : 0;
      return detail::from_big_endian<std::uint32_t>(
          reinterpret_cast<const std::byte*>(&single));  // which swaps either way
    };
    detail::parallel_for(cpu{}.thread_count(), place.height, [&](index_t row, int /*worker*/) {
      host_image<std::uint32_t> words({2, place.width});
      for (index_t x = 0; x < place.width; ++x)
        words(0, x) = stored(tile.values(x, row).re), words(1, x) = stored(tile.values(x, row).im);
      file_.write_at(layout_.offset_of(place.y + row) + place.x * detail::nitf_layout::pixel_bytes, words.data(),
                     words.bytes());
    });
  }

  /// Writes the headers and the XML, from the job's own options and report. The file can then be committed. Throws
  /// `argument_error` unless the job was at baseband.
  void finish(const sar::job_options& options, const sar::job_report& report, bool autofocused = false) {
    detail::require(options.baseband, "SICD: the image must be formed with `baseband`");
    layout_.write(file_, metadata_.facts(), metadata_.xml(options, report, autofocused));
  }

 private:
  output_file& file_;
  extent size_;
  detail::nitf_layout layout_;
  detail::sicd_metadata metadata_;
};

}  // namespace aperture::io
