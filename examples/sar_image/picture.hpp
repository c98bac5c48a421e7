// The picture in decibels, of an image that is never held whole.
#pragma once

#include <limits>

#include "aperture/io/output_file.hpp"
#include "examples/sar_image/collection.hpp"

namespace sar_image {

/// White depends on every pixel, so the levels wait in a file beside the output. It gives what `sar::to_decibels` does.
class picture_spool {
 public:
  picture_spool(const std::filesystem::path& output, ap::extent size);

  void add(const complex_rows& rows);
  void write_png(ap::io::output_file& file, bool last_row_on_top) const;

 private:
  /// The rows from `first` on, as many as the buffer holds.
  ap::host_view<const float> read(ap::index_t first, ap::host_image<float>& buffer) const;
  [[nodiscard]] ap::host_image<float> make_buffer() const;

  ap::extent size_;
  ap::io::output_file levels_;  // never committed
  double peak_ = std::numeric_limits<float>::lowest();
};

}  // namespace sar_image
