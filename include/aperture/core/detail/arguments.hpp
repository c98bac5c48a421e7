// The checks that calls of every module make of their arguments.
#pragma once

#include <string_view>

#include "aperture/core/executor.hpp"
#include "aperture/core/view.hpp"

namespace aperture::detail {

/// An entry point goes on only if a check has `passed`, so that one mistake gives one error.
template <class Executor, class In, class Out>
struct memory_check {
  using space = memory_space_of<Executor>;
  static constexpr bool readable = std::same_as<typename view_of<const In>::memory_space, space>;
  static constexpr bool writable = image_of<Out, typename view_of<Out>::value_type, space>;
  static_assert(readable, "the input must be in the executor's memory");
  static_assert(!readable || writable, "the output must be writable and in the executor's memory");
  static constexpr bool passed = readable && writable;
};

template <class Executor, class In, class Out>
constexpr void assert_memory() {
  static_cast<void>(memory_check<Executor, In, Out>::passed);
}

inline void require_finite(std::string_view name, std::string_view what, double value) {
  require(is_finite(value), name, ": ", what, " is ", value, ", but must be finite");
}

inline void require_positive(std::string_view name, std::string_view what, double value) {
  require(is_finite(value) && value > 0, name, ": ", what, " is ", value, ", but must be finite and above 0");
}

template <class T, class Space>
image_view<const T, Space> read_only(const image_view<T, Space>& view) {
  return view;
}

/// The view of an image, to be read.
template <image_like Image>
auto readable(const Image& image) {
  return read_only(as_view(image));
}

/// Whether each pixel of one view lies exactly on the same pixel of another of its size.
template <class A, class B, class Space>
bool is_same_memory(const image_view<A, Space>& a, const image_view<B, Space>& b) {
  return sizeof(A) == sizeof(B) && static_cast<const void*>(a.data()) == b.data() && a.pitch() == b.pitch() &&
         (a.frames() == 1 || a.frame_stride() == b.frame_stride());
}

/// Throws unless the output has the input's shape, and is either the same memory or clear of it.
template <class In, class Out, class Space>
void require_output(std::string_view name, const image_view<In, Space>& input, const image_view<Out, Space>& output) {
  require(output.size() == input.size(), name, ": the output is ", output.size(), ", but must be ", input.size());
  require(output.frames() == input.frames(), name, ": the output has ", output.frames(), " frames, but must have ",
          input.frames());
  require(is_same_memory(input, output) || !may_overlap(input, output), name,
          ": the output overlaps an input, but is not the same image");
}

/// Some frames of a stack, which the caller has checked.
template <class T, class Space>
image_view<T, Space> frames_of(const image_view<T, Space>& stack, index_t first, index_t count) {
  return {stack.row(0, first), stack.size(), stack.pitch(), {count, stack.frame_stride()}};
}

/// Calls `work(first, count)` for each batch of up to `most` frames.
template <class Work>
void in_batches(index_t frames, index_t most, const Work& work) {
  for (index_t first = 0; first < frames; first += most) work(first, std::min(most, frames - first));
}

/// For a plan that reads a whole batch before it writes any of it.
template <class In, class Out, class Space>
void require_batches(std::string_view name, const image_view<In, Space>& input, const image_view<Out, Space>& output,
                     extent size) {
  require(input.size() == size, name, ": the input is ", input.size(), ", but the plan is for ", size);
  require_output(name, input, output);
}

}  // namespace aperture::detail
