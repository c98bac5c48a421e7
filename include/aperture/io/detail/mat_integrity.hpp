// matio reads a MATLAB file that was cut short or damaged without complaint, so the file is checked first.
#pragma once

#include <matio.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "aperture/io/detail/input_file.hpp"

namespace aperture::io::detail {

/// Inflates a compressed variable to its end, where its checksum is.
inline void require_sound_stream(input_file& file, index_t offset, index_t length) {
  z_stream stream{};
  require<memory_error>(inflateInit(&stream) == Z_OK, "out of host memory: zlib cannot start");
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ender(&stream, &inflateEnd);
  constexpr index_t piece = 65536;
  std::vector<Bytef> packed(piece);
  std::vector<Bytef> unpacked(piece);
  int status = Z_OK;
  for (index_t done = 0; status == Z_OK;) {
    if (stream.avail_in == 0) {
      const index_t count = std::min(index_t{piece}, length - done);
      file.read(offset + done, count, packed.data());
      done += count;
      stream.next_in = packed.data();
      stream.avail_in = static_cast<uInt>(count);
    }
    stream.next_out = unpacked.data();
    stream.avail_out = piece;
    status = inflate(&stream, Z_NO_FLUSH);
  }
  file.require(status == Z_STREAM_END, "is damaged: the compressed data at byte ", offset, " fails its check");
}

/// Version 7.3 is HDF5 from byte 512 on, whose superblock records where the file ends.
inline void require_whole_hdf5(input_file& file) {
  constexpr index_t start = 512;
  file.require_bytes(start, 64);
  const index_t version = file.read_unsigned(start + 8, 1);
  const index_t address_bytes = file.read_unsigned(start + (version < 2 ? 13 : 9), 1);
  const index_t addresses = start + (version < 2 ? 24 + 4 * version : 12);
  if (address_bytes == 8) file.require_bytes(0, file.read_unsigned(addresses + 16, 7));
}

inline void require_whole_mat_file(const std::filesystem::path& path) {
  constexpr index_t header_bytes = 128;
  input_file file(path);
  file.require(file.size() >= header_bytes, "is truncated, or not a MAT file: it has only ", file.size(), " bytes");
  const std::string order = file.read_text(126, 2);
  file.require(order == "IM" || order == "MI", "is not a MAT file of version 5, 7 or 7.3");
  const bool big_endian = order == "MI";
  const index_t version = file.read_unsigned(124, 2, big_endian);
  if (version == MAT_FT_MAT73) require_whole_hdf5(file);
  if (version != MAT_FT_MAT5) return;
  for (index_t offset = header_bytes; offset + 8 <= file.size();) {
    const index_t length = file.read_unsigned(offset + 4, 4, big_endian);
    file.require_bytes(offset + 8, length);
    if (length == 0) return;  // padding
    if (file.read_unsigned(offset, 4, big_endian) == MAT_T_COMPRESSED) require_sound_stream(file, offset + 8, length);
    offset += 8 + length;
  }
}

}  // namespace aperture::io::detail
