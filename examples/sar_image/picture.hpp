// The picture in decibels, of an image that is never held whole.
#pragma once

#include "aperture/io/output_file.hpp"
#include "examples/sar_image/flags.hpp"

namespace sar_image {

/// White depends on every pixel, so the levels wait in a file beside the output. It gives what `sar::to_decibels` does,
/// to within one grey.
class picture_spool {
 public:
  /// A volume's picture has the highest level of each pixel's layers.
  picture_spool(const std::filesystem::path& output, ap::extent size, bool is_volume);

  void add(const ap::rectangle& place, ap::host_view<const std::int16_t> levels);
  /// `decibels` are the levels of black and white.
  void write_png(ap::io::output_file& file, bool last_row_on_top,
                 std::optional<std::pair<double, double>> decibels) const;

 private:
  [[nodiscard]] ap::host_image<std::int16_t> read(ap::index_t first_row, ap::index_t rows) const;
  [[nodiscard]] double choose_white() const;

  ap::extent size_;
  bool is_volume_;
  ap::io::output_file levels_;  // never committed, so it need never reach the disk
};

}  // namespace sar_image
