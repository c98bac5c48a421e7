// Filters with their types erased.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "aperture/image/border.hpp"
#include "tests/image/erased.hpp"

namespace testing {

enum class family : unsigned char {
  gaussian,        // with a sigma
  sized_gaussian,  // with none
  dense,
  separable,
  box,
  sobel_x,
  sobel_y,
  sobel_l1,
  sobel_l2,
  laplacian,
  gray,
  convert,
  negative,    // `transform` of one image: 200 - x
  difference,  // `transform` of two: x - 2 y, where y is the same image
  skew,        // a user's stencil of 4 x 3: the first channel at (-2, 1) less the last at (1, -1)
  edges,       // grey | Gaussian 3 | Sobel
  long_chain,  // convert to float | convolve | 200 - x | Gaussian | skew
  extreme,     // erode or dilate, by a rectangle
  masked,      // the same by a mask
  opening,     // open or close, by a rectangle
  median,
  byte_chain,  // grey | Gaussian | dilate | box
  pyramid_down,
  pyramid_up,
};

/// Every run-time argument that any family has.
struct request {
  ap::stencil_options options{};
  int size = 3;
  double sigma = 0;
  picture taps{};
  std::vector<double> row{};
  std::vector<double> column{};
  int anchor_x = -1;  // -1 for the centre
  int anchor_y = -1;
  double scale = 1;
  double offset = 0;
  bool blue_first = false;
  bool erodes = false;  // first
  bool has_border_value = true;
  bool one_less = false;  // whether a pyramid's level has the smaller of the sizes that it may
};

struct filter {
  family kind;
  format input;
  format output;
  int size;  // 0 where the request gives it
  std::function<void(const buffer&, const buffer&, const request&)> run;
  std::string tuning{};
  bool is_call = false;  // and not a stage

  [[nodiscard]] bool is_pyramid() const { return kind >= family::pyramid_down; }
  [[nodiscard]] bool is_morphology() const { return kind >= family::extreme && kind <= family::opening; }
  [[nodiscard]] bool is_like(const filter& other) const {
    return kind == other.kind && input == other.input && output == other.output && size == other.size;
  }
};

struct filter_rig : executor_memory {
  std::vector<filter> filters{};

  [[nodiscard]] const filter& find(family kind, format input, int size = 0) const;
};

/// Each type and channel count, and each call.
filter_rig cpu_filters(bool wide_vectors = true);
filter_rig gpu_filters();
/// Each policy.
filter_rig tuned_gpu_filters();

}  // namespace testing
