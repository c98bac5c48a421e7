// Reading values from XML by local names, with errors that give the path to the element.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <pugixml.hpp>
#include <string_view>
#include <vector>

#include "aperture/core/vec3.hpp"
#include "aperture/io/detail/input_file.hpp"

namespace aperture::io::detail {

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blank{" \t\r\n\0", 5};
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

/// A file's own text, made short and safe to show on a terminal.
inline std::string printable(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' ' || letter == 127; }, '?');
  return text.size() > longest ? shown + "..." : shown;
}

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// A size or an offset. A few of them can be added without overflow.
inline index_t count_in(const input_file& file, std::string_view field, std::string_view text) {
  const auto count = number_in<index_t>(text);
  file.require(count && *count >= 0 && *count < index_t{1} << 60, field, " is '", printable(text),
               "', which is not a count");
  return *count;
}

/// An element that may be absent. Asking an absent one for its value throws.
class xml_element {
 public:
  xml_element(const input_file& file, pugi::xml_node node, std::string path = {})
      : file_(&file), node_(node), path_(std::move(path)) {}

  explicit operator bool() const { return !node_.empty(); }
  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] std::vector<xml_element> all(std::string_view name) const {
    std::vector<xml_element> found;
    for (const pugi::xml_node child : node_.children()) {
      if (is_named(child, name)) found.emplace_back(*file_, child, path_to(name));
    }
    return found;
  }

  xml_element operator/(std::string_view name) const {
    return {*file_, node_.find_child([&](pugi::xml_node child) { return is_named(child, name); }), path_to(name)};
  }

  template <class... Parts>
  void require(bool condition, const Parts&... cause) const {
    file_->require(condition, path_, " ", cause...);
  }

  /// Empty if it is absent.
  [[nodiscard]] std::string optional_text() const { return printable(trimmed(node_.text().get())); }

  [[nodiscard]] std::string text() const {
    require(!node_.empty(), "is missing");
    return optional_text();
  }

  [[nodiscard]] double number() const {
    require(!node_.empty(), "is missing");
    const auto value = number_in<double>(node_.text().get());
    require(value && is_finite(*value), "is '", optional_text(), "', which is not a finite number");
    return *value;
  }

  [[nodiscard]] index_t count() const { return count_in(*file_, path_, text()); }

  [[nodiscard]] index_t count_attribute(const char* name) const {
    return count_in(*file_, path_ + "/@" + name, node_.attribute(name).value());
  }

  /// The numbers in two or three children.
  [[nodiscard]] vec3 numbers(const char* x, const char* y, const char* z = nullptr) const {
    return {(*this / x).number(), (*this / y).number(), z == nullptr ? 0 : (*this / z).number()};
  }

 private:
  static bool is_named(pugi::xml_node node, std::string_view name) {
    const std::string_view whole = node.name();
    return node.type() == pugi::node_element && whole.substr(whole.find(':') + 1) == name;
  }

  [[nodiscard]] std::string path_to(std::string_view name) const {
    return path_ + (path_.empty() ? "" : "/") + std::string(name);
  }

  const input_file* file_;
  pugi::xml_node node_;
  std::string path_;
};

}  // namespace aperture::io::detail
