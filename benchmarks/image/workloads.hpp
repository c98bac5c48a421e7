// What the image benchmarks share: work with its types erased, random input, and the check of a result.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "aperture/core.hpp"
#include "tests/reference/picture.hpp"

namespace benchmarks {

namespace ap = aperture;

/// `count` images with no gap, in host or device memory.
struct frame {
  void* pixels;
  ap::extent size;
  ap::index_t count = 1;
};

/// Runs a filter from one frame to another.
using filter = std::function<void(const frame& input, const frame& output)>;

/// `call` is given views.
template <class In, class Out, class Executor, class Call>
filter typed(const Executor& /*where*/, const Call& call) {
  using space = ap::memory_space_of<Executor>;
  return [call](const frame& input, const frame& output) {
    call(ap::image_view<const In, space>{static_cast<const In*>(input.pixels), input.size, 0, {input.count}},
         ap::image_view<Out, space>{static_cast<Out*>(output.pixels), output.size, 0, {output.count}});
  };
}

struct frame_shape {
  reference::format type;
  ap::extent size;
  ap::index_t count = 1;

  bool operator==(const frame_shape&) const = default;
  /// All the frames as one image of bytes.
  [[nodiscard]] ap::extent in_bytes() const { return {size.width * type.bytes(), size.height * count}; }
  [[nodiscard]] frame at(const void* pixels) const { return {const_cast<void*>(pixels), size, count}; }
};

struct host_frames {
  frame_shape shape;
  const ap::host_image<std::byte>& bytes;

  [[nodiscard]] reference::picture read(ap::rectangle part, ap::index_t which) const;
};

struct workload {
  frame_shape input;
  frame_shape output;
  /// A part of one frame of the output.
  std::function<reference::picture(const host_frames& input, ap::rectangle part, ap::index_t frame)> expected;
  double tolerance = 0;
  /// The side of the windows that are checked.
  ap::index_t window = 72;
  /// Beyond the input and the output.
  double other_bytes = 0;

  /// The bytes that one call must read and write.
  [[nodiscard]] double traffic() const {
    return static_cast<double>(input.in_bytes().area() + output.in_bytes().area()) + other_bytes;
  }
};

/// Random input. The last one made is kept.
const ap::host_image<std::byte>& noise(const frame_shape& shape);

/// Returns the largest error at the corners and in some windows between, and throws if it is beyond the tolerance.
double require_right(const workload& work, const ap::host_image<std::byte>& output);

void add_cpu_row(const std::string& row, const workload& work, const filter& run, bool checked = true);

}  // namespace benchmarks
