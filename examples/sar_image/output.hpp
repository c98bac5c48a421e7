// The files that sar_image writes, a strip at a time.
#pragma once

#include <list>

#include "aperture/sar/autofocus_options.hpp"
#include "examples/sar_image/grid.hpp"
#include "examples/sar_image/picture.hpp"

namespace sar_image {

/// The outputs, each .npy followed by its .json. Throws for an extension that names no format.
std::vector<std::filesystem::path> output_files(const flags& given);

/// What is known only once the image has been formed.
struct findings {
  ap::index_t pulses_left_out;
  double share_factorized;
  const std::optional<ap::sar::autofocus_result>& focus;
};

/// No file appears until all are written.
class outputs {
 public:
  /// Throws at once if a disk has too little room.
  outputs(const flags& given, const collection& data, const grid& pixels);

  /// The next rows.
  void add(const complex_rows& rows);
  void commit(const findings& found);

 private:
  [[nodiscard]] std::string describe(const findings& found) const;

  const flags& given_;
  const collection& data_;
  const grid& pixels_;
  std::list<ap::io::output_file> files_;
  std::vector<std::unique_ptr<geotiff_writer>> geotiffs_;
  std::optional<picture_spool> picture_;
};

}  // namespace sar_image
