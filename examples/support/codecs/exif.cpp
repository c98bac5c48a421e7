#include "examples/support/codecs/codecs.hpp"

namespace support {

int exif_orientation(std::string_view block) {
  const bool big_endian = block.starts_with("MM");
  const auto number = [&](std::size_t offset, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && offset + bytes <= block.size(); ++i) {
      value = value * 256 + static_cast<unsigned char>(block[offset + (big_endian ? i : bytes - 1 - i)]);
    }
    return value;
  };
  // The first directory is a count, and then entries of a tag, a type, a length and a value.
  constexpr std::size_t orientation_tag = 0x0112;
  constexpr std::size_t long_type = 4;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(entry, 2) == orientation_tag)
      return static_cast<int>(number(entry + 8, number(entry + 2, 2) == long_type ? 4 : 2));
  }
  return 1;
}

}  // namespace support
