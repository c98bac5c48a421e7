// The numeric fields of a struct in a MATLAB file, through matio.
#pragma once

#include <matio.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "aperture/core/complex.hpp"
#include "aperture/io/detail/mat_integrity.hpp"

namespace aperture::io::detail {

/// A numeric array, in MATLAB's order: the first axis is the fastest.
class mat_array {
 public:
  explicit mat_array(const matvar_t& variable) : variable_(&variable) {}

  [[nodiscard]] index_t rows() const { return static_cast<index_t>(variable_->dims[0]); }
  [[nodiscard]] index_t columns() const { return static_cast<index_t>(variable_->dims[1]); }
  [[nodiscard]] bool is_complex() const { return variable_->isComplex != 0; }

  [[nodiscard]] complex<double> operator[](index_t which) const {
    if (!is_complex()) return {number(variable_->data, which), 0};
    const auto* parts = static_cast<const mat_complex_split_t*>(variable_->data);
    return {number(parts->Re, which), number(parts->Im, which)};
  }

 private:
  [[nodiscard]] double number(const void* data, index_t which) const {
    const auto as = [&]<class Stored>(Stored) { return static_cast<double>(static_cast<const Stored*>(data)[which]); };
    switch (variable_->class_type) {
      case MAT_C_SINGLE: return as(float{});
      case MAT_C_INT8: return as(std::int8_t{});
      case MAT_C_UINT8: return as(std::uint8_t{});
      case MAT_C_INT16: return as(std::int16_t{});
      case MAT_C_UINT16: return as(std::uint16_t{});
      case MAT_C_INT32: return as(std::int32_t{});
      case MAT_C_UINT32: return as(std::uint32_t{});
      case MAT_C_INT64: return as(std::int64_t{});
      case MAT_C_UINT64: return as(std::uint64_t{});
      default: return as(double{});
    }
  }

  const matvar_t* variable_;
};

class mat_struct {
 public:
  /// The variable `name` of a file.
  mat_struct(std::filesystem::path path, const std::string& name) : path_(std::move(path)), name_(name) {
    require_whole_mat_file(path_);
    const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(Mat_Open(path_.c_str(), MAT_ACC_RDONLY), &Mat_Close);
    require(file != nullptr, "is truncated or damaged: matio cannot open it");
    const std::shared_ptr<matvar_t> listed(Mat_VarReadInfo(file.get(), name.c_str()), &Mat_VarFree);
    require(listed != nullptr, "has no readable variable '", name, "'");
    struct_.reset(Mat_VarRead(file.get(), name.c_str()), &Mat_VarFree);
    require(struct_ != nullptr, "is damaged: matio cannot read the variable '", name, "'");
    require_single_struct();
  }

  /// The struct in the field `name` of another.
  mat_struct(const mat_struct& parent, const char* name)
      : path_(parent.path_), name_(parent.name_ + "." + name), struct_(parent.struct_, &parent.field(name)) {
    require_single_struct();
  }

  [[nodiscard]] mat_array matrix(const char* name) const {
    const matvar_t& found = field(name);
    require(found.class_type >= MAT_C_DOUBLE && found.class_type <= MAT_C_UINT64, name_, ".", name, " is not numeric");
    require(found.rank >= 2 && std::all_of(found.dims + 2, found.dims + found.rank, [](auto n) { return n == 1; }),
            name_, ".", name, " has ", found.rank, " axes, but must have 2");
    const mat_array array(found);
    require(array.rows() > 0 && array.columns() > 0, name_, ".", name, " is empty");
    require(found.data != nullptr, "is damaged: matio cannot read ", name_, ".", name);
    return array;
  }

  /// A real row or column.
  [[nodiscard]] std::vector<double> vector(const char* name) const {
    const mat_array array = matrix(name);
    require(!array.is_complex(), name_, ".", name, " is complex, but must be real");
    require(array.rows() == 1 || array.columns() == 1, name_, ".", name, " is ", array.rows(), " x ", array.columns(),
            ", but must be a vector");
    std::vector<double> values;
    for (index_t i = 0; i < array.rows() * array.columns(); ++i) values.push_back(array[i].re);
    return values;
  }

  /// A real row or column with a value for each pulse.
  [[nodiscard]] std::vector<double> vector(const char* name, index_t pulses) const {
    std::vector<double> values = vector(name);
    require(std::ssize(values) == pulses, name_, ".", name, " has ", values.size(), " values, but there are ", pulses,
            " pulses");
    return values;
  }

  template <class... Parts>
  void require(bool condition, const Parts&... cause) const {
    require_of(path_, condition, cause...);
  }

 private:
  void require_single_struct() const {
    require(struct_->class_type == MAT_C_STRUCT, name_, " is not a struct");
    require(std::all_of(struct_->dims, struct_->dims + struct_->rank, [](auto length) { return length == 1; }), name_,
            " is an array of structs, but must be a single one");
  }

  [[nodiscard]] matvar_t& field(const char* name) const {
    matvar_t* found = struct_->data == nullptr ? nullptr : Mat_VarGetStructFieldByName(struct_.get(), name, 0);
    require(found != nullptr, "the struct ", name_, " has no field '", name, "'");
    return *found;
  }

  std::filesystem::path path_;
  std::string name_;
  std::shared_ptr<matvar_t> struct_;
};

}  // namespace aperture::io::detail
