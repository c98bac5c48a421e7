// The files that sar_image writes, a tile at a time.
#pragma once

#include <list>

#include "examples/sar_image/maps.hpp"
#include "examples/sar_image/metadata.hpp"
#include "examples/sar_image/picture.hpp"

namespace sar_image {

/// The outputs, each .npy followed by its .json. Throws for an extension that names no format.
std::vector<std::filesystem::path> output_files(const flags& given);

/// Throws at once if an output cannot be written, or would replace an input or a .json that is not this program's.
void check_outputs(const flags& given, const std::vector<std::filesystem::path>& inputs);

/// One forming of the image, and whom it is for. A picture may need more looks than the other outputs.
struct image_pass {
  ap::extent looks;
  bool for_picture;
  bool for_others;
};

/// No file appears until all are written.
template <ap::real T>
class outputs {
 public:
  /// `looks` are those of the outputs that are not pictures. Throws at once if a disk has too little room.
  outputs(const flags& given, const recording& input, const grid& pixels, const ap::sar::surface& surface,
          ap::extent looks);

  [[nodiscard]] ap::sar::tile_contents contents(const image_pass& pass) const;
  void add(const ap::sar::image_tile<T>& tile, const image_pass& pass);
  void commit(const findings& found);

 private:
  struct array_file {
    ap::io::output_file* file;
    ap::index_t header_bytes;
  };

  template <class Pixel>
  void write_rows(const ap::rectangle& place, ap::index_t layer, ap::host_view<const Pixel> pixels) const;

  ap::extent size_;
  bool arrays_are_complex_;
  std::list<ap::io::output_file> files_;
  std::vector<array_file> arrays_;
  std::vector<map_file<T>> maps_;
  std::vector<sicd_file> sicds_;
  std::optional<picture_spool> picture_;
};

}  // namespace sar_image
