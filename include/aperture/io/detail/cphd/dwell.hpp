// When each point of a CPHD file's scene was lit: by two polynomials, or by a support array.
#pragma once

#include <algorithm>

#include "aperture/io/detail/cphd/vectors.hpp"
#include "aperture/io/image_area.hpp"

namespace aperture::io::detail {

/// In x and y of the image area.
class polynomial_2d {
 public:
  polynomial_2d() = default;

  explicit polynomial_2d(const xml_element& element) {
    constexpr index_t highest_order = 32;
    element.require(static_cast<bool>(element), "is missing");
    for (const xml_element& term : element.all("Coef")) {
      const auto i = static_cast<std::size_t>(term.count_attribute("exponent1"));
      const auto j = static_cast<std::size_t>(term.count_attribute("exponent2"));
      term.require(std::max(i, j) <= highest_order, "has the exponent ", std::max(i, j), ", but the most is ",
                   highest_order);
      if (term.number() == 0) continue;
      terms_.resize(std::max(terms_.size(), i + 1));
      terms_[i].resize(std::max(terms_[i].size(), j + 1));
      terms_[i][j] = term.number();
    }
  }

  double operator()(double x, double y) const {
    double total = 0;
    for (std::size_t i = terms_.size(); i-- > 0;) {
      double in_y = 0;
      for (std::size_t j = terms_[i].size(); j-- > 0;) in_y = in_y * y + terms_[i][j];
      total = total * x + in_y;
    }
    return total;
  }

 private:
  std::vector<std::vector<double>> terms_;
};

inline xml_element with_identifier(const xml_element& parent, const std::string& kind, const xml_element& wanted) {
  const std::vector<xml_element> all = parent.all(kind);
  const auto found = std::ranges::find(all, wanted.text(), [](const auto& one) { return (one / "Identifier").text(); });
  wanted.require(found != all.end(), "is '", wanted.text(), "', but no ", parent.path(), "/", kind,
                 " has that Identifier");
  return *found;
}

/// A `DwellTimeArray`. Its rows run along x, and each element is a centre of dwell and a dwell time.
class dwell_array {
 public:
  dwell_array(const xml_element& root, const xml_element& identifier, const input_file& file, file_block block) {
    const xml_element about = with_identifier(root / "SupportArray", "DwellTimeArray", identifier);
    const xml_element stored = with_identifier(root / "Data", "SupportArray", identifier);
    first_ = about.numbers("X0", "Y0");
    step_ = about.numbers("XSS", "YSS");
    about.require(step_.x > 0 && step_.y > 0, "has an XSS or a YSS that is not positive");
    size_ = {(stored / "NumCols").count(), (stored / "NumRows").count()};
    const xml_element each = stored / "BytesPerElement";
    each.require(each.count() == 8, "is ", each.count(), ", but a dwell time array has 8");
    const index_t offset = (stored / "ArrayByteOffset").count();
    stored.require(size_.width > 0 && size_.height > 0 && offset <= block.size &&
                       size_.height <= (block.size - offset) / 8 / size_.width,
                   "has ", size_, " elements from byte ", offset, ", but SUPPORT_BLOCK_SIZE is ", block.size);
    elements_ = file.read_text(block.offset + offset, 8 * size_.area());

    const std::string hexadecimal = (about / "NODATA").optional_text();
    std::uint64_t bits = 0;
    if (hexadecimal.size() == 16 &&
        std::from_chars(hexadecimal.data(), hexadecimal.data() + 16, bits, 16).ec == std::errc{})
      no_data_ = bits;
  }

  /// Bilinear, as x and y. Beyond its edges it keeps their values.
  vec3 operator()(double x, double y) const {
    const double row = std::clamp((x - first_.x) / step_.x, 0., static_cast<double>(size_.height - 1));
    const double column = std::clamp((y - first_.y) / step_.y, 0., static_cast<double>(size_.width - 1));
    if (!is_finite(row + column)) return {not_a_number<double>()};
    const auto along = [&](double whole_row) {
      const vec3 left = element(whole_row, std::floor(column));
      return left + (element(whole_row, std::ceil(column)) - left) * (column - std::floor(column));
    };
    return along(std::floor(row)) + (along(std::ceil(row)) - along(std::floor(row))) * (row - std::floor(row));
  }

 private:
  [[nodiscard]] vec3 element(double row, double column) const {
    const auto* bytes = reinterpret_cast<const std::byte*>(elements_.data()) +
                        8 * (static_cast<index_t>(row) * size_.width + static_cast<index_t>(column));
    if (no_data_ == from_big_endian<std::uint64_t>(bytes)) return {not_a_number<double>()};
    return {from_big_endian<float>(bytes), from_big_endian<float>(bytes + 4), 0};
  }

  vec3 first_;
  vec3 step_;
  extent size_;
  std::string elements_;
  std::optional<std::uint64_t> no_data_;
};

class dwell_times {
 public:
  dwell_times() = default;

  dwell_times(const xml_element& root, const xml_element& channel, const input_file& file, file_block support) {
    const xml_element chosen = channel / "DwellTimes";
    stated_ = (root / "Dwell") && chosen;
    if (!stated_) return;
    center_ = polynomial_2d(with_identifier(root / "Dwell", "CODTime", chosen / "CODId") / "CODTimePoly");
    length_ = polynomial_2d(with_identifier(root / "Dwell", "DwellTime", chosen / "DwellId") / "DwellTimePoly");
    const std::string use_array = (chosen / "UseDTA").optional_text();
    if (use_array == "true" || use_array == "1") array_.emplace(root, chosen / "DTAId", file, support);
  }

  [[nodiscard]] bool are_stated() const { return stated_; }
  [[nodiscard]] bool are_smooth() const { return !array_; }

  sar::time_span operator()(double x, double y) const {
    const vec3 both = array_ ? (*array_)(x, y) : vec3{center_(x, y), length_(x, y), 0};
    return {both.x - both.y / 2, both.x + both.y / 2};
  }

  /// How much the dwell's ends move over an area, within the time of the collection. It is infinite if some of the area
  /// has no dwell.
  [[nodiscard]] double movement(const image_area& area, sar::time_span collection) const {
    constexpr int steps = 32;
    vec3 low{HUGE_VAL, HUGE_VAL, 0};
    vec3 high = low * -1;
    for (int i = 0; i < (steps + 1) * (steps + 1) && stated_; ++i) {
      const int row = i / (steps + 1);
      const sar::time_span lit =
          (*this)(std::lerp(area.low.x, area.high.x, static_cast<double>(row) / steps),
                  std::lerp(area.low.y, area.high.y, static_cast<double>(i % (steps + 1)) / steps));
      if (!is_finite(lit.first + lit.last)) return HUGE_VAL;
      const vec3 ends{std::clamp(lit.first, collection.first, collection.last),
                      std::clamp(lit.last, collection.first, collection.last), 0};
      low = each_smaller(low, ends);
      high = each_larger(high, ends);
    }
    return std::max({high.x - low.x, high.y - low.y, 0.});
  }

 private:
  bool stated_ = false;
  polynomial_2d center_;
  polynomial_2d length_;
  std::optional<dwell_array> array_;
};

}  // namespace aperture::io::detail
