// Non-owning views of images in host or device memory.
#pragma once

#include <cstddef>
#include <ostream>
#include <type_traits>

#include "aperture/core/complex.hpp"
#include "aperture/core/config.hpp"
#include "aperture/core/detail/memory/foreign_elements.hpp"
#include "aperture/core/error.hpp"
#include "aperture/core/pixel.hpp"

namespace aperture {

/// Memory spaces. They are part of a view's type, so a host view in a GPU call does not compile.
struct host_memory {};
struct device_memory {};

struct extent {
  index_t width = 0;
  index_t height = 0;

  [[nodiscard]] APERTURE_HOST_DEVICE constexpr index_t area() const { return width * height; }
  friend bool operator==(const extent&, const extent&) = default;
  friend std::ostream& operator<<(std::ostream& out, const extent& size) {
    return out << size.width << " x " << size.height;
  }
};

struct rectangle {
  index_t x = 0;
  index_t y = 0;
  index_t width = 0;
  index_t height = 0;
};

/// Frames of equal size, each `stride` bytes after the one before. A stride of 0 means no gap between them.
struct frame_stack {
  index_t count = 1;
  index_t stride = 0;
};

namespace detail {

inline bool is_inside(const rectangle& part, extent size) {
  return part.x >= 0 && part.y >= 0 && part.width >= 0 && part.height >= 0 && part.width <= size.width - part.x &&
         part.height <= size.height - part.y;
}

}  // namespace detail

/// A pointer, a size, a pitch and a stack of frames. Cheap to copy, and usable in kernels.
template <class T, class Space>
class image_view {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using memory_space = Space;

  image_view() = default;

  /// `pitch` is the distance between rows in bytes; 0 means no gap. Throws `argument_error` for a negative size,
  /// a null or misaligned pointer, or rows or frames that overlap.
  template <detail::viewable_as<T> Element>
  image_view(Element* data, extent size, index_t pitch = 0, frame_stack frames = {})
      : data_(reinterpret_cast<T*>(data)), size_(size), frames_(frames.count) {
    using detail::require;
    require(size.width >= 0 && size.height >= 0, "view: the size ", size, " is negative");
    require(frames.count >= 0, "view: the frame count ", frames.count, " is negative");
    const index_t row_bytes = bytes_of(size.width, sizeof(T));
    pitch_ = pitch == 0 ? row_bytes : pitch;
    require(pitch_ >= row_bytes, "view: the pitch of ", pitch, " bytes is less than a row's ", row_bytes);
    const index_t frame_bytes = bytes_of(size.height, pitch_);
    frame_stride_ = frames.stride == 0 ? frame_bytes : frames.stride;
    require(frame_stride_ >= frame_bytes - (pitch_ - row_bytes), "view: the frame stride of ", frames.stride,
            " bytes is less than a frame's ", frame_bytes);
    bytes_of(frames_, frame_stride_);
    require(data != nullptr || empty(), "view: the pointer is null, for a size of ", size);
    require(is_aligned(alignof(T)), "view: the pointer, the pitch (", pitch_, ") and the frame stride (", frame_stride_,
            ") must be multiples of ", alignof(T), " bytes");
  }

  /// A view of writable pixels is also a view of constant ones.
  template <class Writable>
    requires(std::same_as<const Writable, T> && !std::is_const_v<Writable>)
  APERTURE_HOST_DEVICE image_view(const image_view<Writable, Space>& other)
      : data_(other.data()),
        size_(other.size()),
        pitch_(other.pitch()),
        frames_(other.frames()),
        frame_stride_(other.frame_stride()) {}

  [[nodiscard]] APERTURE_INLINE T* data() const { return data_; }
  [[nodiscard]] APERTURE_INLINE extent size() const { return size_; }
  [[nodiscard]] APERTURE_INLINE index_t width() const { return size_.width; }
  [[nodiscard]] APERTURE_INLINE index_t height() const { return size_.height; }
  [[nodiscard]] APERTURE_INLINE index_t pitch() const { return pitch_; }
  [[nodiscard]] APERTURE_INLINE index_t frames() const { return frames_; }
  [[nodiscard]] APERTURE_INLINE index_t frame_stride() const { return frame_stride_; }
  [[nodiscard]] APERTURE_INLINE bool empty() const { return size_.width == 0 || size_.height == 0 || frames_ == 0; }

  /// Unchecked, as for a pointer. Only the processor that owns the memory may follow the result.
  [[nodiscard]] APERTURE_INLINE T* row(index_t y, index_t frame = 0) const {
    using byte = detail::with_const_of<T, std::byte>;
    return reinterpret_cast<T*>(reinterpret_cast<byte*>(data_) + frame * frame_stride_ + y * pitch_);
  }
  APERTURE_INLINE T& operator()(index_t x, index_t y, index_t frame = 0) const { return row(y, frame)[x]; }

  /// The same part of every frame. Throws `argument_error` if it does not lie inside the image.
  [[nodiscard]] image_view crop(rectangle part) const {
    detail::require(detail::is_inside(part, size_), "crop: ", extent{part.width, part.height}, " at (", part.x, ", ",
                    part.y, ") is not inside an image of ", size_);
    image_view cropped = *this;
    cropped.size_ = {part.width, part.height};
    if (!cropped.empty()) cropped.data_ = row(part.y) + part.x;
    return cropped;
  }

  [[nodiscard]] image_view rows(index_t first, index_t count) const { return crop({0, first, width(), count}); }

  /// One frame of the stack. Throws `argument_error` if there is no such frame.
  [[nodiscard]] image_view frame(index_t which) const {
    detail::require(which >= 0 && which < frames_, "frame: there is no frame ", which, " in a stack of ", frames_);
    image_view one = *this;
    one.data_ = row(0, which);
    one.frames_ = 1;
    return one;
  }

  /// Whether every row of every frame starts on a multiple of `bytes`, as wide loads need.
  [[nodiscard]] bool is_aligned(index_t bytes) const {
    const auto address = static_cast<index_t>(reinterpret_cast<std::uintptr_t>(data_));
    return address % bytes == 0 && pitch_ % bytes == 0 && frame_stride_ % bytes == 0;
  }

 private:
  static index_t bytes_of(index_t count, index_t each) {
    detail::require(each == 0 || count <= INT64_MAX / each, "view: ", count, " times ", each, " bytes is too large");
    return count * each;
  }

  T* data_ = nullptr;
  extent size_;
  index_t pitch_ = 0;
  index_t frames_ = 1;
  index_t frame_stride_ = 0;
};

template <class T>
using host_view = image_view<T, host_memory>;
template <class T>
using device_view = image_view<T, device_memory>;

/// A view of the user's host memory, with the element type deduced: `std::complex<float>` gives `complex<float>`.
template <class T>
host_view<detail::native_element_t<T>> make_host_view(T* data, extent size, index_t pitch = 0,
                                                      frame_stack frames = {}) {
  return {data, size, pitch, frames};
}

/// The same for device memory.
template <class T>
device_view<detail::native_element_t<T>> make_device_view(T* data, extent size, index_t pitch = 0,
                                                          frame_stack frames = {}) {
  return {data, size, pitch, frames};
}

/// Entry points call this on each image argument, so that they take owners and views alike.
template <class T, class Space>
image_view<T, Space> as_view(const image_view<T, Space>& view) {
  return view;
}

template <class Image>
concept image_like = requires(Image& image) { as_view(image); };

template <image_like Image>
using view_of = decltype(as_view(std::declval<Image&>()));

/// An image or view whose pixels are `T` (or writable `T`, where `T` is `const`) in the memory space `Space`.
template <class Image, class T, class Space>
concept image_of = image_like<Image> && std::convertible_to<view_of<Image>, image_view<T, Space>>;

namespace detail {

/// Whether two views may share a byte. Views of one pitch that lie side by side in a larger image do not.
template <class A, class B, class Space>
APERTURE_OUT_OF_LINE bool may_overlap(const image_view<A, Space>& a, const image_view<B, Space>& b) {
  if (a.empty() || b.empty()) return false;
  const auto address = [](const void* pointer) {
    return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(pointer));
  };
  const auto end = [&](const auto& view) {
    return address(view.row(view.height() - 1, view.frames() - 1) + view.width());
  };
  if (end(a) <= address(b.data()) || end(b) <= address(a.data())) return false;
  const index_t pitch = a.pitch();
  if (b.pitch() != pitch || a.frame_stride() % pitch != 0 || b.frame_stride() % pitch != 0) return true;
  const index_t gap = ((address(b.data()) - address(a.data())) % pitch + pitch) % pitch;
  return gap < a.width() * index_t{sizeof(A)} || pitch - gap < b.width() * index_t{sizeof(B)};
}

template <class T, class Space>
void require_shape(const char* name, const image_view<T, Space>& view, extent size, index_t frames = 1) {
  require(view.size() == size, name, " is ", view.size(), ", but must be ", size);
  require(view.frames() == frames, name, " has ", view.frames(), " frames, but must have ", frames);
}

}  // namespace detail
}  // namespace aperture
