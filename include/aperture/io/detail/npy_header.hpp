// The header of a .npy file: a magic string, a version, a length, and a Python dictionary as text.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "aperture/core/detail/math.hpp"
#include "aperture/io/detail/input_file.hpp"

namespace aperture::io::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr bool native_is_big = std::endian::native == std::endian::big;

struct npy_header {
  char kind = 'f';  // NumPy's letter: b, i, u, f or c
  int item_bytes = 0;
  bool big_endian = native_is_big;
  bool fortran_order = false;
  std::vector<index_t> shape;
  index_t data_offset = 0;
};

/// As Python writes a tuple.
inline std::string shape_text(const std::vector<index_t>& shape) {
  std::string text;
  for (const index_t length : shape) text += message(text.empty() ? "" : ", ", length);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

/// Reads the dictionary, whose keys may come in any order and with either kind of quote.
class npy_dictionary {
 public:
  npy_dictionary(const input_file& file, std::string_view text) : file_(file), rest_(text) {}

  npy_header parse() {
    npy_header header;
    bool has_order = false;
    bool has_shape = false;
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        parse_type(header);
      } else if (key == "fortran_order") {
        header.fortran_order = take("True");
        has_order = header.fortran_order || take("False");
      } else {
        require_sound(key == "shape", "one of its keys is unknown");
        header.shape = parse_shape();
        has_shape = true;
      }
      take(",");
    }
    require_sound(header.item_bytes > 0 && has_order && has_shape, "it lacks 'descr', 'fortran_order' or 'shape'");
    return header;
  }

 private:
  template <class... Parts>
  void require_sound(bool condition, const Parts&... cause) const {
    file_.require(condition, "its .npy header is damaged: ", cause...);
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view token) {
    skip_space();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }
  void expect(std::string_view token) { require_sound(take(token), "a '", token, "' is missing"); }

  std::string_view quoted() {
    const bool single = take("'");
    require_sound(single || take("\""), "a quote is missing");
    const std::string_view text = rest_.substr(0, rest_.find(single ? '\'' : '"'));
    require_sound(text.size() < rest_.size(), "a quote is not closed");
    require_sound(std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }), "it is not text");
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  void parse_type(npy_header& header) {
    file_.require(!take("["), "holds records with named fields, but only plain numbers can be read");
    const std::string_view whole = quoted();
    std::string_view type = whole;
    if (type.find_first_of("<>=|") == 0) {
      header.big_endian = type[0] == '>' || (type[0] != '<' && native_is_big);
      type.remove_prefix(1);
    }
    constexpr std::string_view known[] = {"b1", "i1", "i2", "i4", "i8",  "u1", "u2",  "u4",
                                          "u8", "f2", "f4", "f8", "f16", "c8", "c16", "c32"};
    file_.require(std::ranges::find(known, type) != std::end(known), "holds the type '", whole,
                  "', but only plain numbers can be read");
    header.kind = type[0];
    header.item_bytes = std::stoi(std::string(type.substr(1)));
  }

  std::vector<index_t> parse_shape() {
    std::vector<index_t> shape;
    expect("(");
    while (!take(")")) {
      index_t length = 0;
      const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
      require_sound(failure == std::errc{} && length >= 0 && shape.size() < 64, "its shape is not a list of lengths");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      shape.push_back(length);
      take("L");  // as Python 2 wrote a long integer
      take(",");
    }
    return shape;
  }

  const input_file& file_;
  std::string_view rest_;
};

/// Also checks that the file holds all the data that its header declares.
inline npy_header read_npy_header(input_file& file) {
  file.require(file.size() > 0, "is empty");
  const std::string start = file.read_text(0, std::min<index_t>(file.size(), std::ssize(npy_magic)));
  file.require(!start.starts_with("PK"), "is a .npz or other zip archive; save the array with numpy.save");
  file.require(npy_magic.starts_with(start), "is not a .npy file");
  const index_t version = file.read_unsigned(6, 1);
  file.require(version >= 1 && version <= 3, "is version ", version, " of the .npy format, but only 1 to 3 are known");
  const int length_bytes = version == 1 ? 2 : 4;
  const index_t length = file.read_unsigned(8, length_bytes);
  file.require(length <= 1 << 20, "its .npy header is damaged: it declares ", length, " bytes of itself");

  const std::string text = file.read_text(8 + length_bytes, length);
  npy_header header = npy_dictionary(file, text).parse();
  header.data_offset = 8 + length_bytes + length;
  index_t bytes = header.item_bytes;
  for (const index_t axis : header.shape) {
    file.require(axis <= (index_t{1} << 60) / bytes, "declares the impossible shape ", shape_text(header.shape));
    bytes *= std::max<index_t>(axis, 1);
  }
  file.require_bytes(header.data_offset, std::ranges::count(header.shape, 0) > 0 ? 0 : bytes);
  return header;
}

/// Version 1, padded so that the data starts on a multiple of 64 bytes, as NumPy's is.
inline std::string npy_header_text(char kind, std::size_t item_bytes, const std::vector<index_t>& shape) {
  constexpr index_t preamble = 10;
  const char order = native_is_big ? '>' : '<';
  std::string text = message("{'descr': '", item_bytes == 1 ? '|' : order, kind, item_bytes,
                             "', 'fortran_order': False, 'shape': ", shape_text(shape), ", }");
  const index_t length = round_up<index_t>(preamble + std::ssize(text) + 1, 64) - preamble;
  text.resize(static_cast<std::size_t>(length - 1), ' ');
  return message(npy_magic, '\1', '\0', static_cast<char>(length % 256), static_cast<char>(length / 256), text, '\n');
}

}  // namespace aperture::io::detail
