// Writes SICD's kinds of value as XML.
#pragma once

#include <charconv>
#include <pugixml.hpp>

#include "aperture/io/earth.hpp"
#include "aperture/sar/polynomial.hpp"

namespace aperture::io::detail {

/// Every digit that matters, in any locale.
inline std::string exact_text(double value) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), value + 0., std::chars_format::general).ptr};
}

class xml_writer {
 public:
  explicit xml_writer(pugi::xml_node node) : node_(node) {}

  /// Adds an element, and gives that.
  [[nodiscard]] xml_writer open(const char* name) { return xml_writer(node_.append_child(name)); }

  /// The rest give this one again.
  xml_writer& with(const char* attribute, const std::string& value) {
    node_.append_attribute(attribute) = value.c_str();
    return *this;
  }
  xml_writer& holding(const std::string& text) {
    node_.text() = text.c_str();
    return *this;
  }
  xml_writer& add(const char* name, const std::string& text) {
    open(name).holding(text);
    return *this;
  }
  xml_writer& add(const char* name, double value) { return add(name, exact_text(value)); }
  xml_writer& add_count(const char* name, index_t count) { return add(name, std::to_string(count)); }
  xml_writer& add(const char* name, const vec3& point) {
    open(name).add("X", point.x).add("Y", point.y).add("Z", point.z);
    return *this;
  }
  xml_writer& add_parameter(const std::string& name, const std::string& value) {
    open("Parameter").with("name", name).holding(value);
    return *this;
  }

  xml_writer& add(const char* name, const sar::polynomial& curve, int variables, int order) {
    xml_writer all = open(name).with("order1", std::to_string(order));
    if (variables == 2) all.with("order2", std::to_string(order));
    for (int i = 0; i <= order; ++i) {
      for (int j = 0; j <= (variables == 2 ? order : 0); ++j) {
        xml_writer term = all.open("Coef").with("exponent1", std::to_string(i)).holding(exact_text(curve.terms[i][j]));
        if (variables == 2) term.with("exponent2", std::to_string(j));
      }
    }
    return *this;
  }

 private:
  pugi::xml_node node_;
};

}  // namespace aperture::io::detail
