// The lines of text at the start of a CPHD file, which locate its blocks.
#pragma once

#include <map>

#include "aperture/io/detail/xml.hpp"

namespace aperture::io::detail {

struct file_block {
  index_t offset = 0;
  index_t size = 0;
};

struct cphd_header {
  std::string version;
  file_block xml;
  file_block vectors;
  file_block signal;
  file_block support;  // empty if there is none
};

/// Also checks that the file holds each block, and that they do not overlap.
inline cphd_header read_cphd_header(const input_file& file) {
  constexpr index_t longest_header = 1 << 16;
  file.require(file.size() > 0, "is empty");
  const std::string start = file.read_text(0, std::min(file.size(), longest_header));
  file.require(!start.starts_with("CRSD"), "is not a CPHD file but CRSD, the radar's raw signal, which cannot be read");
  file.require(!start.starts_with("NITF") && !start.starts_with("NSIF"),
               "is not a CPHD file but NITF. A SICD holds an image that is already formed, and no phase history");
  file.require(start.starts_with("CPHD/"), "is not a CPHD file: it does not start with 'CPHD/'");
  cphd_header header;
  header.version = printable(trimmed(std::string_view(start).substr(5, start.find('\n') - 5)));
  file.require(header.version.starts_with("1.0") || header.version.starts_with("1.1"), "is version ", header.version,
               " of CPHD, but only 1.0.1 and 1.1.0 can be read");
  const std::size_t end = start.find('\f');
  file.require(end != std::string::npos, "is truncated or damaged: its header has no end");

  std::map<std::string_view, std::string_view> values;
  for (std::string_view rest(start.data(), end); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (const std::size_t sign = line.find(":="); sign != std::string::npos)
      values[trimmed(line.substr(0, sign))] = trimmed(line.substr(sign + 2));
  }

  std::vector<std::pair<std::string, file_block>> taken{{"the header", {0, static_cast<index_t>(end) + 1}}};
  const auto locate = [&](const std::string& name) {
    const auto value = [&](const std::string& key) {
      file.require(values.contains(key), "its header has no ", key);
      return count_in(file, key, values[key]);
    };
    const file_block block{value(name + "_BLOCK_BYTE_OFFSET"), value(name + "_BLOCK_SIZE")};
    file.require(block.offset + block.size <= file.size(), "is truncated: it has ", file.size(), " bytes, but ", name,
                 "_BLOCK_BYTE_OFFSET and ", name, "_BLOCK_SIZE need ", block.offset + block.size);
    for (const auto& [other, used] : taken) {
      file.require(block.offset >= used.offset + used.size || used.offset >= block.offset + block.size, name,
                   "_BLOCK_BYTE_OFFSET is ", block.offset, ", so that block overlaps ", other);
    }
    return taken.emplace_back("the " + name + " block", block).second;
  };
  header.xml = locate("XML");
  header.vectors = locate("PVP");
  header.signal = locate("SIGNAL");
  if (values.contains("SUPPORT_BLOCK_SIZE") && values["SUPPORT_BLOCK_SIZE"] != "0") header.support = locate("SUPPORT");
  return header;
}

}  // namespace aperture::io::detail
